"""Influence, assumption verdicts and sensitivity refits."""
