"""Sharing memories through git. Start at `syncing`, or at `joining` for how it is set up."""
