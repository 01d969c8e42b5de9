"""Judging whether a change to the code has made a lesson false.

Without git   grades (what an edit under an anchor means), behaviour (the tokens that it compares),
              presence (whether a file still has a name), absences (names that it can do without)
With git      gone_names (which names a change took away), causes (which commit did it)
"""
