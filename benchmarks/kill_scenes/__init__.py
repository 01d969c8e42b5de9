"""The kinds of work that `kills` interrupts."""
