"""The browser app: a thin shell that turns controls into requests, and documents into a page.

A tab's whole state is one frozen `State`. The page sends each change as an `Event`, `actions`
makes the next state, `screens` draws it, and the page patches itself to match.
"""
