import json

import pytest
from click.testing import CliRunner
from polars.testing import assert_frame_equal

import slopewise as sw
from slopewise.cli import slopewise

BY_STATE = 'rate ~ michaelis_menten(conc, V + d * (state == "treated"))'


def test_a_saved_curve_predicts_the_same(puromycin, tmp_path):
    formula = 'log(rate) ~ a * (state == "treated") + SSasymp(-scale(z) * -1 + 2)'
    fit = sw.curve(formula, puromycin, start="a=0", derive="z = log(conc)")
    fit.save(tmp_path / "model.json")
    saved = sw.load(tmp_path / "model.json")
    assert_frame_equal(saved.predict(puromycin), fit.predict(puromycin), check_exact=True)
    assert saved.predict(puromycin[3:4])["fit"][0] == pytest.approx(fit.rows()["fitted"][3])
    with pytest.raises(sw.SlopewiseError, match="never saw"):
        saved.predict({"conc": 1, "state": "Other"})


@pytest.mark.parametrize(
    "damage", [{"estimates": [1]}, {"expression": "Vmax * other"}, {"parameters": 3}]
)
def test_a_damaged_curve_is_refused(puromycin, tmp_path, damage):
    sw.curve("rate ~ michaelis_menten(conc)", puromycin).save(path := tmp_path / "model.json")
    saved = json.loads(path.read_text())
    path.write_text(json.dumps(saved | {"model": saved["model"] | damage}))
    with pytest.raises(sw.SlopewiseError, match="damaged"):
        sw.load(path)


def test_the_command_fits_saves_and_reports(data, tmp_path):
    model, report, rows = (str(tmp_path / name) for name in ("m.json", "r.html", "rows.csv"))
    fit = ["curve", str(data / "wtloss.csv"), "Weight ~ SSasymp(Days)", "--unit", "Days=days"]
    run = CliRunner().invoke
    screen = run(slopewise, [*fit, "--save", model, "--report", report, "--rows", rows]).output
    assert "half-life is 141.91 days" in screen
    assert "nls(Weight ~ Asym" in (tmp_path / "r.html").read_text("utf-8")
    assert len((tmp_path / "rows.csv").read_text("utf-8").splitlines()) == 53
    asked = ["--at", "Days=50", "--json"]
    direct, later = (run(slopewise, [*words, *asked]).stdout for words in (fit, ["predict", model]))
    assert json.loads(direct)["predictions"] == json.loads(later)["predictions"]


def test_figures(puromycin):
    fit = sw.curve(BY_STATE, puromycin, start="V=160,d=40")
    assert fit.plot().axes[0].get_xlabel() == "conc"
    assert len(fit.plot("checks").axes) == 4
    with pytest.raises(sw.SlopewiseError, match="fit, observed, checks"):
        fit.plot("forest")


def test_doses_are_drawn_on_a_logarithmic_axis(dnase):
    assert sw.curve("density ~ dose_response(conc)", dnase).plot().axes[0].get_xscale() == "log"
