"""Commands whose options come from their requests, and are listed in groups."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, TypeVar

import click

from slopewise.cli.progress import showing_progress
from slopewise.errors import SlopewiseError
from slopewise.request.base import Request, flag, options_of

Function = TypeVar("Function", bound=Callable[..., None])

OUTPUT = "Output"
# Groups that every command has go last in its help, after its own.
_LAST = (
    "Output",
    "Rows and columns",
    "Names in the output",
    "Reading the file",
    "Large data",
    "Help",
)


class GroupedOption(click.Option):
    def __init__(self, *args: Any, group: str, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.group = group


class GroupedCommand(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        with showing_progress():
            return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups.setdefault(getattr(parameter, "group", "Help"), []).append(record)
        for name in sorted(groups, key=lambda name: _LAST.index(name) if name in _LAST else -1):
            with formatter.section(name):
                formatter.write_dl(groups[name], col_max=26)


def option(*names: str, group: str = OUTPUT, **settings: Any) -> Callable[[Function], Function]:
    """click would keep the last of two values in silence, so every option collects them all."""
    if not settings.get("is_flag") and not settings.get("multiple"):
        default = settings.pop("default", None)
        settings |= {"multiple": True, "callback": partial(_once, default)}
    return click.option(*names, cls=GroupedOption, group=group, **settings)


def _once(
    default: Any, _: click.Context, parameter: click.Parameter, values: tuple[Any, ...]
) -> Any:
    if len(distinct := list(dict.fromkeys(values))) < 2:
        return distinct[0] if distinct else default
    if parameter.name == "where":
        return " & ".join(f"({condition})" for condition in distinct)
    if parameter.name in ("exclude", "at", "start"):
        return ",".join(distinct)
    raise SlopewiseError(f"{parameter.opts[0]} is given twice, but takes one value. Choose one.")


def request_options(
    kind: type[Request], without: Collection[str] = ()
) -> Callable[[Function], Function]:
    """One option for each of the request's. Each arrives as typed, or as `None` if it is absent."""

    def decorate(function: Function) -> Function:
        for name, spec in reversed(options_of(kind).items()):
            if spec is not None and name not in without:
                function = option(
                    flag(name),
                    name,
                    group=spec.group,
                    metavar=spec.metavar,
                    help=spec.help,
                    is_flag=spec.metavar is None or None,  # False would make the value optional
                    multiple=spec.repeats,
                    callback=lambda _context, _option, value: None if value == () else value,
                )(function)
        return function

    return decorate


json_option = option("--json", "as_json", is_flag=True, help="Print JSON, at full precision.")
report_option = option(
    "--report", metavar="FILE", help="Write a report: .html, .docx, .pdf, .md or .tex."
)
save_option = option("--save", metavar="FILE.json", help="Save the model, for slopewise predict.")
