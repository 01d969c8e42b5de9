"""What a person can do from an editor. The server asks, acts and reports; a plugin draws."""
