"""Access to the operating system: folders, settings, git and processes."""
