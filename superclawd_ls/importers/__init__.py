"""Readers for rule files and other tools' memories. They never write, or use the store."""
