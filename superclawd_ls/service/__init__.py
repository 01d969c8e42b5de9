"""The use cases. This layer owns transactions and decides who may see and change what.

Each folder's `__init__.pyi` lists what front ends may import from it. Those names are loaded on
first use, so that a command or a hook pays only for the modules that it needs.
"""
