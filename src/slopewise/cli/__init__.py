"""The command line. This file imports almost nothing, so that Ctrl-C is in hand from the start."""

import os
import signal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from slopewise.cli.group import COMMANDS as COMMANDS
    from slopewise.cli.group import slopewise as slopewise


class _Interruption:
    """Inside an import, KeyboardInterrupt may be swallowed, or come out as any other error."""

    def __init__(self) -> None:
        self.happened = self.has_work_to_tidy = False

    def __call__(self, *_: object) -> None:
        self.happened = True
        if self.has_work_to_tidy:
            raise KeyboardInterrupt
        os.write(2, b"\nAborted!\n")
        os._exit(1)


def main() -> None:
    interruption = _Interruption()
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interruption)
    from slopewise.cli.group import load_libraries, run

    load_libraries()
    if sys.platform != "win32":  # polars has made a wait for piped input go on after Ctrl-C
        signal.siginterrupt(signal.SIGINT, True)
    try:
        interruption.has_work_to_tidy = True
        run()
    except (Exception, KeyboardInterrupt):
        if not interruption.happened:
            raise
        sys.exit("\nAborted!")


def __getattr__(name: str) -> object:
    if name not in ("COMMANDS", "slopewise"):
        raise AttributeError(name)
    from slopewise.cli import group

    return getattr(group, name)
