"""What the seams promise: options in each shell's words, notes that travel, any model of a mean."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.document.blocks import Action
from slopewise.effects.answers import answer
from slopewise.effects.estimates import Estimates
from slopewise.mentions import Mention, as_flag, as_keyword, split, worded
from slopewise.prose.figures.forest import forest_figure
from slopewise.prose.finding import finding_text
from slopewise.prose.methods import fitting_sentences
from slopewise.tables.holding import Need, budget, hold


@pytest.mark.parametrize(
    ("mention", "flag", "keyword"),
    [
        (Mention("sampling_weights"), "--sampling-weights", "sampling_weights="),
        (Mention("lambda_", 0.5), "--lambda 0.5", "lambda_=0.5"),
        (Mention("cluster", "id"), "--cluster id", "cluster='id'"),
        (Mention("na", "'n/a'"), "--na n/a", "na='n/a'"),
        (Mention("na", "'n't done'"), '--na "n\'t done"', 'na="n\'t done"'),
        (Mention("cluster", "ward no"), '--cluster "ward no"', "cluster='ward no'"),
        (Mention("decimal", ","), '--decimal ","', "decimal=','"),
        (Mention("rows", "FILE.csv"), "--rows FILE.csv", ".rows()"),
    ],
)
def test_each_shell_words_a_mention_its_own_way(mention, flag, keyword):
    assert worded(f"Add {mention}.", as_flag) == f"Add {flag}."
    assert str(sw.SlopewiseError(f"Add {mention}.")) == f"Add {keyword}."
    assert as_keyword(mention) == keyword


def test_a_column_that_is_named_like_a_flag_stays_text():
    assert split("--weights") == ["--weights"]
    with pytest.raises(sw.SlopewiseError, match="no column '--se'"):
        sw.lm("y ~ `--se`", "study.csv")


def test_dropping_a_predictor_keeps_the_questions_that_do_not_name_it():
    asked = {"means": "g", "validate": True, "folds": 5, "per": {"z": 2, "x": 2, "twin": 2}}
    fit = sw.lm("y ~ x + twin + z + g", "study.csv", test=["z = 2", "x = twin"], **asked)
    (remedy,) = (b.request for b in fit.check().document().blocks if isinstance(b, Action))
    assert (remedy.means, remedy.validate, remedy.folds, remedy.test) == ("g", True, 5, ("z = 2",))
    assert [name for name, _ in remedy.per] in (["z", "x"], ["z", "twin"])


def test_a_table_from_a_method_has_the_notes_that_the_keyword_gives():
    fit = sw.lm("y ~ x * g", "study.csv")
    means = fit.means("g")
    assert means.notes == sw.lm("y ~ x * g", "study.csv", means="g").notes != ()
    assert "g is in an interaction" in repr(means)
    assert "g is in an interaction" in means._repr_html_()
    assert [note.code for note in fit.predict({"x": 99, "g": "a"}).notes] == ["extrapolation"]
    assert means.head(1).notes == ()


@pytest.mark.parametrize("kind", ["line", "curve"])
def test_inverse_takes_its_outcomes_either_way(kind):
    fit = sw.lm("rate ~ x", "study.csv")
    if kind == "curve":
        fit = sw.curve("rate ~ michaelis_menten(x)", "study.csv")
    apart = fit.inverse(10, 12)
    assert apart.height == 2
    assert all(
        fit.inverse(given).equals(apart) for given in ([10, 12], np.array([10, 12]), "10,12")
    )


def test_outcomes_that_differ_only_in_case_are_not_compared():
    data = pl.read_csv("study.csv").rename({"y": "v", "stray": "V"})
    with pytest.raises(sw.SlopewiseError, match=r"different left sides \(v and V\)"):
        sw.compare(["v ~ x", "V ~ x + z"], data)


def test_holding_stops_reading_at_the_budget(monkeypatch):
    monkeypatch.setattr("slopewise.tables.limits.HELD_SHARE", 1e-7)
    blocks = iter([[np.zeros(budget() // 2 + 1)]] * 5)
    with pytest.raises(sw.SlopewiseError, match=r"This job needs .* Do less\."):
        hold(blocks, Need("This job", "Do less.", "data"))
    assert len(list(blocks)) == 3


@dataclass(frozen=True)
class Doubtful:
    """A model of a mean that is no least-squares fit: it has one's estimates, with wider errors."""

    inner: object

    def __getattr__(self, name):
        if name not in ("request", "fit", "notes", "terms", "r_squared", "is_exact", "overall"):
            raise AttributeError(name)
        return getattr(self.inner, name)

    def estimates(self, rows):
        found = self.inner.estimates(rows)
        return Estimates.of(found.estimate, 2 * found.std_error, found.df, 0.95)

    def test(self, rows):
        return self.inner.test(rows)._replace(p_value=0.5)

    def test_terms(self, terms):
        return self.inner.test_terms(terms)._replace(p_value=0.5)

    def with_terms(self, terms):
        return replace(self, inner=self.inner.with_terms(terms))

    def method_sentences(self):
        yield "Errors were doubled."


def test_another_model_of_a_mean_gets_means_effects_figures_and_sentences():
    fit = sw.lm("y ~ x + g", "study.csv", means="g", exposure="g", test="x = 1")
    answers = answer(Doubtful(fit.estimator))
    assert answers.means.means.std_error == pytest.approx(2 * fit.means("g")["std_error"])
    assert answers.hypothesis.test.p_value == 0.5
    assert "no clear evidence that y is associated with g (p = 0.500)" in finding_text(answers)
    assert "Errors were doubled." in fitting_sentences(answers, with_crude=True)
    assert forest_figure(answers).plot.panels
