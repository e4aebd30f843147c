from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.analyses.linear.folds import folds_for
from slopewise.analyses.linear.request import FitRequest
from slopewise.design.binding import bind, open_for
from slopewise.formula.terms import expand


def cohort(rows, clusters=40):
    rng = np.random.default_rng(rows)
    x, site = rng.normal(size=rows), rng.integers(20, size=rows)
    frame = pl.DataFrame({"x": x, "y": x + site / 10 + rng.normal(size=rows)})
    return frame.with_columns(
        site=pl.Series([f"s{k}" for k in site]),
        family=rng.integers(clusters, size=rows),
        copies=rng.integers(1, 4, size=rows),
    ).sort("site", "y")


def shares(frame, **options):
    """A table of each row's position, fold and weight in that fold."""
    request = FitRequest.make(formula="y ~ x", data=frame, **options)
    binding = bind(request, open_for(request), expand(request.formula))
    folds, found = folds_for(request, binding.source, binding.mask), []
    for rows in (binding.mask.rows(piece()) for piece in binding.source.pieces):
        for fold, (at, weights) in folds.split(rows).items():
            weights = np.ones(len(at)) if weights is None else weights
            found.append({"at": rows.block.row_numbers()[at] - 1, "fold": fold, "weight": weights})
    return pl.concat(pl.DataFrame(part) for part in found if len(part["at"])).sort("at", "fold")


def test_few_rows_make_equal_folds_whatever_was_filtered_out():
    sizes = shares(cohort(400), where="x > 1")["fold"].value_counts()["count"]
    assert len(sizes) == 10
    assert sizes.max() - sizes.min() <= 1


@pytest.mark.parametrize("rows", [1_000, 12_000])
def test_every_fold_spans_a_sorted_file(rows):
    folds = shares(cohort(rows)).group_by("fold").agg(pl.col("at").mean(), pl.len())
    assert (folds["at"] / rows).to_list() == pytest.approx([0.5] * 10, abs=0.1)
    assert folds["len"].to_list() == pytest.approx([rows / 10] * 10, rel=0.1)


@pytest.mark.parametrize(("rows", "clusters"), [(500, 40), (14_000, 9_000)])
def test_clusters_stay_whole(rows, clusters):
    frame = cohort(rows, clusters)
    frame = frame.with_columns(shares(frame, cluster="family")["fold"])
    assert frame.group_by("family").agg(pl.col("fold").n_unique())["fold"].max() == 1
    sizes = frame["fold"].value_counts()["count"].to_list()
    assert sizes == pytest.approx([rows / 10] * 10, rel=0.15)


def test_large_counts_are_scattered_as_their_observations_would_be():
    frame = cohort(300).with_columns(copies=10_000)
    found = shares(frame, counts="copies")
    assert set(found.group_by("at").agg(pl.col("weight").sum())["weight"]) == {10_000}
    assert found["weight"].std() == pytest.approx((10_000 * 0.1 * 0.9) ** 0.5, rel=0.05)


def test_counts_are_repeated_rows():
    frame = cohort(60)
    repeated = frame[np.arange(60).repeat(frame["copies"].to_numpy())]
    options = {"penalty": "lasso", "validate": True}
    one = sw.lm("y ~ x + site", frame, counts="copies", **options)
    other = sw.lm("y ~ x + site", repeated, **options)
    assert one.cv.to_numpy() == pytest.approx(other.cv.to_numpy())
    assert one.validation[:, 1:].to_numpy() == pytest.approx(other.validation[:, 1:].to_numpy())


@pytest.mark.parametrize("rows", [120, 6_000])
@pytest.mark.parametrize("options", [{}, {"cluster": "family"}, {"counts": "copies"}], ids=str)
def test_pieces_change_nothing(rows, options, small_pieces):
    """Sites come in order, so each piece has levels of its own."""
    options = {"penalty": "ridge", "folds": 4, "validate": True, "where": "x > -1", **options}
    whole = sw.lm("y ~ x + site", cohort(rows), **options)
    small_pieces(rows // 7)
    cut = sw.lm("y ~ x + site", cohort(rows), **options)
    assert len(cut.answers.model.sample.source.pieces) > 4
    assert cut.cv.to_numpy() == pytest.approx(whole.cv.to_numpy(), rel=1e-10)
    assert cut.validation[:, 1:].to_numpy() == pytest.approx(whole.validation[:, 1:].to_numpy())


def test_tall_data_is_read_once_after_a_look_at_its_start(monkeypatch):
    reads = []

    def counting(*given):
        binding = bind(*given)
        pieces = [lambda p=p: reads.append(p) or p() for p in binding.source.pieces]
        return replace(binding, source=replace(binding.source, pieces=pieces))

    monkeypatch.setattr("slopewise.analyses.penalised.fitting.bind", counting)
    sw.lm("y ~ x + site", cohort(150_000), penalty="lasso")
    assert len(reads) - 1 == len(set(reads)) > 4
