"""Tying memories to code, and finding them in it. Start at `pinning` or `file_notes`."""
