"""The command line. Each command is a module here, imported only when it is run."""

import gc
import sys
from importlib import import_module

import click

from slopewise.errors import SlopewiseError
from slopewise.version import VERSION

COMMANDS = {
    "fit": "Fit a linear model, check it and say what it means.",
    "predict": "Predict new rows from a saved model.",
    "compare": "Compare linear models on the same rows.",
    "corr": "Correlations: Pearson, Spearman, Kendall and partial.",
    "curve": "Fit a non-linear curve by least squares.",
    "describe": "Show how each column of a file was read.",
    "simulate": "Draw samples from a stated model.",
    "exercise": "Write a practice problem and its worked key.",
    "app": "Open the browser app.",
}
REFUSED = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"slopewise.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog='Try: slopewise fit example:birthwt "bwt ~ age + lwt + race + smoke"',
)
@click.version_option(VERSION, prog_name="slopewise")
def slopewise() -> None:
    """Linear regression and correlation for biostatistics."""


def main() -> None:
    # Imports make many objects and no garbage. The collector would only slow them down.
    if sys.argv[1:2] and sys.argv[1] in COMMANDS:
        gc.disable()
        import_module(f"slopewise.cli.{sys.argv[1]}")
        gc.freeze()
        gc.enable()
    try:
        # Left to itself on Windows, click would expand the * and ~ in a formula.
        slopewise(prog_name="slopewise", windows_expand_args=False)
    except (SlopewiseError, MemoryError) as error:
        from slopewise.cli.screen import refuse

        too_large = "There is not enough memory for this. Use fewer terms, or fewer rows."
        refuse(str(error) if isinstance(error, SlopewiseError) else too_large)
        sys.exit(REFUSED)
