"""The first run, the settings, and a summary of how things stand."""
