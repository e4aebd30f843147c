"""Sample documents: what a real analysis shows, and text that tries to be markup."""

import pytest

from slopewise.document import blocks as b
from slopewise.document import plots as p
from slopewise.document.maths import maths, matrix, signed_sum

AWKWARD = [
    "<b>", "50% & up_1", "[red]", "=1+1", "#x", "$a$", r"\input{x}", "*a*|b", "`c`", "~^{}",
    '"q" --x', "![i](j)", "&amp;", "1. @r // c",
]  # fmt: skip


def worked_solution():
    terms = [("2,927.96", None)] + [
        (f"{(-1) ** i * 37.5 * i:.2f}".replace("-", "−"), f"predictor {i}") for i in range(1, 12)
    ]
    gram = matrix(
        [
            ["189", "4,392", "24,535"],
            ["4,392", "107,340", "575,620"],
            ["24,535", "575,620", "3,360,805"],
        ]
    )
    return [
        b.Heading("Working by hand"),
        b.Table(
            ["Row", *(b.InlineMaths(maths(t)) for t in ("X", "Y", "X^2", "Y^2", "XY"))],
            [
                [str(i), x, y, xx, yy, xy]
                for i, (x, y, xx, yy, xy) in enumerate(
                    [
                        ("4", "3", "16", "9", "12"),
                        ("6", "5.5", "36", "30.25", "33"),
                        ("10", "6.5", "100", "42.25", "65"),
                        ("12", "9", "144", "81", "108"),
                    ],
                    1,
                )
            ],
            "lrrrrr",
            totals=["Total", "32", "24", "296", "162.5", "218"],
        ),
        b.Heading("The slope", 2),
        b.Paragraph(
            (
                "The line is ",
                b.InlineMaths(maths("hat(y) = hat(β)_0 + hat(β)_1 x")),
                ", with β̂₁ from Σxy, x̄ and ȳ; R² ≥ 0 and χ² ≈ 1.",
            )
        ),
        b.Equation(
            [
                maths("bar(x) = Σx / n = {} / {} = {}", "737.5", 10, "73.75"),
                maths(
                    "hat(β)_1 = (n Σxy - (Σx)(Σy)) / (n Σx^2 - (Σx)^2) = ({n} * {xy} - {x} "
                    "* {y}) / ({n} * {xx} - {x}^2) = {} / {} = {}",
                    "12,564",
                    "28,603.05",
                    "0.439254",
                    n=10,
                    xy="38,278.9",
                    x="737.5",
                    y="502",
                    xx="57,250.93",
                ),
                maths(
                    "SE(hat(β)_0) = s sqrt(1/n + bar(x)^2 / SS_xx) = {} * sqrt(1/{} + {}^2 "
                    "/ {}) = {}",
                    "0.6055",
                    5,
                    "−3",
                    "10",
                    "0.63509",
                ),
                maths("∂SSE / ∂β_0 = -2 Σ(y_i - β_0 - β_1 x_i) = 0"),
                maths("hat(β)_1 ± t_(0.025, n - 2) * SE(hat(β)_1) = ({}, {})", "−0.09", "1.31"),
                maths("p = 2 P(T > abs(t)) < {}", "0.001"),
                maths("hat({}) = {}", "birthweight", signed_sum(terms)),
                maths(
                    "b = (X^T X)^(-1) X^T y = {}^(-1) {}",
                    gram,
                    matrix([["556,527"], ["12,997,822"], ["73,025,290"]]),
                ),
                maths(
                    "X^T X = {}",
                    matrix(
                        [
                            [f"{1234.5 * (i + 1) * (j + 7):,.1f}" for j in range(11)]
                            for i in range(3)
                        ]
                    ),
                ),
            ]
        ),
    ]


def analysis():
    names = [f"marker {i}" for i in range(1, 15)]
    return [
        b.Paragraph(
            (
                "Babies of mothers who smoked weighed ",
                b.Strong("356 g less"),
                " on average (95% CI 139 to 573 g; p = 0.001), by ",
                b.Verbatim("bwt ~ age + smoke + race"),
                " on 189 rows from Zürich.",
            )
        ),
        b.Heading("Estimates"),
        b.Table(
            ["Term", "Estimate", "Std. error", "95% CI", "t", "p"],
            [
                ["(Intercept)", "2,928", "312.9", "2,311 to 3,545", "9.36", "<0.001"],
                ["Mother's age (years)", "−1.948", "9.820", "−21.32 to 17.43", "−0.20", "0.843"],
                ["Race"],
                ["  white", "reference"],
                ["  black", "−510.5", "157.1", "−820.4 to −200.6", "−3.25", "0.001"],
                ["Smoked", "0.04170", "0.01091", "0.02 to 0.06", "13.68", "0.035"],
            ],
            "lrrrrr",
            caption="Adjusted differences in birthweight (g)",
            footnote="CI: confidence interval.",
        ),
        b.Table([], [["Residual SD", "682.1"], ["R²", "0.148"]], "lr"),
        b.Heading("Checks"),
        b.Table(
            ["Assumption", "Verdict", "Evidence"],
            [
                [
                    "Linearity",
                    b.Status("none found", "good"),
                    "No curvature in the residuals (RESET p = 0.41).",
                ],
                [
                    "Equal variance",
                    b.Status("matters", "bad"),
                    (
                        "The spread grows with the fitted value, and robust errors are up to "
                        "31% larger than the classical ones. Try ",
                        b.Verbatim("--se HC3"),
                        ".",
                    ),
                ],
                ["Outliers", b.Status("minor", "warn"), "Row 131 is far from the line."],
            ],
            "lll",
        ),
        b.Bullets(
            [
                "Three rows with a missing value were left out, so that every estimate "
                "rests on the same rows.",
                ("Levels of ", b.Verbatim("race"), " were merged."),
            ]
        ),
        b.Table(
            ["", *names],
            [
                [name, *(f"{(i * j % 19 - 9) / 10:.2f}".replace("-", "−") for j in range(14))]
                for i, name in enumerate(names[:3])
            ],
            "l" + "r" * 14,
            caption="Correlations",
        ),
        b.Code(
            "slopewise fit birthwt.csv 'bwt ~ age + smoke + race' --exposure smoke "
            "--se HC3 --where 'age > 18' --report results.docx\nfit <- lm(bwt ~ "
            "age, data = d)\n  summary(fit)"
        ),
    ]


@pytest.fixture(scope="session")
def report():
    return b.Document("Birthweight and smoking", [*analysis(), *worked_solution()])


@pytest.fixture(scope="session")
def awkward_texts():
    return AWKWARD


@pytest.fixture(scope="session")
def illustrated(report):
    panel = p.Panel([p.Points([1, 2, 3], [1, 1, 2]), p.Line([1, 3], [0.8, 1.8])], p.Axis("Estriol"))
    figures = [b.Figure(p.Plot([panel]), "The line."), b.Figure(p.Plot([panel] * 2), "The pair.")]
    return b.Document(report.title, [*report.blocks, *figures])


@pytest.fixture(scope="session")
def empty():
    """Every block, with nothing in it."""
    table = b.Table(["a", "b"], [], "lr")
    blocks = [
        b.Paragraph(()),
        b.Bullets([]),
        b.Code(""),
        b.Equation([]),
        table,
        b.Table([], [], "l"),
    ]
    return b.Document("", [b.Heading(""), *blocks])


def everywhere(text):
    """The text in each place that a block has for it."""
    return [
        b.Heading(text),
        b.Paragraph(text),
        b.Paragraph((b.Strong(text), " ", b.Verbatim(text), " ", b.Status(text, "bad"))),
        b.Bullets([text]),
        b.Code(text),
        b.Equation([maths("y = 2 * {}", text)]),
        b.Table(
            [text, "n"], [[text, "1"], [b.Verbatim(text), "2"]], "lr", caption=text, footnote=text
        ),
    ]


@pytest.fixture(scope="session")
def awkward(awkward_texts):
    """Each awkward text thirteen times, then control characters and other alphabets."""
    texts = [*awkward_texts, "a\x1b[31m\x00\u202eb\ud800", "Größe Łódź Ηλικία Возраст 体重 😀"]
    return b.Document("Names", [block for text in texts for block in everywhere(text)])
