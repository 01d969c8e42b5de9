"""Connecting a client to us, by editing its own settings files."""
