"""The commands. They come from the registry, and each loads only when run."""

import gc
import sys
from importlib import import_module

import click

from slopewise.analyses import registry
from slopewise.cli.streams import checked_output, discard
from slopewise.errors import SlopewiseError
from slopewise.quoting import unescaped
from slopewise.version import VERSION

# Those that are no analysis. Each is the `command` of the module of its name.
_OTHERS = {
    "run": "Run a study file's analyses, and make one report of them.",
    "example": "Copy an example study and its data, to start your own from.",
    "app": "Open the browser app.",
}
COMMANDS = (*registry.COMMANDS, *_OTHERS)

REFUSED = 2
# Loaded first, since Python runs them markedly slower from deep in a chain of imports.
_LIBRARIES = ("numpy", "scipy.special", "polars")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _OTHERS:
            command: click.Command = import_module(f"slopewise.cli.{cmd_name}").command
            return command
        from slopewise.cli.command import command_for

        return command_for(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        helps = {name: registry.serving(name)[0].help for name in registry.COMMANDS}
        summaries = [(name, text.partition("\n")[0]) for name, text in helps.items()]
        with formatter.section("Commands"):
            formatter.write_dl([*summaries, *_OTHERS.items()])


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog='Try: slopewise fit example:birthwt "bwt ~ age + lwt + race + smoke"',
)
@click.version_option(VERSION, prog_name="slopewise")
def slopewise() -> None:
    """Linear regression and correlation for biostatistics."""


def load_libraries() -> None:
    # Imports make many objects and no garbage. The collector would only slow them down.
    if sys.argv[1:2] and sys.argv[1] in registry.COMMANDS:
        gc.disable()
        for module in (
            *_LIBRARIES,
            "slopewise.cli.command",
            registry.serving(sys.argv[1])[0].module,
        ):
            import_module(module)
        gc.freeze()
        gc.enable()


def run() -> None:
    words = [unescaped(word) for word in sys.argv[1:]]
    try:
        with checked_output():
            # Left to itself on Windows, click would expand the * and ~ in a formula.
            slopewise(words, prog_name="slopewise", windows_expand_args=False)
    except (SlopewiseError, MemoryError) as error:
        from slopewise.cli.screen import refuse

        too_large = "There is not enough memory for this. Use fewer terms, or fewer rows."
        try:
            refuse(error.text if isinstance(error, SlopewiseError) else too_large)
        except OSError:
            discard(sys.stderr)
        sys.exit(REFUSED)
