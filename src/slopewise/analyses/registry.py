"""Every analysis, by name. A folder is imported only when one of its analyses is wanted."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from slopewise.analyses.analysis import Analysis
from slopewise.errors import SlopewiseError, suggestion
from slopewise.mentions import Mention
from slopewise.request.base import Request, field_name, is_given
from slopewise.request.options import options_of

if TYPE_CHECKING:
    from slopewise.results.result import Result
    from slopewise.tables.source import Table

# Each folder, with the commands that its ANALYSES serve.
FOLDERS = {
    "linear": ("fit",),
    "predict": ("predict",),
    "compare": ("compare",),
    "effect": ("effect",),
    "correlation": ("corr",),
    "curve": ("curve",),
    "imputation": ("fit", "compare", "effect"),
    "each": ("fit", "corr", "curve"),
    "within": ("fit", "corr"),
    "penalised": ("fit",),
    "describe": ("describe",),
    "agreement": ("agree",),
    "power": ("power",),
    "teaching": ("simulate", "exercise"),
}

COMMANDS = tuple(dict.fromkeys(name for names in FOLDERS.values() for name in names))


def every() -> Iterator[Analysis]:
    for folder in FOLDERS:
        yield from _declared_in(folder)


def named(name: str) -> Analysis | None:
    return next((analysis for analysis in every() if analysis.name == name), None)


@cache
def serving(command: str) -> list[Analysis]:
    """The analyses that share a command. The first runs unless an option chooses another."""
    if command not in COMMANDS:
        advice = suggestion(command, COMMANDS, "commands")
        raise SlopewiseError(f"There is no command '{command}'. {advice}")
    folders = (folder for folder, commands in FOLDERS.items() if command in commands)
    declared = (analysis for folder in folders for analysis in _declared_in(folder))
    return [analysis for analysis in declared if analysis.request.command == command]


def analysis_of(request: Request) -> Analysis:
    return next(one for one in serving(request.command) if one.request is type(request))


def choose(command: str, given: Mapping[str, Any]) -> tuple[Analysis, dict[str, Any]]:
    """The analysis that these options call for, and those of them that are its business.

    An option of another analysis of the command may be there if it is empty.
    """
    usual, *others = serving(command)
    called = (one for one in others if any(is_given(given.get(name)) for name in one.chosen_by))
    chosen, own = next(called, usual), {}
    known = {*options_of(chosen.request), *chosen.request.refused}
    for keyword, value in given.items():
        name = field_name(keyword)
        owners = (one for one in (usual, *others) if name in options_of(one.request))
        if name not in known and (reason := usual.request.refused.get(name)):
            if is_given(value):
                raise SlopewiseError(f"{Mention(name)} {reason}", name)
        elif name in known or (owner := next(owners, None)) is None:
            own[name] = value
        elif is_given(value):
            raise _misplaced(name, owner, chosen)
    return chosen, own


def request_from(given: Mapping[str, Any]) -> Request:
    """From a "command" and its arguments and options, as `Request.to_dict` gives them."""
    options = {name: value for name, value in given.items() if name != "command"}
    analysis, own = choose(given["command"], options)
    return analysis.request.make(**own)


def run(request: Request, table: "Table | None" = None) -> "Result":
    return analysis_of(request).run(request, table)


def call(command: str, /, **given: Any) -> Any:
    """What a Python function such as `lm` does. Its result is of whichever analysis was chosen."""
    from slopewise.analyses.given_columns import with_columns_named

    analysis, own = choose(command, given)
    return analysis.run(analysis.request.make(**with_columns_named(analysis.request, own)))


def _declared_in(folder: str) -> tuple[Analysis, ...]:
    declared: tuple[Analysis, ...] = import_module(f"slopewise.analyses.{folder}").ANALYSES
    return declared


def _misplaced(name: str, owner: Analysis, chosen: Analysis) -> SlopewiseError:
    if chosen.chosen_by:
        message = f"{Mention(name)} does not go with {Mention(chosen.chosen_by[0])}."
        return SlopewiseError(message, name)
    message = f"{Mention(name)} goes with {Mention(owner.chosen_by[0])}."
    return SlopewiseError(message, owner.chosen_by[0])
