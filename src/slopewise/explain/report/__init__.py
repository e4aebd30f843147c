"""Reports: whole documents that are ready to hand in, with the code that reproduces them."""

from slopewise.explain.report.reproduction import reproduction_blocks

__all__ = ["reproduction_blocks"]
