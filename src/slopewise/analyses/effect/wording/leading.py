"""Of thousands of estimates, the table of those with the least p-values."""

import math

from slopewise.analyses.effect.study import Study
from slopewise.analyses.effect.wording.tables import adjustments, p_notes
from slopewise.analyses.effect.wording.voice import Voice, in_full
from slopewise.document.blocks import Table
from slopewise.document.numbers import number
from slopewise.effects.estimates import Estimate
from slopewise.mentions import Mention
from slopewise.prose.intervals import estimate_text
from slopewise.prose.tables import level_name
from slopewise.results.plain import ESTIMATE_COLUMNS

_TESTS = {"p_value": "p", "p_holm": "Holm p", "p_fdr": "FDR p"}


def discoveries(study: Study, key: str) -> int:
    """How many pairs have an estimate that is clear after this adjustment."""
    main = study.main
    return main.filter(main[key] < 1 - study.plan.request.level).n_unique(["outcome", "exposure"])


def pairs_estimated(study: Study) -> int:
    return study.main.drop_nulls("p_value").n_unique(["outcome", "exposure"])


def leading_table(study: Study, voice: Voice, most: int) -> Table:
    plan, main = study.plan, study.main.drop_nulls("p_value")
    sides = {"outcome": plan.outcomes, "exposure": plan.exposures}
    names = [key for key, nodes in sides.items() if len(nodes) > 1]
    names += (
        ["contrast"] if main["contrast"].drop_nulls().n_unique() > 1 or plan.request.groups else []
    )
    rows = [
        [
            *(plan.naming.label(line[key] or "slope") for key in names),
            f"{line['n']:,}",
            estimate_text(Estimate(**{key: line[key] for key in ESTIMATE_COLUMNS}, df=math.nan)),
            *(_small(line[key]) for key in _TESTS),
        ]
        for line in main.sort(main["p_value"], -main["statistic"].abs()).head(most).to_dicts()
    ]
    notes = [f"Differences are in the outcome's own units, {estimates_for(voice)}."]
    notes += [f"Adjusted for {in_full(terms)}."] if (terms := adjustments([voice])) else []
    notes += [*p_notes(study, _TESTS), voice.found.model.errors_note or ""]
    header = [*map(str.capitalize, names), "n", f"Difference ({level_name(plan.request.level)})"]
    return Table(
        [*header, *_TESTS.values()],
        rows,
        "l" * len(names) + "rrrrr",
        f"The {len(rows):,} least p-values of {main.height:,}",
        footnote=" ".join(notes).strip(),
    )


def estimates_for(voice: Voice) -> str:
    """What the estimates compare, as the table of numbers has them."""
    if len(voice.plan.exposures) > 1:
        return f"per {'step' if voice.plan.per else 'unit'} of each exposure"
    if len(voice.found.sizes) > 2:
        return f"against {voice.exposure} = {voice.levels[0]}"
    if voice.rise.times == 1:
        return voice.compared()
    return f"per unit of {voice.words.name(voice.found.pair.exposure)}"


def where_the_rest_are(study: Study) -> str:
    tests = " The F tests are in the JSON." if study.tests.height else ""
    return f"For every estimate, use {Mention('rows', 'FILE.csv')}.{tests}"


def _small(p: float) -> str:
    """Among thousands of tests, <0.001 says too little."""
    if p < 1e-300:
        return "<1e−300"
    return number(p, 2) if p >= 1e-3 else f"{p:.1e}".replace("e-0", "e-").replace("-", "−")
