"""Reports: whole documents that are ready to hand in, with the code that reproduces them."""

from slopewise.explain.report.comparison import comparison_report
from slopewise.explain.report.fit import fit_report

__all__ = ["comparison_report", "fit_report"]
