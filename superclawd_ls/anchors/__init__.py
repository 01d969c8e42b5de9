"""Tying a memory to code, and finding that code again."""
