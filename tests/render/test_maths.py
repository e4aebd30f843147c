import pytest

from slopewise.document import maths as m
from slopewise.document.maths import maths, signed_sum
from slopewise.render.characters import transliterate
from slopewise.render.maths.breaks import break_lines
from slopewise.render.maths.text import as_text


@pytest.mark.parametrize(
    ("template", "values", "text", "ascii_text"),
    [
        ("hat(y) = hat(β)_0 + hat(β)_1 x", [], "ŷ = β̂₀ + β̂₁x", "yhat = b0 + b1 x"),
        (
            "SS_xx = Σx^2 - (Σx)^2 / n",
            [],
            "SSxx = Σx² − (Σx)² / n",
            "SSxx = sum x^2 - (sum x)^2 / n",
        ),
        ("bar(y) - {} * {}", ["−0.7", 3], "ȳ − (−0.7) × 3", "ybar - (-0.7) * 3"),
        ("{}^2 = -{}", ["−3", -9], "(−3)² = −(−9)", "(-3)^2 = -(-9)"),
        ("s sqrt(1 / (2 n))", [], "s√(1 / (2n))", "s sqrt(1 / (2n))"),
        ("(a / b) / (c / d)", [], "(a / b) / (c / d)", "(a / b) / (c / d)"),
        ("1/n Σx", [], "(1 / n) Σx", "(1 / n) sum x"),
        ("b / SE(b)", [], "b / SE(b)", "b / SE(b)"),
        ("a / (Σx Σy)", [], "a / (ΣxΣy)", "a / (sum x sum y)"),
        ("{} x", [maths("a + b")], "(a + b)x", "(a + b)x"),
        ("(X^T X)^(-1)", [], "(XᵀX)⁻¹", "(X'X)^-1"),
        ("hat({}) = {}", ["a^2 / {b}", "<0.001"], *["predicted a^2 / {b} = <0.001"] * 2),
    ],
)
def test_text_can_be_typed_into_a_calculator(template, values, text, ascii_text):
    assert as_text(maths(template, *values)) == text
    assert transliterate(text, "ascii") == ascii_text


def test_a_stroke_divides_the_runs_beside_it():
    top = m.Row((m.Mark("Σ"), m.Symbol("x"), m.Symbol("y")))
    expected = m.Row((m.Number("1"), m.Operator("−"), m.Fraction(top, m.Symbol("n"))))
    assert maths("1 - Σxy / n") == expected


@pytest.mark.parametrize("template", ["(a", "a)", "a /", "x^", "a {} {}", "a"])
def test_a_faulty_template_is_an_error(template):
    with pytest.raises(ValueError, match=r"unexpected|values"):
        maths(template, "1")


def test_signs_of_coefficients_become_operators():
    line = signed_sum([("−0.1", None), ("−2", "age"), ("0.7", m.Symbol("x"))])
    assert as_text(maths("y = {}", line)) == "y = −0.1 − 2 × age + 0.7x"


@pytest.mark.parametrize("width", [25, 40, 80])
def test_a_long_equation_breaks_before_operators_and_loses_nothing(width):
    equation = maths("y = {} = 7", signed_sum([(f"{i}.5", f"name {i}") for i in range(12)]))
    broken = break_lines(equation, width, lambda part: len(as_text(part)))
    assert all(len(as_text(broken.lead) + as_text(line)) <= width for line in broken.lines)
    assert all(line.items[0].text in "=+" for line in broken.lines)
    assert "".join(map(as_text, [broken.lead, *broken.lines])) == as_text(equation)
