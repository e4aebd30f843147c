"""Linear hypotheses about coefficients, such as "age - 2 * lwt = 0"."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from slopewise.design.design import Design
from slopewise.effects.estimates import Estimates, FTest, exists
from slopewise.effects.model import MeanModel
from slopewise.errors import SlopewiseError, suggestion
from slopewise.formula.kinds import kind_of
from slopewise.formula.parser import parse_equation
from slopewise.formula.scope import numeric_settings
from slopewise.formula.syntax import Call, Name, Node, Sum, names_in, spell
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Floats
from slopewise.numerics.twofold import Twofold
from slopewise.request.model import side_of


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """`differences` estimates each equation's left side minus its right."""

    equations: Sequence[str]
    differences: Estimates
    test: FTest


def hypothesis(model: MeanModel, equations: Sequence[str]) -> Hypothesis:
    """The F test that all the equations hold."""
    design, origin = model.fit.design, model.fit.coordinates.origin
    columns = _columns_by_name(design)
    for name, times in Counter(model.terms).items():
        if times > 1 and any(name in text for text in equations):
            message = (
                f"{times} coefficients are called {name}. Rename one's column with "
                f"{Mention('derive')}."
            )
            raise SlopewiseError(message, "test")
    weights = np.array([_equation(text, columns, design.layout.width) for text in equations]).T
    rows = weights - Twofold.of(origin[:, None]) * weights[:1]
    differences = model.estimates(rows)
    for text, value in zip(equations, differences.estimate, strict=True):
        if not exists(value):
            message = f"'{text}' cannot be tested: the data cannot tell its terms from others."
            raise SlopewiseError(message, "test")
    test = model.test(rows)
    if side := side_of(model.request.alternative):
        differences = differences.sided(side, model.request.level)
        test = test._replace(p_value=differences[0].p_value)
    return Hypothesis(equations, differences, test)


def equation_weights(design: Design, equation: str) -> Floats:
    """Its weight on each of the model's columns, and last what their sum should equal."""
    return _equation(equation, _columns_by_name(design), design.layout.width)


def columns_tested(design: Design, equation: str) -> set[str]:
    """The data's columns behind the coefficients that an equation names."""
    layout = design.layout
    weights = equation_weights(design, equation)
    terms = {layout.columns[column].term for column in 1 + np.flatnonzero(weights[1:-1])}
    return {name for term in terms for one in layout.variables_of(term) for name in one.columns}


def _columns_by_name(design: Design) -> dict[str, int]:
    names, columns = design.layout.names[design.shown], range(design.layout.width)[design.shown]
    return dict(zip(names, columns, strict=True))


@np.errstate(all="ignore")
def _equation(text: str, columns: Mapping[str, int], width: int) -> Floats:
    """Weights on the coefficients, and last the constant that their sum should equal."""
    typed = _backticked(text, columns)
    if not re.search(r"=(?=(?:[^`]*`[^`]*`)*[^`]*$)", typed):
        typed += " = 0"
    left, right = parse_equation(typed, "age - 2 * lwt = 0")
    weights = _linear(left, columns, width) - _linear(right, columns, width)
    if not np.isfinite(weights).all():
        raise SlopewiseError(f"'{text}' has a number that is too large, or undefined.", "test")
    if not weights[:-1].any():
        raise SlopewiseError(f"'{text}' says nothing about any coefficient.", "test")
    return weights


def _backticked(text: str, columns: Mapping[str, int]) -> str:
    """Names such as factor(stage)2 and age:smokeyes are not expressions, so quote them."""
    squeezed = "".join(text.split())
    odd = [
        name for name in columns if not name.isidentifier() and "".join(name.split()) in squeezed
    ]
    if not odd:
        return text
    odd.sort(key=len, reverse=True)
    patterns = ("({})".format(r"\s*".join(map(re.escape, "".join(name.split())))) for name in odd)

    def quoted(match: re.Match[str]) -> str:
        name = odd[(match.lastindex or 1) - 1]
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"

    return re.sub(rf"(?<![\w.`])(?:{'|'.join(patterns)})(?![\w.`])", quoted, text)


def _linear(node: Node, columns: Mapping[str, int], width: int) -> Floats:
    weights = np.zeros(width)
    if not names_in(node):
        kind_of(node, {})
        weights[-1] = -numeric_settings(node)[0]
        return weights
    match node:
        case Name(name):
            near = [known for known in columns if known.casefold() == name.casefold()]
            if name not in columns and len(near) != 1:
                advice = suggestion(name, columns, "coefficients")
                advice += f" To test a whole term, use {Mention('anova', 2)}."
                raise node.span.refusal(f"There is no coefficient '{name}'. {advice}")
            weights[columns[name if name in columns else near[0]]] = 1
            return weights
        case Sum(parts, signs):
            for sign, part in zip(signs, parts, strict=True):
                weights += _linear(part, columns, width) * (1 if sign == "+" else -1)
            return weights
        case Call("(" | "+" | "-" as sign, (inner,)):
            return _linear(inner, columns, width) * (-1 if sign == "-" else 1)
        case Call(":"):
            advice = suggestion(spell(node), columns, "coefficients")
            raise node.span.refusal(f"There is no coefficient '{spell(node)}'. {advice}")
        case Call("*" | "/" as operator, (left, right)):
            if operator == "*" and not names_in(left):
                left, right = right, left
            factor = 0 if names_in(right) else -_linear(right, columns, width)[-1]
            if factor and np.isfinite(factor):
                return _linear(left, columns, width) * (factor if operator == "*" else 1 / factor)
    raise node.span.refusal("A hypothesis may only add coefficients, and multiply them by numbers.")
