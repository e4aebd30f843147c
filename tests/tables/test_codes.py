"""A missing-value code stops an analysis until the user says what it is. A real value does not."""

import numpy as np
import polars as pl
import pyreadstat
import pytest

import slopewise as sw
from slopewise.tables.cells.codes import Ends

AGES = [23, 31, 35, 38, 44, 47, 52, 58, 61, 66, 70, 74]
HORMONE = [0.4, 1.2, 2.5, 3.1, 4.8, 5.4, 7.6, 8.2, 9.9, 12.5, 14.1, 22.3, 31.0, 58.7]
SCALE = [1, 2, 3, 4, 5] * 3
CIGARETTES = [0] * 9 + [1, 2, 5, 10, 10, 15, 20, 20]


def found(values):
    return Ends.of(np.array(values, dtype=float)).codes()


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (AGES, [999]),
        (AGES, [998, 999]),
        (AGES, [-9, 999]),
        (AGES, [-1]),
        (AGES, [-999]),
        (AGES, [99, 99, 99, 99]),
        (AGES, [888]),
        (HORMONE, [99.99, 99.99]),
        (HORMONE, [-1]),
        (HORMONE, [-9.99, 999.9]),
        ([x - 20 for x in HORMONE], [-999]),
        (SCALE, [9]),
        (SCALE, [8, 9]),
        ([1, 2] * 4, [7, 9]),
        ([0, 1, 2] * 6, [7, 9]),
        (SCALE, [-1]),
        (SCALE, [77, 99]),
        ([0, 1] * 5, [9]),
        (CIGARETTES, [99]),
        (CIGARETTES, [-1]),
        ([3.1, 2.7, 4.4, 3.9], [999]),
    ],
)
def test_a_code_apart_from_the_rest_is_found(values, codes):
    assert found([*values, *codes]) == sorted(set(codes))


@pytest.mark.parametrize(
    "values",
    [
        [*AGES, 85, 91, 99],
        [*AGES, 77],
        [*AGES, 640],
        [*AGES, 99, 104],
        [-1, 0, 1] * 9,
        [-1, 1] * 9,
        list(range(-1, 30)),
        list(range(-9, 10)),
        [-1, 2, 3, 5, 8, 9, 12, 15, 16, 20],
        [1, 2, 3, 4, 9],
        [1, 3, 9] * 5,
        [10**power for power in range(7)] * 3,
        [0] * 60 + [1] * 20 + [2] * 6 + [3, 9],
        [0, 0, 0, 1, 1, 1, 2, 2, 7, 9],
        [92, 95, 99] * 9,
        [-1, 0, 0.3, 0.7, 1, 2] * 3,
        [9.99, 14.99, 19.99, 24.99, 29.99, 39.99, 49.99, 59.99, 99.99],
    ],
)
def test_a_real_value_is_not(values):
    assert found(values) == []


def test_ordinary_random_columns_are_almost_never_stopped():
    chance = np.random.default_rng(1)
    makers = [
        lambda n: chance.lognormal(3, 0.7, n).round(),
        lambda n: chance.normal(70, 12, n).round(),
        lambda n: chance.normal(6, 3, n).round(),
        lambda n: chance.poisson(2.5, n),
        lambda n: chance.exponential(20, n).round(1),
    ]
    stopped = [bool(found(make(n))) for make in makers for n in (10, 30, 100) for _ in range(60)]
    assert np.mean(stopped) < 0.01


@pytest.fixture
def coded(file):
    ages = AGES * 5 + [999, "NA", 999]
    lines = (f"{k * k % 17 + 3},{age},{k % 4}\n" for k, age in enumerate(ages))
    return file("y,age,k\n" + "".join(lines))


ANALYSES = {
    "predictor": lambda data, **said: sw.lm("y ~ age", data, **said),
    "outcome": lambda data, **said: sw.lm("log(age) ~ y", data, **said),
    "derived": lambda data, **said: sw.lm("y ~ d", data, derive="d = k / age", **said),
    "where": lambda data, **said: sw.lm("y ~ k", data, where="age > 30", **said),
    "cut": lambda data, **said: sw.lm("y ~ I(age > 50)", data, **said),
    "penalised": lambda data, **said: sw.lm("y ~ age + k", data, penalty="ridge", **said),
    "correlation": lambda data, **said: sw.corr(data, "y", "age", **said),
    "ranks": lambda data, **said: sw.corr(data, "y", "age", method="spearman", **said),
}


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_stops_until_it_is_told(coded, name, streamed, request):
    if streamed:
        request.getfixturevalue("streaming")
    with pytest.raises(sw.SlopewiseError, match=r"'age' has 999 in rows 61 and 63, .* to 74\)"):
        ANALYSES[name](coded)
    told = ANALYSES[name](coded, missing="age=999")
    assert any("'999' in age" in note.message for note in told.notes)
    assert ANALYSES[name](coded, missing="age=").to_dict() != told.to_dict()


@pytest.mark.parametrize(
    ("formula", "said", "n"),
    [
        ("y ~ age", {"where": "age < 900"}, 60),
        ("y ~ age", {"exclude": "61,63"}, 60),
        ("y ~ a", {"derive": "a = ifelse(age == 999, NA, age)"}, 60),
        ("y ~ factor(age)", {}, 62),
        ("y ~ k", {}, 63),
    ],
)
def test_a_code_that_is_not_measured_stops_nothing(coded, formula, said, n):
    assert sw.lm(formula, coded, **said).n == n


def test_describe_shows_the_question_in_place_of_a_wrong_mean(coded):
    row = sw.describe(coded).columns.row(1, named=True)
    assert (row["mean"], row["option"]) == (None, "missing")


def test_naming_one_code_does_not_pass_another():
    data = {"age": [*AGES, 998, 999], "y": [*range(14)]}
    with pytest.raises(sw.SlopewiseError, match=r"missing='age=999,998'.*missing='age=999,'"):
        sw.lm("y ~ age", data, missing="age=999")
    assert sw.lm("y ~ age", data, missing="age=999,").n == 13


def test_a_code_for_one_column_leaves_the_others_and_na_names_each(read, file):
    path = file("a,b\n" + "1,2\n" * 50 + "99,99\nNA,3\n")
    assert read(path, missing="a=99").frame.tail(2).rows() == [(None, 99), (None, 3)]
    assert "'99' in a and b" in read(path, na=["99", "NA"]).notes


@pytest.fixture
def labelled(tmp_path):
    def labelled(values, labels, **more):
        frame = pl.DataFrame({"x": pl.Series(values, dtype=pl.Float64)})
        pyreadstat.write_sav(frame, tmp_path / "s.sav", variable_value_labels={"x": labels}, **more)
        return tmp_path / "s.sav"

    return labelled


@pytest.mark.parametrize(
    ("values", "labels", "code"),
    [
        ([1, 2, 3, 9], {1: "nie", 2: "oft", 3: "immer", 9: "keine Angabe"}, 9),
        ([1, 2, 4, 8], {1: "bas", 5: "haut", 8: "ne sait pas"}, 8),
        ([0, 1, -1], {0: "否", 1: "是", -1: "拒答", -2: "不知道"}, -1),
        ([23, 45, 80, 99], {99: "no consta"}, 99),
    ],
)
def test_a_labelled_code_is_asked_about_in_any_language(
    read, refusal, labelled, values, labels, code
):
    path = labelled(values, labels)
    assert f"{code}, labelled '{labels[code]}'" in refusal(path)
    for said in (code, labels[code]):
        reading = read(path, missing={"x": said})
        assert reading["x"].index(None) == len(values) - 1
        assert labels[code] in reading.notes
    assert None not in read(path, missing="x=")["x"]


@pytest.mark.parametrize(
    "labels",
    [
        {-1: "worse", 0: "same", 1: "better"},
        {k: f"rung {k}" for k in range(1, 10)},
        {1: "a", 3: "b", 5: "c", 7: "d", 9: "e"},
    ],
)
def test_a_labelled_scale_is_not(read, labelled, labels):
    assert read(labelled(list(labels), labels))["x"] == list(labels.values())


def test_the_users_codes_are_added_to_the_files_own(read, labelled):
    path = labelled([50, 61, 777, 888, 999], {888: "not asked"}, missing_ranges={"x": [999]})
    for said in ({"missing": "x=777"}, {"na": "777"}):
        assert read(path, **said)["x"] == [50, 61, None, None, None]


def test_a_labelled_column_can_be_renamed_corrected_and_named_anew(read, labelled):
    path = labelled([1, 2, 9, 1], {1: "no", 2: "yes", 9: "?"})
    assert read(path, correct="x:3=yes")["x"] == ["no", "yes", "yes", "no"]
    said = {"rename": "x=ill", "missing": "ill=9"}
    assert read(path, levels="ill=2:ill,1:well", **said)["ill"] == ["well", "ill", None, "well"]
    assert read(path, levels="ill=yes,no", **said).levels("ill") == ["yes", "no"]


def test_a_scale_with_labels_or_listed_levels_has_ranks(tmp_path):
    frame = pl.DataFrame({"mood": [1.0, 2, 3, 3, 1, 2], "age": [30.0, 41, 52, 38, 44, 35]})
    labels = {1: "poor", 2: "fair", 3: "good"}
    pyreadstat.write_sav(frame, tmp_path / "s.sav", variable_value_labels={"mood": labels})
    words = frame.with_columns(pl.col("mood").replace_strict(labels))
    expected = sw.corr(frame, "mood", "age", method="spearman").to_dict()["pairs"]
    for data, said in ((tmp_path / "s.sav", {}), (words, {"levels": "mood=poor,fair,good"})):
        found = sw.corr(data, "mood", "age", method="spearman", **said)
        assert found.to_dict()["pairs"] == expected
