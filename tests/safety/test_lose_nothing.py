"""The user's files, and the caller's process, are as they were."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import slopewise as sw
from slopewise.numerics.threads import one_blas_thread
from slopewise.tables import limits
from slopewise.tables.temporary import Scratch

ROWS = "x,y\n" + "".join(f"{x},{x * 7 % 11}\n" for x in range(40))
COMMAND = [sys.executable, "-m", "slopewise"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and sh")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (study := tmp_path / "study [1]").mkdir()
    (study / "data.csv").write_text(ROWS)
    monkeypatch.chdir(study)
    return study


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("name", ["data.csv", Path("data.csv"), "d*.csv"])
def test_a_fit_keeps_its_file_when_the_folder_changes(folder, monkeypatch, name, streamed):
    if streamed:
        monkeypatch.setattr(limits, "MEMORY_BYTES", 0)
    fit, described = sw.lm("y ~ x", name), sw.describe(name)
    expected = sw.lm("y ~ x", name).check().to_dict()
    monkeypatch.chdir(folder.parent)
    Path("data.csv").write_text("x,y\n1,2\n")
    for write in (fit.save, described.write_rows):
        with pytest.raises(sw.SlopewiseError, match="is an input"):
            write(folder / "data.csv")
    assert fit.check().to_dict() == expected
    described.write_rows("data.csv")  # this folder's is no input
    assert (folder / "data.csv").read_text() == ROWS


def test_an_open_file_and_standard_input_are_inputs(folder, monkeypatch):
    for name in (None, "-"):
        with Path("data.csv").open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            with pytest.raises(sw.SlopewiseError, match="is an input"):
                sw.describe(name or file).write_rows("data.csv")


def test_an_output_replaces_only_its_own_kind(folder):
    fit, described = sw.lm("y ~ x", "data.csv"), sw.describe("data.csv")
    fit.save("model.csv")
    Path("other.csv").write_text(ROWS)
    Path("settings.json").write_text('{"a": 1}')
    Path("notes.txt").write_text("Ring the ward, today.\nThen go home.\n")
    Path("book.csv").write_bytes(b"PK\3\4\0\0")
    Path("link.md").symlink_to("other.csv")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for write, names in [
        (fit.save, ["other.csv", "settings.json", "notes.txt"]),
        (described.write_rows, ["model.csv", "notes.txt", "book.csv"]),
        (fit.steps().report, ["link.md"]),
    ]:
        for name in names:
            with pytest.raises(sw.SlopewiseError, match=f"{name} exists and is .* delete it first"):
                write(name)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    for _ in range(2):
        fit.save("model.csv")
        for name in ("rows.txt", "rows.parquet", "other.csv"):
            described.write_rows(name)
    assert json.loads(Path("model.csv").read_text())["kind"] == "linear"


HOLDING = """
import sys
from slopewise.tables import limits
from slopewise.tables.formats.content import spooled
from slopewise.tables.writing import replacing
limits.MEMORY_BYTES = 0
held = spooled([b"patients"], "data")
with replacing(sys.argv[1]):
    print(flush=True)
    sys.stdin.read()
"""


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_data_behind(tmp_path, name):
    stop, pipe = getattr(signal, name), subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", HOLDING, tmp_path / "rows.csv"],
        env=os.environ | {"TMPDIR": str(tmp_path)}, stdin=pipe, stdout=pipe,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:  # fmt: skip
        process.stdout.readline()
        assert len(list(tmp_path.iterdir())) == 2
        process.send_signal(stop)
        assert process.wait(30) == -stop
    assert not list(tmp_path.iterdir())


def test_the_callers_own_signal_handler_stays():
    before = signal.signal(signal.SIGTERM, print)
    try:
        scratch = Scratch()
        assert scratch.path.exists()
        assert signal.getsignal(signal.SIGTERM) is print
    finally:
        signal.signal(signal.SIGTERM, before)


def test_overlapping_work_gives_blas_its_threads_back():
    def fewest():
        return min(one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas")

    sw.lm("bwt ~ age", "example:birthwt")
    with threadpool_limits(2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert fewest() == 1
        second.__exit__(None, None, None)
        assert fewest() == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("fit example:estriol --json >/dev/full", "Error: Cannot write the output: No space"),
        ("--version >/dev/full", "Error: Cannot write the output: No space"),
        ("--version >&-", "Error: Standard output is closed."),
        ("--version >/dev/full 2>/dev/full", ""),
    ],
)
def test_a_full_or_closed_output(words, says):
    done = subprocess.run(["sh", "-c", f'"$@" {words}', "sh", *COMMAND], capture_output=True)
    assert done.returncode == 2
    assert done.stderr.decode().startswith(says)
    assert done.stderr.count(b"\n") <= 1


@posix
@pytest.mark.parametrize("after", [b"click.core", b"numpy.linalg"])
def test_ctrl_c_during_imports(after):
    with subprocess.Popen(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "fit", "-", "y ~ x"],
        stdin=subprocess.PIPE, stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:  # fmt: skip
        next(line for line in process.stderr if after in line)
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert (process.returncode, b"Aborted!" in rest, b"Traceback" in rest) == (1, True, False)
