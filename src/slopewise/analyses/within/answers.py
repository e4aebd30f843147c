"""An absorbed fit's answers. A predictor that never changes within a level has none of its own."""

from dataclasses import dataclass, fields

from slopewise.analyses.within.fit import Absorption
from slopewise.analyses.within.model import WithinModel
from slopewise.caching import cached_property
from slopewise.effects.answers import Answers, answer
from slopewise.effects.associations import Association, associations
from slopewise.effects.covariates import predictors_of
from slopewise.effects.grids import predictor_named
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import Node, names_in
from slopewise.mentions import Mention


@dataclass(frozen=True, eq=False)
class WithinAnswers(Answers[WithinModel]):
    @staticmethod
    def of(model: WithinModel) -> "WithinAnswers":
        _require_changing(model)
        general = answer(model)
        return WithinAnswers(**{one.name: getattr(general, one.name) for one in fields(general)})

    @cached_property
    def absorbed(self) -> list[Node]:
        return absorbed_predictors(self.model)

    @property
    def predictor_count(self) -> int:
        return super().predictor_count - len(self.absorbed)

    @cached_property
    def associations(self) -> list[Association]:
        """An absorbed predictor may still be another's moderator, as arm is in time * arm."""
        return [one for one in associations(self.model) if one.predictor.node not in self.absorbed]


def absorbed_predictors(model: WithinModel) -> list[Node]:
    fit = model.fit
    absorption, alone = fit.absorption, [(k,) for k in range(len(fit.design.terms.variables))]
    if not set(alone) <= set(fit.design.terms.terms):  # as arm is not, in time + time:arm
        sample = fit.rows_for("Absorbing").with_terms(tuple(alone))
        absorption = Absorption.of(absorption.groups, sample)
    layout, flat = absorption.layout, set(absorption.flat.tolist())
    spans = dict(zip(layout.terms.terms, layout.spans, strict=True))
    return [
        predictor.node
        for predictor in predictors_of(fit)
        if all(flat.issuperset(spans[index,]) for index in predictor.variables)
    ]


def _require_changing(model: WithinModel) -> None:
    request, column = model.request, model.fit.absorption.column
    asked = [(option, getattr(request, option)) for option in ("exposure", "means", "slopes")]
    asked += [
        (option, name) for option in ("per", "expect") for name, _ in getattr(request, option)
    ]
    if not (asked := [(option, name) for option, name in asked if name]):
        return
    absorbed = [names_in(node) for node in absorbed_predictors(model)]
    for option, name in asked:
        if names_in(predictor_named(model.fit.design, name, option)) in absorbed:
            raise SlopewiseError(
                f"{Mention(option)} asks about {name}, which never changes within any {column}, "
                f"so the intercepts absorb it. To compare one {column} with another, use "
                f"{Mention('cluster', column)} in place of {Mention('within')}.",
                option,
            )
