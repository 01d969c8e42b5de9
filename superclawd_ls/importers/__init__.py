"""Reading what other files and tools know. Nothing here writes, and nothing knows the store."""
