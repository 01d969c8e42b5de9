"""Our own requests and commands, one module per subject. Start at `register`."""
