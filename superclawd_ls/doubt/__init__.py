"""Judging whether a change to the code has made a lesson false.

Without git   grades (what an edit under an anchor means), behaviour (the tokens that it compares),
              names (what a lesson names), presence (whether a file still has a name)
With git      patches (reading changes), gone_names (which names they took away),
              causes (which commit did it)
"""
