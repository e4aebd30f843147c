"""The browser app: an editor of one study, the same that `slopewise run` reads.

A tab's whole state is one frozen `State`, whose `Work` holds the study. The page sends each change
as an `Event`, `actions` makes the next state, `screens` draws it, and the page patches itself.
"""
