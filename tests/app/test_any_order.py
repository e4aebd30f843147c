"""Whatever is pressed, in any order, the screen, the downloads and the saved study agree."""

import io
import json
import os
import random
import re
from dataclasses import replace
from html import unescape
from html.parser import HTMLParser
from zipfile import ZipFile

import polars as pl
import pytest
from click.testing import CliRunner

from slopewise.app import downloads
from slopewise.app.actions import apply
from slopewise.app.mentions import as_words
from slopewise.app.screens.frame import page
from slopewise.app.state import Event, State
from slopewise.cli import slopewise
from slopewise.document.blocks import Table
from slopewise.document.rewording import reworded
from slopewise.examples import EXAMPLES
from slopewise.render.html import fragment

SEEDS = range(int(os.environ.get("SLOPEWISE_APP_SEEDS", "3")))
TEXTS = {
    "formula": ["bwt ~ age + race", "log(bwt) ~ age * smoke", "bwt ~ .", "bwt ~ agee", ""],
    "argument": ["bwt ~ age", "bwt ~ age + smoke", "y = 2 + 3x", ""],
    "reading": ["age > 19", 'race != "black"', "3, 17", "nonsense(", "", ""],
    "option": ["age=10", "age = 0", "5", "0.3", "wrong", "", ""],
    "at": ["25", "120", "many", ""],
    "missing": ["19", "19, 20", ""],
}
WORDS = ["new name", "other", "x", ""]
FORMS = {
    "derive": lambda pick: {
        "name": pick(["in kg", "old"]),
        "expression": pick(["bwt / 1000", "age > 25"]),
    },
    "cell": lambda pick: {
        "row": pick("379"),
        "column": pick(["age", "race"]),
        "value": pick(["22", "white", ""]),
    },
    "interact": lambda pick: {"First": "age", "Second": pick(["race", "smoke"])},
    "numbers": lambda pick: {"x": "1 2 3 4 5 6", "y": pick(["1 1 2 2 4 7", "1 1 2 2 4 5"])},
}


class Controls(HTMLParser):
    """Each control on a page, with the values that a user could give it."""

    def __init__(self, html):
        super().__init__()
        self.found, self.menu = {}, []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        said = dict(attributes)
        if "disabled" in said:
            return
        if tag == "select":
            self.menu = []
        if tag == "option":
            self.menu.append(json.loads(said["value"]))
        if control := said.get("data-control"):
            if tag == "button":
                values = [json.loads(said["value"])]
            elif said.get("type") == "checkbox":
                values = ["checked" not in said]
            elif tag == "form":
                values = [FORMS[control](random.choice)] if control in FORMS else []
            else:
                values = self.menu if tag == "select" else TEXTS.get(control, WORDS)
            self.found.setdefault(control, []).append((json.loads(said["data-key"]), values))


def some_event(html):
    found = Controls(html).found
    for control in ("close", "example", "view"):
        found.pop(control, None)
    control = random.choice([*found, *["option"] * 3 * ("option" in found)])
    key, values = random.choice(found[control])
    return Event(control, key, random.choice(values)) if values else Event("carry_on")


def shown(state, screen):
    html = page(state.viewing(screen=screen))
    assert "a fault in slopewise" not in html
    words = re.sub(r"<pre.*?</pre>|<[^>]*>", " ", html, flags=re.S)
    assert not re.findall(r".{0,40}(?:(?<![\w-])--[a-z]|[\ufdd0-\ufdd2]|slopewise-).{0,40}", words)
    return html


def words_in(html):
    return re.sub(r"[\s“”]", "", unescape(re.sub(r"<[^>]*>", "", html)))


def tables_in(document):
    """Without their footnotes, to which a report adds."""
    tables = [replace(one, footnote=None) for one in document.blocks if isinstance(one, Table)]
    return [
        words_in(
            fragment(reworded(replace(document, title="", blocks=[one]), as_words), styled=False)
        )
        for one in tables
    ]


def assert_all_agree(state, folder):
    folder.mkdir()
    saved = downloads.make(state, "work", folder)
    ZipFile(io.BytesIO(saved.content)).extractall(folder)
    (folder / saved.name).write_bytes(saved.content)
    again = apply(State(), Event("upload", file=folder / saved.name))
    assert again.refused is None
    assert again.work.study.to_toml() == state.work.study.to_toml()

    answers = {at: state.work.outcome(at).answer for at in range(len(state.work.study.analyses))}
    if not (answers := {at: answer for at, answer in answers.items() if answer}):
        return 0
    ran = CliRunner().invoke(slopewise, ["run", str(folder / "study.toml"), "--json"])
    assert ran.exit_code == 0, ran.output
    printed = json.loads(ran.stdout)["analyses"]
    assert printed == json.loads(json.dumps([one.checked.to_dict() for one in answers.values()]))

    report = tables_in(downloads.report(state))
    for at, answer in answers.items():
        screen = shown(apply(again, Event("show", str(at))), "analyse")
        assert all(table in words_in(screen) for table in tables_in(answer.document)[:1])
        own = replace(answer.document, blocks=answer.checked.sections().body)
        assert set(tables_in(own)) <= set(report)
    return len(answers)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_screen_the_downloads_and_the_saved_study_agree(seed, tmp_path):
    random.seed(seed)
    births = pl.read_csv(EXAMPLES["birthwt"].path).gather_every(3)
    births = births.select("bwt", "age", "race", "smoke", pl.col("lwt").alias("weight, lb"))
    births.write_csv(path := tmp_path / "my births.csv")
    state = apply(State(), Event("upload", file=path))
    state, compared = apply(state, Event("formula", "", "bwt ~ age + race")), 0
    for step in range(1, 61):
        screen = random.choice(["analyse"] * 7 + ["data", "data", "table", "take_away"])
        state = state.viewing(
            column=random.choice([*state.work.dataset.columns, ""]),
            source=random.choice(["file"] * 9 + ["numbers"]),
        )
        before, event = state, some_event(shown(state, screen))
        state = apply(state, event)
        assert "a fault in slopewise" not in str(state.refused), event
        if state.work != before.work and event.control not in ("undo", "redo", "show"):
            undone = apply(state, Event("undo"))
            assert undone.work == before.work
            assert apply(undone, Event("redo")).work == state.work
        if step % 15 == 1:
            compared += assert_all_agree(state, tmp_path / str(step))
    assert compared or seed >= 3
