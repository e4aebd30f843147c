from pathlib import Path

import pytest

import slopewise as sw
from slopewise.document.blocks import Table

STORED = Path(__file__).with_name("r_summaries.txt").read_text(encoding="utf-8").split("### ")[1:]


def code(page):
    return page.document().blocks[0].text


def prose(page):
    return " ".join(repr(page).split())


@pytest.mark.parametrize("stored", STORED, ids=lambda text: text.partition("\n")[0])
def test_the_r_layout_is_what_r_prints(stored):
    heading, _, printed = stored.partition("\n")
    formula, rows, weights = (part.strip() for part in heading.split("|"))
    exclude = range(int(rows) + 1, 190)
    fit = sw.lm(formula, "example:birthwt", exclude=exclude, weights=weights or None)
    assert code(fit.summary("r")).split("\n\n", 1)[1] == printed.rstrip().expandtabs()


def test_the_sas_layout_has_the_course_figures():
    *_, intercept, slope = code(sw.lm(data="example:estriol").summary("SAS")).splitlines()
    assert intercept.split() == ["Intercept", "1", "-0.10000", "0.63509", "-0.16", "0.8849"]
    assert slope.split() == ["estriol", "1", "0.70000", "0.19149", "3.66", "0.0354"]


@pytest.mark.parametrize("style", ["r", "sas"])
def test_an_aliased_term_keeps_its_row_and_its_note(style):
    page = sw.lm("bwt ~ lwt + I(2 * lwt)", "example:birthwt").summary(style, explain=True)
    assert ("I(2 * lwt) NA NA NA NA" if style == "r" else "I(2 * lwt) 0 0 . . .") in prose(page)
    assert "determined by lwt" in prose(page)


def test_counts_print_as_the_repeated_rows_do():
    x, y, f = [1, 2, 3, 4], [2, 1, 5, 9], [3, 1, 4, 2]
    long = {
        k: [v for v, times in zip(c, f, strict=True) for _ in range(times)]
        for k, c in (("x", x), ("y", y))
    }
    counted = sw.lm("y ~ x", {"x": x, "y": y, "f": f}, counts="f")
    assert code(counted.summary()) == code(sw.lm("y ~ x", long).summary())


def test_robust_errors_are_shown_and_named():
    fit = sw.lm("bwt ~ lwt", "example:birthwt", se="HC3")
    assert f"{fit.coefficients['std_error'][1]:.5f}" in code(fit.summary("sas"))
    assert "HC3" in prose(fit.summary("sas"))


def test_a_term_in_an_interaction_is_not_read_alone():
    text = prose(sw.lm("bwt ~ age * smoke + lwt", "example:birthwt").summary(explain=True))
    assert text.count("read with the other parts") == 3
    assert "per extra lb of mother's weight" in text


@pytest.mark.parametrize("style", ["r", "sas", "spss"])
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"x": [1, 2, 3], "y": [2, 4, 6]}, "The fit is exact"),
        ({"x": [1, 2], "y": [2, 5]}, "too few rows"),
        ({"sums": "n=5,x=15,y=10,xx=55,xy=37"}, "Without yy"),
    ],
)
def test_fits_without_an_error_say_why(style, given, expected):
    text = prose(sw.lm(**given).summary(style, explain=True))
    assert expected in text
    assert "nan" not in text


def test_an_unknown_style_is_refused():
    with pytest.raises(sw.SlopewiseError, match=r"no style 'stata'.*r, sas"):
        sw.lm(data="example:estriol").summary("stata")


def test_explanations_use_the_units():
    fit = sw.lm("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 5, 5, 8]}, unit={"x": "kg", "y": "g"})
    assert "Mean y is 1.8 g higher per extra kg of x." in prose(fit.summary("sas", explain=True))


def test_sas_s_analysis_of_variance_has_the_course_figures():
    text = prose(sw.lm(data="example:estriol").summary("sas", explain=True))
    assert "Model 1 4.90000 4.90000 13.36 0.0354 Error 3 1.10000 0.36667" in text
    assert "Corrected Total 4 6.00000 Root MSE 0.60553 R-Square 0.8167" in text
    assert "Dependent Mean 2.00000 Adj R-Sq 0.7556 Coeff Var 30.27650" in text
    assert "Coeff Var s is 30.28% of that mean" in text


def test_without_an_intercept_the_total_is_about_zero():
    text = prose(sw.lm("birthweight ~ 0 + estriol", "example:estriol").summary("sas", explain=True))
    assert "Uncorrected Total 5 26.00000" in text
    assert "Uncorrected Total 26.00 is the outcome's sum of squares about zero" in text


def cells(page):
    return [block.rows for block in page.document().blocks if isinstance(block, Table)]


def test_spss_s_three_tables_have_the_course_figures():
    summary, anova, coefficients = cells(sw.lm(data="example:estriol").summary("spss"))
    assert summary == [["1", ".904", ".817", ".756", ".606"]]
    assert anova == [
        ["1", "Regression", "4.900", "1", "4.900", "13.364", ".035"],
        ["", "Residual", "1.100", "3", ".367"],
        ["", "Total", "6.000", "4"],
    ]
    assert coefficients == [
        ["1", "(Constant)", "-.100", ".635", "", "-.157", ".885"],
        ["", "estriol", ".700", ".191", ".904", "3.656", ".035"],
    ]


def test_spss_s_rounding_hides_no_small_coefficient():
    fit = sw.lm("birthweight ~ I(10000 * estriol)", "example:estriol")
    assert cells(fit.summary("spss"))[2][1][2:4] == ["7.000E-05", "1.915E-05"]


@pytest.mark.parametrize("kind", ["weights", "counts", "sampling_weights"])
def test_the_error_s_mean_square_is_s_squared_whatever_the_weights(kind):
    fit = sw.lm("bwt ~ lwt + race", "example:birthwt", **{kind: "ftv + 1"})
    regression, residual, total = cells(fit.summary("spss"))[1]
    assert float(residual[4]) == pytest.approx(fit.model["sigma"] ** 2)
    assert float(regression[2]) / float(total[2]) == pytest.approx(fit.model["r_squared"])


def test_spss_tests_each_block_against_its_own_model_s_error():
    blocks = ["bwt ~ age", "bwt ~ age + race", "bwt ~ age + race + lwt"]
    page = sw.compare(blocks, "example:birthwt").summary("spss", explain=True)
    for row, *pair in zip(cells(page)[1], ["bwt ~ 1", *blocks], blocks, strict=False):
        alone = sw.compare(pair, "example:birthwt").models.row(1, named=True)
        keys = ("r_squared_change", "statistic", "df", "df_residual", "p_value")
        assert list(map(float, row[1:])) == pytest.approx([alone[key] for key in keys], abs=5e-4)
    assert "is model 3's R² less model 2's" in prose(page)
