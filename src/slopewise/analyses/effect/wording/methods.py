"""A paper's Methods, in the past tense."""

from collections.abc import Iterator, Sequence

from slopewise.analyses.effect.checking import Checked
from slopewise.analyses.effect.plan import underlying
from slopewise.analyses.effect.study import Study
from slopewise.analyses.effect.wording.tables import adjustments, baseline_name, model_titles
from slopewise.analyses.effect.wording.voice import Voice, in_full
from slopewise.analyses.linear.report.paper import POST_HOC, refits
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.formula.syntax import Call, Name, Node, names_in, spell, unwrapped
from slopewise.prose.conditions import two_sides
from slopewise.prose.labels import basis_phrases, label, titled
from slopewise.prose.methods import closing_sentence, data_sentences
from slopewise.prose.phrases import in_words

GROUP_NAMES = {3: "tertiles", 4: "quartiles", 5: "quintiles", 10: "deciles"}


def method_sentences(study: Study, voices: Sequence[Voice], checked: Checked) -> Iterator[str]:
    plan, first = study.plan, voices[0]
    yield from _aim(voices)
    yield from _models(voices)
    yield from _coding(voices)
    yield from _shapes(voices)
    yield from _moderators(voices)
    yield from _multiplicity(study)
    fit = max((voice.found.model.fit for voice in voices), key=lambda fit: fit.tally.dropped)
    yield from data_sentences(fit)
    if plan.size > 1 and (fit.tally.dropped or study.main["n"].n_unique() > 1):
        own = "pair of outcome and exposure" if plan.outcomes[1:] and plan.exposures[1:] else ""
        own = own or ("outcome" if plan.outcomes[1:] else "exposure")
        yield f"Each {own} was analysed in all the observations that were complete for it."
    if plan.steps and fit.tally.dropped:
        yield "Models that differed only in their adjustment used the same observations."
    if any(sum(one.sizes.values()) < v.found.n for v in voices for one in v.found.subgroups):
        yield "Each subgroup analysis left out the observations whose subgroup was unknown."
    yield from first.found.model.method_sentences()
    if checked:
        which = "the model with the least p-value" if plan.is_wide else _last_model(first)
        yield (
            "Linearity, normality, equal variance and outliers were assessed from the residuals "
            f"of {which}."
        )
        if any(any(refits(checks)) for checks in checked.values()):
            yield POST_HOC
    yield closing_sentence(plan.request.level)


def _last_model(voice: Voice, of_several: str = "each") -> str:
    titles, each = model_titles(voice), of_several if voice.plan.size > 1 else "the"
    if len(titles) == 1:
        return f"{each} model"
    return f"{each} {'adjusted' if titles[-1] == 'Adjusted' else 'fully adjusted'} model"


def _aim(voices: Sequence[Voice]) -> Iterator[str]:
    first = voices[0]
    plan = first.plan
    outcomes = in_full(dict.fromkeys(voice.titled_outcome for voice in voices))
    named = (titled(underlying(node), plan.naming) for node in plan.exposures[: len(voices)])
    exposures = in_full(dict.fromkeys(named))
    if plan.is_wide:
        outcomes = f"each of {len(plan.outcomes):,} outcomes" if plan.outcomes[1:] else outcomes
        exposures = (
            f"each of {len(plan.exposures):,} exposures" if plan.exposures[1:] else exposures
        )
    were = "s of {} {} {} were" if plan.size > 1 else " of {} {} {} was"
    if not plan.request.randomised:
        apart = ", one exposure at a time" if plan.exposures[1:] else ""
        aim = were.format(exposures, "with", outcomes)
        yield f"The association{aim} estimated by linear regression{apart}."
        return
    if len(plan.exposures) == 1 and first.levels:
        control, *treated = map(first.arm, first.levels)
        exposures = f"{in_full(treated)}, compared with {control},"
        were = "s of {} {} {} were" if treated[1:] else were
    how = "analysis of covariance" if plan.baselines else "linear regression"
    yield f"The effect{were.format(exposures, 'on', outcomes)} estimated by {how}."
    yield "Participants were analysed in the groups to which they were randomised."


def _models(voices: Sequence[Voice]) -> Iterator[str]:
    first, titles = voices[0], model_titles(voices[0])
    plan = first.plan
    if titles == ["Crude"]:
        yield "The estimates were not adjusted."
    elif titles[-1] == "Adjusted":
        when = "made before and after adjustment" if titles[1:] else "adjusted"
        yield f"Estimates were {when} for {in_full(adjustments(voices))}."
    else:
        start = "The crude model had no covariates"
        if plan.baselines:
            start = f"Model 0 was adjusted for {baseline_name(voices)}"
        steps = (
            f"model {number} added {in_full(first.names(step))}"
            for number, step in enumerate(plan.steps, 1)
        )
        yield "; ".join([start, *steps]) + "."
        if plan.request.randomised:
            yield "Effects are those of the last, fully adjusted model."


def _coding(voices: Sequence[Voice]) -> Iterator[str]:
    plan = voices[0].plan
    outcomes = [before_log(node) for node in plan.outcomes if logarithm(node)]
    if names := list(dict.fromkeys(label(node, plan.naming) for node in outcomes)):
        yield (
            f"The analysis of {in_full(names)} was on the logarithmic scale, and estimates were "
            "transformed back to ratios of geometric means."
        )
    if any(voice.words.is_probability for voice in voices):
        yield "A yes-or-no outcome was analysed by a linear probability model."
    forms: dict[str, None] = {}
    for voice in voices:
        design = voice.found.model.fit.design
        forms |= dict.fromkeys(basis_phrases(design))
        for variable in (one for one in design.layout.variables if one.role != "basis"):
            node, name = unwrapped(variable.node), voice.name(variable.node)
            name = voice.baseline if variable.node == voice.found.pair.baseline else name
            if logarithm(node):
                forms[f"{name} as its logarithm"] = None
            elif isinstance(node, Call) and node.function == "scale":
                forms[f"{name} standardised"] = None
            elif plan.request.randomised and node == voice.found.pair.exposure and voice.levels:
                continue  # the aim has named the arms
            elif isinstance(node, Call) and node.function in ("factor", "as.factor", "cut"):
                forms[f"{name} as categories"] = None
            elif not isinstance(node, Name) and underlying(node) != node:
                forms[f"{name} as {spell(node)}"] = None
    if forms:
        yield f"The models included {in_full(forms)}."
    if not plan.request.randomised:
        levels = {f"“{v.levels[0]}” for {v.exposure}": None for v in voices if v.found.sizes}
        were = "categories were" if len(levels) > 1 else "category was"
        if levels:
            yield f"The reference {were} {in_full(levels)}."


def _shapes(voices: Sequence[Voice]) -> Iterator[str]:
    first = voices[0]
    request = first.plan.request
    exposure = "each exposure" if first.plan.exposures[1:] else first.exposure
    if count := request.groups:
        yield (
            f"In further models, {exposure} was divided into "
            f"{GROUP_NAMES.get(count, f'{count} quantile groups')}, with the lowest as the "
            "reference; the test for trend gave each observation the median of its group."
        )
    if request.residual_weights and (request.groups or request.curve):
        yield "Quantiles of the exposure were not weighted."
    if request.curve:
        yield (
            f"The shape of the {first.relation} was examined in {_last_model(first)} with a "
            "restricted cubic spline, with knots at the 5th, 35th, 65th and 95th percentiles of "
            f"{exposure}, and non-linearity by an F test of the spline against a straight line."
        )


def _moderators(voices: Sequence[Voice]) -> Iterator[str]:
    first = voices[0]
    exposure = "the exposure" if first.plan.exposures[1:] else first.exposure
    exposure = "the randomised group" if first.arms else exposure
    if any(voice.found.slopes for voice in voices):
        yield (
            "Whether the effect depended on the baseline value was tested by adding its "
            f"interaction with {exposure}."
        )
    if names := [_subgroup(first, column) for column in first.plan.subgroups]:
        added = "each of these and its" if names[1:] else "that variable and its"
        tested = "in turn; interactions were" if names[1:] else "to it; the interaction was"
        yield (
            f"Estimates within subgroups of {in_full(names)} came from "
            f"{_last_model(first, 'the')}, with {added} interaction with {exposure} added {tested} "
            f"assessed by {'F tests' if names[1:] else 'an F test'}."
        )


def _subgroup(voice: Voice, column: Node) -> str:
    if sides := two_sides(column, voice.plan.naming):
        return f"{voice.plan.naming.label(*names_in(column))} ({' or '.join(sides)})"
    return voice.name(column)


def _multiplicity(study: Study) -> Iterator[str]:
    columns = study.estimates.columns
    if "p_dunnett" in columns:
        yield "Each arm was compared with the reference by Dunnett's test."
    if "p_holm" in columns:
        yield (
            f"P-values were adjusted for {in_words(study.main['p_value'].count())} comparisons by "
            "Holm's method, and false discovery rates were estimated by the "
            "Benjamini–Hochberg method."
        )
    if "p_dunnett" in columns or "p_holm" in columns:
        yield "Confidence intervals were not adjusted for multiplicity."
