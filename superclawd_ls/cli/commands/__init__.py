"""The commands, a module for each subject. `cli.app` lists them."""
