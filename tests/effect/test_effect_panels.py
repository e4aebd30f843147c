"""Many outcomes share their scans, and still get the numbers of their own models."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import slopewise as sw
from slopewise.analyses.effect import study
from slopewise.analyses.effect.plan import plan_of
from slopewise.analyses.effect.request import EffectRequest
from slopewise.analyses.effect.screening import screen
from slopewise.tables import limits

OUTCOMES = {"outcomes": "m*", "exposure": "x", "adjust": ["age", "diet"]}
BY_DIET = {"outcomes": "m*", "exposure": "diet", "adjust": "ns(age, 2)", "reference": "diet=meat"}
EXPOSURES = {"outcome": "x", "exposures": "m*", "adjust": "age * diet"}


def shared(data, **options):
    return sum(len(one.done) for one in screen(plan_of(EffectRequest.make(data=data, **options))))


def assert_same(one, other):
    assert_frame_equal(one.estimates, other.estimates, rel_tol=1e-8, abs_tol=1e-300)
    assert_frame_equal(one.tests, other.tests, rel_tol=1e-8)


def one_by_one(data, monkeypatch, **options):
    with monkeypatch.context() as patch:
        patch.setattr(study, "screen", lambda plan: ())
        return sw.effect(data, **options)


@pytest.mark.parametrize(
    "options",
    [
        OUTCOMES | {"per": "x=5", "where": "w > 0.5"},
        OUTCOMES | {"sampling_weights": "w"},
        OUTCOMES | {"counts": "copies", "se": "HC2"},
        BY_DIET | {"weights": "w"},
        BY_DIET | {"weights": "w", "se": "HC3"},
        BY_DIET | {"weights": "w", "cluster": "family"},
        EXPOSURES | {"counts": "copies", "per": "m3=2"},
        EXPOSURES | {"se": "HC3"},
        EXPOSURES | {"cluster": "family"},
    ],
    ids=lambda options: " ".join(options),
)
def test_shared_scans_give_each_pairs_own_numbers(omics, monkeypatch, options):
    assert shared(omics, **options) == 22
    assert_same(sw.effect(omics, **options), one_by_one(omics, monkeypatch, **options))


def test_awkward_outcomes_do_not_spoil_the_rest(omics, monkeypatch):
    diet, m5 = pl.col("diet"), pl.col("m5")
    awkward = omics.with_columns(
        m1=pl.lit(0.1),
        m2=pl.lit(None, pl.Float64),
        m3=pl.when(pl.int_range(pl.len()) == 7).then(float("inf")).otherwise(m5),
        m4=pl.when(diet != "fish").then(m5),
        m6=pl.when(diet != "vegan").then(m5),
        m7=diet,
        m8=pl.col("x") + (m5 - 1e4) / 1e4,
    )
    found = sw.effect(awkward, **OUTCOMES)
    assert shared(awkward, **OUTCOMES) == 17
    assert_same(found, one_by_one(awkward, monkeypatch, **OUTCOMES))
    (note,) = (note for note in found.notes if note.code == "not_estimated")
    assert note.message.startswith("There is no estimate for m1, m2, m3 and m7.")
    assert "of 18 outcomes" in found.finding


def test_an_outcome_that_lacks_the_reference_level_is_not_compared_with_another(omics):
    gappy = omics.with_columns(m4=pl.when(pl.col("diet") != "fish").then("m4"))
    found = sw.effect(gappy, outcomes="m*", exposure="diet")
    assert found.estimates.filter(outcome="m4")["estimate"].count() == 0
    assert "m4" in found.notes[-1].message


def test_an_exposure_that_no_model_can_test_is_refused(omics):
    with pytest.raises(sw.SlopewiseError, match="adjusted for determine x"):
        sw.effect(omics, outcomes="m*", exposure="x", adjust="age + I(x - age)")


def test_a_pattern_passes_over_the_columns_in_use(omics):
    found = sw.effect(
        omics.select("x", "age", "m0", "m1"), outcomes="*", exposure="x", adjust="age"
    )
    assert found.estimates["outcome"].unique().sort().to_list() == ["m0", "m1"]


def test_a_wide_frames_text_is_typed_as_a_narrow_ones(omics):
    wide = omics.with_columns(pl.col("m0").alias(f"m0_{k}") for k in range(100))
    wide = wide.with_columns(pl.col("diet").replace({"fish": " fish ", "meat": "NA"}))
    narrow = sw.effect(wide, outcome="m0", exposure="diet").estimates
    found = sw.effect(wide, outcomes="m*", exposure="diet").estimates.filter(outcome="m0")
    assert_frame_equal(found.select(narrow.columns), narrow, rel_tol=1e-8)


@pytest.fixture
def streamed(omics, tmp_path, monkeypatch):
    """Sorted, so that levels come late and a column is empty in the first pieces."""
    late = omics.sort("diet").with_columns(m9=pl.when(pl.int_range(pl.len()) > 70).then("m9"))
    late.write_csv(path := tmp_path / "omics.csv")
    monkeypatch.setattr(limits, "PIECE_BYTES", 20_000)
    return late, path


WHOLE_TABLE = {"outcome": "m0", "exposure": "x", "groups": 3, "curve": True, "subgroup": "diet"}


@pytest.mark.parametrize("options", [OUTCOMES | {"cluster": "family"}, WHOLE_TABLE])
def test_a_streamed_file_gives_the_same(streamed, monkeypatch, options):
    frame, path = streamed
    held = sw.effect(frame, **options)
    monkeypatch.setattr(limits, "MEMORY_BYTES", 0)
    found = sw.effect(path, **options)
    assert len(found.study.plan.source.pieces) > 3
    assert_same(found, held)


def test_dask_gives_the_same(streamed):
    distributed = pytest.importorskip("distributed")
    frame, path = streamed
    own = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(n_workers=1, processes=False, **own) as client:
        for options in (OUTCOMES | {"se": "HC3"}, WHOLE_TABLE):
            found = sw.effect(path, scheduler=client, **options)
            assert found.study.plan.source.pieces.cluster is not None
            assert_same(found, sw.effect(frame, **options))
