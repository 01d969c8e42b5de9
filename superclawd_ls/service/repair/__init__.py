"""Backups, and the way back from damage. Start at `doctor`."""
