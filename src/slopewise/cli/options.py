"""Options from their declarations, listed in groups."""

from typing import Any

import click

from slopewise.cli.progress import showing_progress
from slopewise.errors import SlopewiseError
from slopewise.mentions import flag
from slopewise.request.base import FILE, LARGE, NAMES, ROWS
from slopewise.request.options import Option
from slopewise.request.output import OUTPUT

# Groups that every command has go last in its help, after its own.
_LAST = (OUTPUT, ROWS, NAMES, FILE, LARGE, "Help")


class GroupedOption(click.Option):
    """It arrives as typed, or as `None` if it is absent."""

    def __init__(self, name: str, spec: Option, help: str | None = None, hidden: bool = False):
        is_switch = spec.metavar is None
        super().__init__(
            [flag(name), name],
            metavar=spec.metavar,
            help=help or spec.help,
            hidden=hidden,
            is_flag=is_switch or None,  # False would make the value optional
            # click would keep the last of two values in silence, so every option collects them all.
            multiple=not is_switch,
            callback=None if is_switch else lambda _, __, uses: _value(name, spec, uses),
        )
        self.group = spec.group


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


def _value(name: str, spec: Option, uses: tuple[str, ...]) -> object:
    if spec.repeats or not uses:
        return uses or None
    if len(different := list(dict.fromkeys(uses))) == 1:
        return different[0]
    if spec.combine is None:
        raise SlopewiseError(f"{flag(name)} is given twice, but takes one value. Choose one.")
    return spec.combine(different)
