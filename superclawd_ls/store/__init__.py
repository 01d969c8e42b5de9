"""SQLite. No other package knows SQL."""
