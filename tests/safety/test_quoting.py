"""Printed words arrive as they were, in real shells."""

import json
import shutil
import subprocess
import sys

import pytest

from slopewise import quoting
from slopewise.quoting import AS_IN_CMD, shell_words

PORTABLE = {
    **{word: word for word in ("fit", "--se", "example:birthwt", "age=30", "-99", "-", "a/b.csv")},
    **{
        word: f'"{word}"'
        for word in (
            *("y ~ x^2", "3,17", ",", "@a", "-1.5x", "a != 1 & b < 2 | c", "it's", "%d/%m/%Y"),
            *("C:\\data\\a.csv", "*.csv", "#N/A", "a;b", "~", "µg", "{a}", "1’234"),
        )
    },
}
AWKWARD = ["", 'g == "a & b"', "`birth weight` ~ x", "$5", "!ill", "a\\", '\\"', "“a” b", "a\\\\b"]
PWSH = ["pwsh", "-NoProfile", "-Command"]


def arrives(shell, words, tmp_path):
    if not shutil.which(shell[0]):
        pytest.skip(f"needs {shell[0]}")
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    line = ("& " if shell is PWSH else "") + shell_words([sys.executable, "echo.py", *words])
    done = subprocess.run([*shell, line], capture_output=True, cwd=tmp_path, check=True)
    return [word for word in json.loads(done.stdout) if word != AS_IN_CMD]


@pytest.mark.parametrize("on_windows", [False, True])
def test_most_words_have_one_spelling_everywhere(monkeypatch, on_windows):
    monkeypatch.setattr(quoting, "ON_WINDOWS", on_windows)
    assert {word: shell_words([word]) for word in PORTABLE} == PORTABLE


@pytest.mark.parametrize("shell", [["sh", "-c"], ["bash", "-c"], PWSH], ids=lambda shell: shell[0])
def test_words_arrive_unchanged(monkeypatch, shell, tmp_path):
    monkeypatch.setattr(quoting, "ON_WINDOWS", False)
    words = [*PORTABLE, *AWKWARD]
    assert arrives(shell, words, tmp_path) == words


def test_on_windows_powershell_is_told_to_read_as_cmd_does(monkeypatch):
    monkeypatch.setattr(quoting, "ON_WINDOWS", True)
    words = ["fit", "`a b` ~ x", "--where", 'g == "a & b"', "--na", "", "c d\\"]
    assert shell_words(words) == 'fit --% "`a b` ~ x" --where "g == ""a & b""" --na "" "c d\\\\"'


def test_the_command_drops_what_is_meant_for_powershell():
    command = [sys.executable, "-m", "slopewise", AS_IN_CMD, "--version"]
    assert subprocess.run(command, capture_output=True).stdout.startswith(b"slopewise")
