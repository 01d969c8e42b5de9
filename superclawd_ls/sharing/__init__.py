"""Memories as files in git: their format, their merging, and access to remotes."""
