"""Worked solutions: each formula, the numbers put into it, and the result."""
