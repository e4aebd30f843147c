"""What an analysis is. Its command, Python function and form all come from this declaration."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from slopewise.request.base import Request

if TYPE_CHECKING:
    from slopewise.results.result import Result
    from slopewise.tables.source import Table

_resolved = cache(resolve_name)


class Form(NamedTuple):
    """How a form asks for the analysis: by the terms of a formula, an expression, several formulas,
    two or more numeric columns, the names of any columns, or only by its arguments and options.

    `leading` options stand in view, and the rest are folded away. `presets` are named expressions
    in one column, with their titles. An analysis that declares no form is asked for by "options".
    """

    asks_for: Literal["terms", "expression", "formulas", "columns", "names", "options"]
    leading: tuple[str, ...] = ()
    presets: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """`runner` and `reader` name functions as "module:function", so that declaring loads little.

    `runner` takes a request and perhaps its table, and gives a result. Its module also has the
    `exports`, which become `slopewise.NAME`. `reader` takes a design and the rest of a saved model
    whose kind is this `name`, and gives a predictor.

    `outputs` are the fields of `Output` that it takes, each with its own help or `None`, and
    `no_other_outputs` says why it takes no more. Analyses may share a command. One then has the
    command's `help`, and each of the others is `chosen_by` any of some options.
    """

    name: str
    title: str
    request: type[Request]
    runner: str
    exports: tuple[str, ...]
    outputs: Mapping[str, str | None]
    help: str = ""
    chosen_by: tuple[str, ...] = ()
    no_other_outputs: str = ""
    reader: str | None = None
    form: Form | None = None

    @property
    def module(self) -> str:
        return self.runner.partition(":")[0]

    def run(self, request: Request, table: "Table | None" = None) -> "Result":
        """`table` saves opening the request's data again."""
        result: Result = _resolved(self.runner)(request, table)
        return result
