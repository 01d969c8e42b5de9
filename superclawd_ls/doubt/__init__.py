"""Judging whether a change to the code has made a lesson false.

Without git   grades (what an edit under an anchor means), behaviour (the tokens that it compares),
              names (what a lesson names), presence (whether a file still has a name)
With git      gone_names (which names a change took away), causes (which commit did it)
"""
