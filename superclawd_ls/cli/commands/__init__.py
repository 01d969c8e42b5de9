"""The commands, one module per subject. `cli.app` lists them."""
