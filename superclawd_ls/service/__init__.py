"""The use cases. This layer owns transactions and decides who may see and change what."""
