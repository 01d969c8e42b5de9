"""Reading a checkout: its files, git history, languages, symbols and tokens."""
