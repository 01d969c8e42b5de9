"""Memory for a codebase, served by a language server."""

__version__ = "0.1.0"
