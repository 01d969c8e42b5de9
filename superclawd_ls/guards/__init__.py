"""Matching guards against files, edits, shell lines and output. It reads no file and no store."""
