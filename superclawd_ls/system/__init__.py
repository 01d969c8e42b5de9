"""The machine around us: folders, settings, git and processes."""
