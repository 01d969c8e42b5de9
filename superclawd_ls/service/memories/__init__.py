"""Saving, reading, changing and forgetting memories. Start at `capture`."""
