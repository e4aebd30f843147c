"""Printed words arrive as they were, in real shells."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from slopewise import quoting
from slopewise.quoting import shell_words, unescaped

PORTABLE = {
    **{word: word for word in ("fit", "--se", "example:birthwt", "age=30", "-99", "-", "a/b.csv")},
    **{
        word: f'"{word}"'
        for word in (
            *("y ~ x^2", "age,lwt", ",", "@a", "-1.5x", "a != 1 & b < 2 | c", "it's", "%d/%m/%Y"),
            *("C:\\data\\a.csv", "*.csv", "#N/A", "a;b", "~", "µg", "{a}", "1’234"),
        )
    },
}
AWKWARD = ["", 'g == "a & b"', "`birth weight` ~ x", "$5", "!ill", "a\\", '\\"', "“a” b", "a\\\\b"]
AWKWARD += ["esc:\\x22"]
PWSH = ["pwsh", "-NoProfile", "-Command"]


def arrives(shell, words, tmp_path):
    if not shutil.which(shell[0]):
        pytest.skip(f"needs {shell[0]}")
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    line = ("& " if shell is PWSH else "") + shell_words([sys.executable, "echo.py", *words])
    done = subprocess.run([*shell, line], capture_output=True, cwd=tmp_path, check=True)
    return [unescaped(word) for word in json.loads(done.stdout)]


@pytest.mark.parametrize("on_windows", [False, True])
def test_most_words_have_one_spelling_everywhere(monkeypatch, on_windows):
    monkeypatch.setattr(quoting, "ON_WINDOWS", on_windows)
    assert {word: shell_words([word]) for word in PORTABLE} == PORTABLE


@pytest.mark.parametrize(
    ("shell", "on_windows"),
    [(["sh", "-c"], False), (["bash", "-c"], False), (PWSH, False), (PWSH, True)],
)
def test_words_arrive_unchanged(monkeypatch, shell, on_windows, tmp_path):
    monkeypatch.setattr(quoting, "ON_WINDOWS", on_windows)
    words = [*PORTABLE, *AWKWARD]
    assert arrives(shell, words, tmp_path) == words


def test_on_windows_only_plain_double_quotes_are_used(monkeypatch):
    monkeypatch.setattr(quoting, "ON_WINDOWS", True)
    for word in AWKWARD:
        assert re.fullmatch(r'"[^"$`]*[^"$`\\]"', shell_words([word]))


def test_the_command_reads_escaped_words():
    where = r"esc:\x60smoke\x60 == \x22yes\x22"
    words = ["describe", "example:birthwt", "age", "--where", where, "--json"]
    done = subprocess.run([sys.executable, "-m", "slopewise", *words], capture_output=True)
    assert json.loads(done.stdout)["n"] == 74
