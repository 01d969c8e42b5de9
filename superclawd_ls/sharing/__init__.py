"""Memories as files in git: their format, how versions merge, and the talk with remotes."""
