"""Standard streams that are closed or full."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from slopewise.errors import SlopewiseError

_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO, errno.EAGAIN)


@contextmanager
def checked_output() -> Iterator[None]:
    """Refuse if what is printed does not arrive. A reader that has had enough is no fault."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
    if sys.stdout is None:
        raise SlopewiseError("Standard output is closed. Send it to a terminal or a file.")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        discard(sys.stdout)
        sys.exit(1)
    except OSError as error:
        if error.errno not in _CANNOT_WRITE or error.filename:
            raise
        discard(sys.stdout)
        raise SlopewiseError(f"Cannot write the output: {error.strerror}.") from None


def discard(stream: TextIO) -> None:
    """Or Python would try what is left once more as it ends, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
