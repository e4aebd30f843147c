"""Seeded damage to saved models and option text. Each is used or refused, and never crashes."""

import copy
import json
import random
import shlex
from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.analyses import registry
from slopewise.cli import slopewise

TRIES = 150
ODD_VALUES = [
    *(None, True, 0, -1, 1, 2, 0.5, 99, 10**400, 1e308, -1e308, float("nan"), float("inf")),
    *("", "x", "g", "nan", "text", "date", "basis", "counts", "1 +", "ns(x, 9)", '"a"', "\ud800"),
    *([], [[]], [0], [0, 0], [-1], ["x"], [1e308, -1e308], {}, {"x": None}, {"y": [0, 1]}),
]
SCRAPS = [
    *"xg019-.,=:;`\\'\"() \t\n\0−²é\udce9",
    *("1e999", "nan", "inf", "9" * 30, "x=", "=1", "TRUE", "1-", "``", "%d", "1e-400", "NA"),
]


@pytest.fixture(scope="module")
def rows():
    x, z, error = np.random.default_rng(0).uniform(1, 2, (3, 40))
    days = pl.date_range(pl.date(2024, 1, 1), pl.date(2024, 2, 9), eager=True)
    columns = {"x": x, "z": z, "y": 3 * x + z + error, "g": list("abcd") * 10, "day": days}
    return pl.DataFrame(columns | {"ill": z > 1.5, "ward": list(range(8)) * 5})


FITS = {
    "linear": lambda rows: sw.lm(
        "log(y) ~ ns(x, 2) + g + ill + day + scale(w) + cut(z, 3) + offset(z)",
        rows, derive="w = x * z - mean(z)", weights="z", na="?", unit={"x": "cm"},
    ),
    "clustered": lambda rows: sw.lm("y ~ poly(x, 2) * g", rows, cluster="ward"),
    "penalised": lambda rows: sw.lm("y ~ x + g + z", rows, penalty="lasso", lambda_=0.1),
    "curve": lambda rows: sw.curve("y ~ a * x^b + mean(z)", rows, start="a=1,b=1"),
}  # fmt: skip


def places(value, path=()):
    """The path to everything in it, but for the later items of a list."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 3)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


def damaged(saved, path, choose):
    holder = saved = copy.deepcopy(saved)
    for key in path[:-1]:
        holder = holder[key]
    if choose.random() < 0.1:
        del holder[path[-1]]
    else:
        holder[path[-1]] = choose.choice(ODD_VALUES)
    return saved


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a damaged number may overflow
@pytest.mark.parametrize("kind", FITS)
def test_a_damaged_model_predicts_or_is_refused(kind, rows, tmp_path):
    FITS[kind](rows).save(file := tmp_path / "model.json")
    saved, choose = json.loads(file.read_text()), random.Random(1)
    rows.head(3).with_columns(pl.col("x") + 1).write_csv(new := tmp_path / "new.csv")
    crashes, refused = [], 0
    for path in choose.choices(list(places(saved)), k=TRIES):
        file.write_text(json.dumps(damaged(saved, path, choose)))
        request = registry.named("predict").request.make(model=str(file), data=new)
        try:
            result = registry.named("predict").run(request)
            json.dumps(result.to_dict(), allow_nan=False)
            repr(result).encode()
        except sw.SlopewiseError:
            refused += 1
        except Exception as error:
            crashes.append((path, repr(error)[:90]))
    assert not crashes
    assert TRIES / 2 < refused < TRIES


@pytest.mark.parametrize(
    ("key", "value"), [("level", 95), ("sigma", -1), ("df_residual", -3), ("smearing", -1)]
)
def test_a_number_that_no_fit_gives_is_refused(rows, tmp_path, key, value):
    FITS["linear"](rows).save(file := tmp_path / "model.json")
    saved = json.loads(file.read_text())
    saved["model"][key] = value
    file.write_text(json.dumps(saved))
    with pytest.raises(sw.SlopewiseError, match="is damaged"):
        sw.load(file)


def test_any_text_for_any_option_is_read_or_refused():
    choose = random.Random(2)
    for analysis in registry.every():
        for name, spec in analysis.request.options().items():
            for _ in range(TRIES // 10 if spec.metavar else 0):
                text = "".join(choose.choices(SCRAPS, k=choose.randint(0, 5)))
                with suppress(sw.SlopewiseError):
                    request = analysis.request.make(**{name: text})
                    json.dumps(request.to_dict(), allow_nan=False, ensure_ascii=False).encode()
                    assert shlex.split(request.as_command()) == request.as_words()


@pytest.mark.parametrize("words", [["--at", "g=\udce9"], ["--label", "x=\udcb5g"], ["y ~ \udce9"]])
def test_text_that_is_not_utf8(words):
    run = CliRunner().invoke(slopewise, ["fit", "example:birthwt", *words])
    assert "not UTF-8" in str(run.exception)


def test_only_1_and_0_stand_for_true_and_false(rows):
    fit = sw.lm("y ~ ill", rows)
    expected = fit.predict({"ill": [True, False, None]})["fit"]
    assert fit.predict({"ill": [1, 0, None]})["fit"].equals(expected)
    for other in (2, 0.5, -1):
        with pytest.raises(sw.SlopewiseError, match=f"ill held TRUE or FALSE .* {other} in row 2"):
            fit.predict({"ill": [1.0, float(other)]})
