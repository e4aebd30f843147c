"""Reports: whole documents that are ready to hand in, with the code that reproduces them."""

from slopewise.explain.report.comparison import comparison_report
from slopewise.explain.report.fit import fit_report
from slopewise.explain.report.reproduction import reproduction_blocks

__all__ = ["comparison_report", "fit_report", "reproduction_blocks"]
