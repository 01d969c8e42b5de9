"""Finding memories by keyword and by meaning. Start at `recall`."""
