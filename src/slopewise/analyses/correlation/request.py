"""A request for correlations."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.request.base import DATA, Request
from slopewise.request.model import (
    TYPED,
    alternative_option,
    cluster_option,
    counts_option,
    level_option,
    sampling_weights_option,
    side_of,
    strata_option,
    sums_option,
    x_option,
    y_option,
)
from slopewise.request.options import Argument, commas, decimal, number, option, whole

CORRELATION = "Correlation"


def _coefficient(value: Any) -> float:
    if abs(r := float(decimal(value))) > 1:
        raise ValueError("correlations from -1 to 1")
    return r


def _null_value(value: Any) -> float:
    if abs(rho := number(value)) >= 1:
        raise ValueError("a number between -1 and 1")
    return rho


@dataclass(frozen=True, kw_only=True)
class CorrRequest(Request):
    command = "corr"
    function = "corr"
    usage = (DATA, Argument("columns", "[COLUMN...]", many=True))

    # Names or expressions. None at all stands for every numeric column.
    columns: tuple[str, ...] = ()

    method: str = option(
        "Method", CORRELATION, "NAME", "pearson (the default), spearman or kendall.",
        choices={name: name.title() for name in ("pearson", "spearman", "kendall")},
        default="pearson",
    )  # fmt: skip
    adjust: str | None = option(
        "Adjust for", CORRELATION, "TERMS",
        "Partial correlation, holding these fixed: 'age + sex'.", column="terms", needs_rows=True,
    )  # fmt: skip
    by: str | None = option(
        "By group", CORRELATION, "COLUMN", "Correlate within each group, and compare them.",
        column="any", needs_rows=True,
    )  # fmt: skip
    rho: float = option(
        "Test against", CORRELATION, "0.5", "Test against this correlation, in place of 0.",
        _null_value, default=0,
    )  # fmt: skip
    alternative: str | None = alternative_option(CORRELATION, "Make the tests one-sided.")
    level: float = level_option(CORRELATION)

    counts: str | None = counts_option()
    sampling_weights: str | None = sampling_weights_option()
    cluster: str | None = cluster_option()
    strata: str | None = strata_option()

    x: tuple[Decimal, ...] | None = x_option()
    y: tuple[Decimal, ...] | None = y_option()
    sums: tuple[tuple[str, Decimal], ...] | None = sums_option()
    r: tuple[float, ...] | None = option(
        "r", TYPED, "0.4[,0.1]", "Pearson's r, or one for each group to compare.",
        commas(_coefficient),
    )  # fmt: skip
    n: tuple[int, ...] | None = option(
        "n", TYPED, "30[,45]", "The number of pairs behind each --r.", commas(whole)
    )

    def __post_init__(self) -> None:
        if not all(isinstance(column, str) for column in self.columns):
            raise SlopewiseError(
                "Give the data, then its columns' names. For bare numbers, use x= and y=.",
                "columns",
            )
        inputs = [self.data is not None, self.typed, self.sums is not None, bool(self.r or self.n)]
        if sum(inputs) != 1:
            raise SlopewiseError(
                f"Give just one of: a file, {Mention('x')} and {Mention('y')}, {Mention('sums')}, "
                f"or {Mention('r')} and {Mention('n')}. For example: slopewise corr "
                "example:birthwt lwt bwt",
                "data",
            )
        if len(self.r or ()) != len(self.n or ()):
            raise SlopewiseError(
                f"Give one {Mention('n')} for each {Mention('r')}, such as {Mention('r', '0.45')} "
                f"{Mention('n', 30)}.",
                "n",
            )
        if self.adjust and self.method == "kendall":
            raise SlopewiseError(
                "Kendall's tau has no partial form with an accepted test. For a partial "
                f"correlation of ranks, use {Mention('method', 'spearman')}.",
                "method",
            )
        if self.alternative and (self.by or len(self.r or ()) > 1):
            raise SlopewiseError(
                f"{Mention('alternative')} gives the direction of a correlation, and with groups "
                "the test is whether they differ, in any direction. Test one group at a time.",
                "alternative",
            )
        if self.sums is not None or self.r:
            self._require_no_rows()
        if self.design_options:
            self._require_a_design()

    @property
    def design_options(self) -> list[str]:
        """Those given that call for errors from a sample's design."""
        return [name for name in ("sampling_weights", "strata", "cluster") if getattr(self, name)]

    @property
    def side(self) -> int:
        return side_of(self.alternative)

    @property
    def typed(self) -> bool:
        return self.x is not None or self.y is not None

    def python_arguments(self, data: str) -> list[str]:
        return [] if self.data is None else [data, *map(repr, self.columns)]

    def _require_a_design(self) -> None:
        design = Mention(self.design_options[0])
        if self.method != "pearson":
            raise SlopewiseError(
                f"A correlation of ranks has no accepted standard error with {design}. For skewed "
                "values, use Pearson's r of their logarithms.",
                "method",
            )
        if self.counts:
            raise SlopewiseError(
                f"With {design}, each row is one sampled person, so give its weight as "
                f"{Mention('sampling_weights')} in place of {Mention('counts')}.",
                "counts",
            )
        if self.by and self.cluster:
            raise SlopewiseError(
                f"{Mention('by')} compares independent groups, and these may share clusters. "
                f"{Mention('each', self.by)} gives each group's own correlation.",
                "by",
            )

    def _require_no_rows(self) -> None:
        given = "r and n" if self.r else "sums"
        self.require_no_rows(given)
        if self.method != "pearson":
            message = (
                f"{Mention('method', self.method)} needs the rows, and only {given} were given."
            )
            raise SlopewiseError(message, "method")
