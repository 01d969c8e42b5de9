"""What an open file shows: hovers, lenses, diagnostics and actions. Start at `handlers`."""
