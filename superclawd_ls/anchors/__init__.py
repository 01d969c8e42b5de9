"""Tying a memory to code, and finding that code again. Start at `checkout`, then `shapes`.

A *pin* is what is stored about some code, and an *anchor* is where that code is now.

Making a pin       pinner, naming (which symbol is meant), recording (what is written down)
Finding it again   tracking (which files to try), matching (which symbol), fragments (which lines),
                   verbatim (the shortcut for untouched text), mid_edit (while a file is broken),
                   sieve (which pins to try in an open file)
Judging it         branches (lost, or never here), since (whose changes made it stale)
The checkout       worktree (the disk), files (with buffers, cached), history (git),
                   survey (one look at all of these), vocabulary (which files are worth parsing)
One file           source, which reads it with languages, outline, symbols, code_tokens,
                   text_tokens and literals
Without a pin      globs, file_mentions, symbol_mentions, guessing
"""
