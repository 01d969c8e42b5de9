"""How results look at a terminal and in a pipe."""
