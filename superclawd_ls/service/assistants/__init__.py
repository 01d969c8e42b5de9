"""What an assistant is told, and when. Start at `context` or `surfacing`."""
