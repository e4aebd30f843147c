"""Sample documents: what a real analysis shows, and text that tries to be markup."""

import numpy as np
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
def illustrated(report, plots):
    figures = [b.Figure(plots[name], f"The {name}.") for name in ("squares", "lasso")]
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


def sample_plots():
    rng = np.random.default_rng(1)
    x = rng.uniform(14, 45, 189)
    e = rng.normal(0, 600, 189)
    y, grid, smoker = 2400 + 25 * x + e, np.linspace(14, 45, 50), rng.random(189) < 0.4
    line, half = 2400 + 25 * grid, np.hypot(90, 12 * (grid - 29))
    age, weight = p.Axis("Mother's age (years)"), p.Axis("Birthweight (g)")
    worst, leverage, z = np.argsort(-abs(e))[:3], rng.gamma(2, 0.01, 189), np.sort(e / 600)
    rows, quantiles = [str(i + 1) for i in worst], np.sort(rng.normal(size=189))
    h = np.linspace(0.002, 0.2, 60)
    many = rng.multivariate_normal([120, 80], [[200, 90], [90, 100]], 200_000)
    table = rng.normal(size=(150, 7)) @ rng.normal(size=(7, 7)) * [1, 10, 300, 0.01, 1, 1, 1] + 5
    names = ["age", "systolic pressure", "birthweight", "creatinine (mmol/L)", "bmi", "hdl", "ldl"]
    r, penalty = np.corrcoef(table.T), np.geomspace(0.001, 3, 100)
    paths = np.maximum(0, rng.uniform(0.1, 3, (7, 1)) - penalty) * rng.normal(size=(7, 1))
    error, five = 4 + np.log10(penalty * 20) ** 2, np.arange(1, 6)

    def cell(i, j):
        return [
            p.Bars(*np.histogram(table[:, i])) if i == j else p.Points(table[:, j], table[:, i])
        ]

    def one(*args, **keywords):
        return p.Plot([p.Panel(*args, **keywords)])

    return {
        "scatter": one(
            [
                p.Band(grid, line - 1200, line + 1200, label="95% prediction band", faint=True),
                p.Band(grid, line - half, line + half, label="95% confidence band"),
                p.Points(x, y),
                p.Line(grid, line, label="Fitted line"),
            ],
            age,
            weight,
        ),
        "groups": one(
            [
                layer
                for g, name in enumerate(["Non-smoker", "Smoker"])
                for layer in (
                    p.Band(grid, line - half - 300 * g, line + half - 300 * g, g),
                    p.Points(x[smoker == g], y[smoker == g] - 300 * g, g, name),
                    p.Line(grid, line - 300 * g, g, name),
                )
            ],
            age,
            weight,
        ),
        "squares": one(
            [
                p.Squares(five, [1, 1, 2, 2, 4], 0.7 * five - 0.1),
                p.Line(five, 0.7 * five - 0.1),
                p.Points(five, [1, 1, 2, 2, 4]),
            ],
            p.Axis("Estriol (mg/24 h)"),
            p.Axis("Birthweight (kg)"),
        ),
        "checks": p.Plot(
            [
                p.Panel(
                    [
                        p.Rule(y=0),
                        p.Points(y - e, e),
                        p.Line(line, half - 140, "alert"),
                        p.Labels((y - e)[worst], e[worst], rows),
                    ],
                    p.Axis("Fitted birthweight (g)"),
                    p.Axis("Residual (g)"),
                    "Residuals against fitted",
                ),
                p.Panel(
                    [
                        p.Band(quantiles, quantiles - 0.4, quantiles + 0.4, "grey"),
                        p.Rule(0, 0, 1),
                        p.Points(quantiles, z),
                        p.Labels(quantiles[:3], z[:3], rows),
                    ],
                    p.Axis("Normal quantile"),
                    p.Axis("Standardised residual"),
                    "Normal Q–Q",
                ),
                p.Panel(
                    [p.Points(y - e, np.sqrt(abs(e / 600)))],
                    p.Axis("Fitted birthweight (g)"),
                    p.Axis("√|standardised residual|"),
                    "Scale–location",
                ),
                p.Panel(
                    [
                        p.Line(
                            h,
                            np.outer([1, -1], np.sqrt(0.2 * (1 - h) / h)),
                            "alert",
                            "Cook's distance 0.1",
                            True,
                            "guide",
                        ),
                        p.Points(leverage, e / 600),
                        p.Labels(leverage[worst], e[worst] / 600, rows),
                    ],
                    p.Axis("Leverage"),
                    p.Axis("Standardised residual"),
                    "Influence",
                ),
            ]
        ),
        "density": one(
            [p.Density(*np.histogram2d(*many.T, 120)), p.Line([70, 170], [57, 102])],
            p.Axis("Systolic (mmHg)"),
            p.Axis("Diastolic (mmHg)"),
        ),
        "forest": one(
            [
                p.Rule(x=0),
                p.Intervals(
                    range(4),
                    [-20, 0, -510, -356],
                    [-210, np.nan, -820, -573],
                    [170, np.nan, -200, -139],
                    True,
                ),
            ],
            p.Axis("Difference in birthweight (g)"),
            p.Axis(
                categories=[
                    "Mother's age at her last birthday, per 10 years",
                    "Race: white",
                    "Race: black",
                    "Smoked",
                ]
            ),
            notes=["−20 (−210 to 170)", "reference", "−510 (−820 to −200)", "−356 (−573 to −139)"],
        ),
        "heat": one(
            [
                p.HeatMap(
                    r, [[f"{v:.2f}".replace("-", "−") for v in row] for row in r], "Pearson's r"
                )
            ],
            p.Axis(categories=names),
            p.Axis(categories=names),
        ),
        "matrix": p.scatter_matrix(names[:4], cell),
        "lasso": p.Plot(
            [
                p.Panel(
                    [
                        p.Line(penalty, paths, None),
                        p.Labels(np.full(7, 0.001), paths[:, 0], names, False, None),
                    ],
                    p.Axis("Penalty λ", log=True),
                    p.Axis("Coefficient"),
                    "Path",
                ),
                p.Panel(
                    [
                        p.Intervals(penalty, error, error - 0.5, error + 0.5),
                        p.Rule(x=0.05, label="Best λ"),
                    ],
                    p.Axis("Penalty λ", log=True),
                    p.Axis("Mean squared error"),
                    "Cross-validation",
                ),
            ]
        ),
        "samples": p.Plot(
            [
                p.Panel(
                    [
                        p.Line(
                            five,
                            rng.normal(6, 0.8, (100, 1)) * (five - 3) + rng.normal(18, 1, (100, 1)),
                            0,
                            "Samples",
                            weight="faint",
                        ),
                        p.Line(five, 6 * five, label="Population"),
                    ],
                    p.Axis("Age (days)"),
                    p.Axis("Pressure"),
                ),
                p.Panel(
                    [
                        p.Bars(*np.histogram(rng.normal(6, 0.8, 1000), 25)),
                        p.Rule(x=6, colour="ink"),
                    ],
                    p.Axis("Slope"),
                    p.Axis("Samples"),
                ),
                p.Panel(
                    [
                        p.Intervals(
                            range(3), [3100, 2700, 2800], [2950, 2450, 2640], [3250, 2950, 2960]
                        ),
                        p.Segments(0, 3100, 1, 2700),
                    ],
                    p.Axis("Race", categories=["white", "black", "other or not stated"]),
                    weight,
                ),
            ]
        ),
    }


@pytest.fixture(scope="session")
def plots():
    return sample_plots()
