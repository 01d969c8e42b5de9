"""The `superclawd` command line."""
