"""Tying a memory to code, and finding that code again. Start at `checkout`, then code/shapes.py.

A *pin* is what is stored about some code, and an *anchor* is where that code is now. A pin's
*scope* is the symbol that contains it, and its *home* is the file that it was made in.

Making a pin       pinner, symbol_lookup (which symbol is meant), traces (what is recorded)
Finding it again   tracker (which files to try), queries (the pin, unpacked), matcher (in one file),
                   successors (which symbol), fragments and frames (which lines),
                   moves (which file), verbatim (a shortcut for unchanged text),
                   mid_edit (while a file does not parse),
                   prefilter (which pins to try in an open file), survey (the whole checkout),
                   oversized (in a file too large to parse), own_names (was it only renamed),
                   committed_pins (in a commit, or for a pin that came without its code),
                   vacancy (where lost code used to be)
Step by step       trail (starts where the code was last found), waypoints (those places),
                   history_walk (makes them from commits)
Judging it         branches (lost, or never on this branch), since (which changes made it stale),
                   blocks (the `if`, `with` or lock around some lines), parent_keys (in YAML),
                   branch_code (whether a checkout has the code that a correction is about)
Without a pin      symbol_guess
"""
