"""Sets a client up to use superclawd, by editing the client's settings files."""
