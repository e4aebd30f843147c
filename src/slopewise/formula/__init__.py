"""The formula and expression language: parsed and evaluated, never run as Python."""
