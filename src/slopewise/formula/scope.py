"""Evaluate checked expressions on a block of rows."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from slopewise.formula import categories
from slopewise.formula.functions import COMPARISONS, MATHS, STATISTICS, arguments
from slopewise.formula.kinds import Kinds, days_since_epoch, kind_of, listed
from slopewise.formula.rounding import rounded
from slopewise.formula.syntax import (
    Call,
    Name,
    Node,
    Number,
    Quoted,
    Sum,
    digits_of,
    spell,
    unwrapped,
)
from slopewise.formula.values import (
    Coded,
    Value,
    as_decimals,
    coded_integers,
    coded_numbers,
    column_value,
    is_missing,
    plain_numbers,
)
from slopewise.numerics import bases
from slopewise.numerics.arrays import EXACT, Floats

# What calls such as scale(x) learned from the data, by their spelling.
Learned: TypeAlias = Mapping[str, Sequence[float]]

_CONSTANTS = {"TRUE": 1.0, "FALSE": 0.0, "NA": np.nan, "Inf": np.inf, "pi": np.pi}
_BINARY = {"*": np.multiply, "/": np.divide, "^": np.power, "pmin": np.minimum, "pmax": np.maximum}
_MANY_COLUMNS = 50
_FEW_ROWS = 1_000


class Scope:
    """A name means a `derived` expression, or else the frame's column.

    `bound` sets names, or whole variables such as factor(stage), to values of the caller's.
    A derived column is a column like any other: it stays as it is when its inputs are bound.
    """

    def __init__(
        self,
        frame: pl.DataFrame,
        kinds: Kinds,
        learned: Learned,
        derived: Mapping[str, tuple[Node, Learned]] | None = None,
        bound: Mapping[Node, Any] | None = None,
    ) -> None:
        self.frame, self.kinds, self.learned = frame, kinds, learned
        self.derived = derived or {}
        self.height = frame.height
        self._bound = bound or {}
        self._set = {n.name: value for n, value in self._bound.items() if isinstance(n, Name)}
        self._columns: dict[str, Value] = {}

    def value(self, node: Node) -> Value:
        """One value for each row; for a basis, a row of them for each of its columns."""
        if isinstance(node, Name):
            return self.column(node.name)
        with np.errstate(all="ignore"):
            value = self._bound[node] if node in self._bound else self.evaluate(node)
        if isinstance(value, Coded):
            return Coded(np.broadcast_to(value.codes, self.height), value.labels, value.ranks)
        return value if np.ndim(value) else np.full(self.height, value, dtype=float)

    def values(self, nodes: Sequence[Node]) -> list[Value]:
        if self.is_short_for(len(nodes)):
            names = {node.name for node in nodes if isinstance(node, Name)}
            if unread := names - self._columns.keys() - self.derived.keys():
                self._columns.update(plain_numbers(self.frame, unread))
        return [self.value(node) for node in nodes]

    def is_short_for(self, columns: int) -> bool:
        """Whether so many columns are quicker copied into a matrix than taken one by one."""
        return columns >= _MANY_COLUMNS and 0 < self.height <= _FEW_ROWS

    def numbers(self, node: Node) -> Floats:
        value = self.value(node)
        assert not isinstance(value, Coded)
        return value

    def categories(self, node: Node) -> Coded:
        value = self.value(node)
        if isinstance(value, Coded):
            return value
        if (long := self._long_integers(node)) is not None:
            return coded_integers(long)
        return coded_numbers(value, kind_of(node, self.kinds), self._is_single(node))

    def column(self, name: str) -> Value:
        if name in self._set:
            given: Value = self._set[name]
            return given
        if name not in self._columns:
            if name in self.derived:
                self._columns[name] = self.deriving(name).value(self.derived[name][0])
            else:
                self._columns[name] = column_value(self.frame.get_column(name))
        return self._columns[name]

    def given(self, bound: Mapping[Node, Any]) -> "Scope":
        scope = Scope(self.frame, self.kinds, self.learned, self.derived, bound)
        scope._columns = self._columns
        return scope

    def deriving(self, name: str) -> "Scope":
        """The scope of a derived column's expression, which learned from its own rows."""
        scope = Scope(self.frame, self.kinds, self.derived[name][1], self.derived)
        scope._columns = self._columns
        return scope

    def evaluate(self, node: Node) -> Any:
        """As `value`, but a constant stays a scalar, and numpy may warn of NaN."""
        match node:
            case Name(name):
                return self.column(name)
            case Number(value):
                return np.float64(value)
            case Quoted(text):
                return Coded(np.zeros((), dtype=np.intp), [text])
            case Sum(parts, signs):
                total = self.evaluate(parts[0])
                for sign, part in zip(signs[1:], parts[1:], strict=True):
                    total = (
                        total + self.evaluate(part) if sign == "+" else total - self.evaluate(part)
                    )
                return total
            case Call(function, (left, right), ()) if function in _BINARY:
                if function == "^" and right == Number(2):
                    return np.square(self.evaluate(left))
                return _BINARY[function](self.evaluate(left), self.evaluate(right))
            case Call("(" | "+", (inner,)):
                return self.evaluate(inner)
            case Call("-", (inner,)):
                return -self.evaluate(inner)
            case Call(function, (inner,)) if function in MATHS:
                return MATHS[function](self.evaluate(inner))
            case Call(constant, ()) if constant in _CONSTANTS:
                return np.float64(_CONSTANTS[constant])
            case Call(function) if not function[0].isalpha():
                return self._logical(node)
        return self._call(node, arguments(node))

    def _stored(self, node: Node) -> pl.Series | None:
        """The frame's column, if the expression is only that."""
        node = unwrapped(node)
        if not isinstance(node, Name) or node.name in self._set:
            return None
        if node.name in self.derived:
            return self.deriving(node.name)._stored(self.derived[node.name][0])
        return self.frame.get_column(node.name) if node.name in self.frame else None

    def _as_typed(self, node: Node, values: Any) -> Any:
        """Where it matters which side of a decimal a value lies, a single-precision 0.3 is 0.3."""
        return as_decimals(values) if self._is_single(node) else values

    def _is_single(self, node: Node) -> bool:
        return (stored := self._stored(node)) is not None and stored.dtype == pl.Float32

    def _long_integers(self, node: Node) -> pl.Series | None:
        stored = self._stored(node)
        if stored is None or stored.dtype not in (pl.Int64, pl.UInt64, pl.Int128):
            return None
        return stored if (stored.top_k(1).cast(pl.Float64) >= EXACT).any() else None

    def _compared(self, call: Call, sides: Sequence[Any]) -> Any:
        compare, nodes = COMPARISONS[call.function], call.arguments
        if any(self._long_integers(node) is not None for node in nodes):
            left, right = map(self._exactly, nodes)
            if left is not None and right is not None:
                return compare((left - right).sign().cast(pl.Float64).to_numpy(), 0)
        if any(map(self._is_single, nodes)):
            return compare(*map(np.float32, sides))
        return compare(*sides)

    def _exactly(self, node: Node) -> pl.Series | None:
        """Whole numbers with every digit, if the expression is a column of them or one typed."""
        if (stored := self._stored(node)) is not None:
            return stored.cast(pl.Int128) if stored.dtype.is_integer() else None
        if (number := digits_of(node)) is None:
            return None
        return pl.Series([number], dtype=pl.Int128)

    def _logical(self, call: Call) -> Any:
        """Three-valued, as in R: FALSE & NA is FALSE, and TRUE | NA is TRUE."""
        if call.function == "%in%":
            left, right = call.arguments
            tests = (
                Call("is.na", (left,)) if item == Call("NA", ()) else Call("==", (left, item))
                for item in listed(right)
            )
            matches = (self.evaluate(test) == 1 for test in tests)
            return reduce(np.logical_or, matches) * 1.0
        sides = [self.evaluate(side) for side in call.arguments]
        unknown = reduce(np.logical_or, map(is_missing, sides))
        if call.function == "!":
            return np.where(unknown, np.nan, sides[0] == 0)
        if call.function in ("&", "|"):
            deciding = call.function == "|"
            decided = np.logical_or(*(abs(side) > 0 if deciding else side == 0 for side in sides))
            return np.where(decided, deciding, np.where(unknown, np.nan, not deciding))
        if any(kind_of(side, self.kinds) == "date" for side in call.arguments):
            typed = zip(call.arguments, sides, strict=True)
            sides = [days_since_epoch(n) if isinstance(n, Quoted) else side for n, side in typed]
        elif all(isinstance(side, Coded) for side in sides):
            sides = categories.shared_codes(sides)[0]
        else:
            typed = zip(call.arguments, sides, strict=True)
            sides = [float(n.value) if isinstance(n, Quoted) else side for n, side in typed]
        return np.where(unknown, np.nan, self._compared(call, sides))

    def _call(self, call: Call, given: dict[str, Node]) -> Any:
        function = call.function
        if function == "ifelse":
            test, yes, no = (self.evaluate(given[name]) for name in ("test", "yes", "no"))
            return categories.chosen(test, yes, no)
        if function in ("factor", "as.factor"):
            levels, labels = (settings(given.get(name)) for name in ("levels", "labels"))
            return categories.with_levels(self.categories(given["x"]), levels, labels, call)
        if function in STATISTICS:
            return np.float64(self.learned[spell(call)][0])
        x = self.evaluate(given["x"])
        match function:
            case "is.na":
                return is_missing(x) * 1.0
            case "log":
                return (
                    np.log(x) / np.log(setting(given, "base", math.e))
                    if len(given) > 1
                    else np.log(x)
                )
            case "round":
                return rounded(self._as_typed(given["x"], x), setting(given, "digits", 0))
            case "pmin" | "pmax":
                return _BINARY[function](x, self.evaluate(given["y"]))
            case "scale":
                centre, spread = self.learned[spell(call)]
                return (x - centre) / spread
            case "cut":
                closed = bool(setting(given, "right", 1)), bool(setting(given, "include.lowest", 0))
                labels = settings(given.get("labels"))
                x = self._as_typed(given["x"], x)
                return categories.cut(x, self.learned[spell(call)], labels, *closed, call)
            case "poly" | "ns" | "bs":
                return _basis(function, x, given, self.learned[spell(call)])
        # relevel only changes the order of the levels, which the design settles.
        return MATHS[function](x) if function in MATHS else x


def _basis(function: str, x: Floats, given: dict[str, Node], learned: Sequence[float]) -> Floats:
    if function == "poly" and setting(given, "raw", 0):
        return (
            np.vander(x, int(setting(given, "degree", 1)) + 1, increasing=True).T[1:].astype(float)
        )
    if function == "poly":
        return bases.orthogonal_polynomials(x, learned)
    intercept = bool(setting(given, "intercept", 0))
    if function == "ns":
        basis = bases.natural_splines(x, learned, intercept)
    else:
        basis = bases.b_splines(x, learned, int(setting(given, "degree", 3)))[not intercept :]
    basis[:, ~np.isfinite(x)] = np.nan
    return basis


def settings(node: Node | None) -> list[float | str] | None:
    """The fixed values that an argument lists."""
    if node is None:
        return None
    empty = Scope(pl.DataFrame(), {}, {})
    with np.errstate(all="ignore"):
        values = [empty.evaluate(item) for item in listed(node)]
    return [value.labels[0] if isinstance(value, Coded) else float(value) for value in values]


def numeric_settings(node: Node) -> list[float]:
    values = [value for value in settings(node) or () if isinstance(value, float)]
    if len(values) < len(listed(node)) or np.isnan(values).any():
        raise node.span.refusal("Numbers are needed here.")
    return values


def setting(given: Mapping[str, Node], name: str, default: float) -> float:
    values = numeric_settings(given[name]) if name in given else [default]
    if len(values) != 1 or not np.isfinite(values[0]):
        raise given[name].span.refusal(f"'{name}' must be one number.")
    return values[0]
