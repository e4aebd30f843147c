"""A request for correlations."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, ClassVar

from slopewise.errors import SlopewiseError
from slopewise.request.base import Request, flag
from slopewise.request.fit import decimal, decimals
from slopewise.request.options import commas, number, one_of, option, pairs, proportion, whole

CORRELATION = "Correlation"
TYPED = "Typed numbers, in place of DATA"

_NEED_A_TABLE = ("adjust", "by", "where", "derive", "exclude")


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
    command: ClassVar[str] = "corr"
    function: ClassVar[str] = "corr"

    # Names or expressions. None at all stands for every numeric column.
    columns: tuple[str, ...] = field(default=())

    method: str = option(
        CORRELATION, "NAME", "pearson (the default), spearman or kendall.",
        one_of("pearson", "spearman", "kendall"), default="pearson",
    )  # fmt: skip
    adjust: str | None = option(
        CORRELATION, "TERMS", "Partial correlation, holding these fixed: 'age + sex'."
    )
    by: str | None = option(CORRELATION, "COLUMN", "Correlate within each group, and compare them.")
    rho: float = option(
        CORRELATION, "0.5", "Test against this correlation, in place of 0.", _null_value, default=0
    )
    level: float = option(
        CORRELATION, "0.95", "The level of every interval.", proportion, default=0.95
    )

    x: tuple[Decimal, ...] | None = option(TYPED, "1,2,3", "One variable's values.", decimals)
    y: tuple[Decimal, ...] | None = option(TYPED, "2,4,5", "The other's values.", decimals)
    sums: tuple[tuple[str, Decimal], ...] | None = option(
        TYPED, "SUMS", "n=,x=,y=,xx=,yy=,xy= or n=,mean_x=,mean_y=,sd_x=,sd_y=,r=", pairs(decimal)
    )
    r: tuple[float, ...] | None = option(
        TYPED, "0.4[,0.1]", "Pearson's r, or one for each group to compare.", commas(_coefficient)
    )
    n: tuple[int, ...] | None = option(
        TYPED, "30[,45]", "The number of pairs behind each --r.", commas(whole)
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
                "Give just one of: a file, --x and --y, --sums, or --r and --n. For example: "
                "slopewise corr example:birthwt lwt bwt",
                "data",
            )
        if len(self.r or ()) != len(self.n or ()):
            raise SlopewiseError("Give one --n for each --r, such as --r 0.45 --n 30.", "n")
        if self.adjust and self.method == "kendall":
            raise SlopewiseError(
                "Kendall's tau has no partial form with an accepted test. For a partial "
                "correlation of ranks, use --method spearman.",
                "method",
            )
        if self.sums is not None or self.r:
            self._require_no_rows()

    @property
    def typed(self) -> bool:
        return self.x is not None or self.y is not None

    def arguments(self) -> list[str]:
        return list(self.columns)

    def python_arguments(self, data: str) -> list[str]:
        return [] if self.data is None else [data, *map(repr, self.columns)]

    def _require_no_rows(self) -> None:
        given = "r and n" if self.r else "sums"
        wanted = [(name, flag(name)) for name in _NEED_A_TABLE if getattr(self, name)]
        wanted += [("method", f"--method {self.method}")] if self.method != "pearson" else []
        if wanted:
            name, spelt = wanted[0]
            raise SlopewiseError(f"{spelt} needs the rows, and only {given} were given.", name)
