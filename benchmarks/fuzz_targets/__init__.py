"""What `fuzz` runs: each parser, with the code that uses its result, and sound input to mutate."""
