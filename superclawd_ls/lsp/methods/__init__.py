"""Our own requests and commands, a module for each subject. Start at `offering`."""
