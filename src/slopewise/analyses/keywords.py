"""Each function's keywords, for editors, which cannot read the requests' declarations.

tests/notebook/test_keywords.py writes this file.
"""

from typing import Any, TypedDict


class DataKeywords(TypedDict, total=False):
    where: Any
    derive: Any
    exclude: Any
    missing: Any
    levels: Any
    reference: Any
    rename: Any
    correct: Any
    na: Any
    case: Any
    date_format: Any
    latest_year: Any
    decimal: Any
    separator: Any
    encoding: Any
    as_text: Any
    as_number: Any
    header: Any
    keep_rows: Any
    sheet: Any
    hidden: Any
    file_weight: Any
    label: Any
    unit: Any
    scheduler: Any


class FitKeywords(DataKeywords, total=False):
    weights: Any
    counts: Any
    level: Any
    sampling_weights: Any
    se: Any
    cluster: Any
    strata: Any
    order: Any
    x: Any
    y: Any
    sums: Any
    at: Any
    inverse: Any
    calibrate: Any
    unknown: Any
    exposure: Any
    randomised: Any
    per: Any
    expect: Any
    anova: Any
    means: Any
    balanced: Any
    slopes: Any
    by: Any
    test: Any
    alternative: Any
    effect_sizes: Any
    lack_of_fit: Any
    validate: Any
    folds: Any
    impute: Any
    auxiliary: Any
    seed: Any
    imputations: Any
    each: Any
    within: Any
    lambda_: Any
    mix: Any
    unpenalised: Any


class PredictKeywords(TypedDict, total=False):
    where: Any
    derive: Any
    exclude: Any
    missing: Any
    levels: Any
    reference: Any
    rename: Any
    correct: Any
    na: Any
    case: Any
    date_format: Any
    latest_year: Any
    decimal: Any
    separator: Any
    encoding: Any
    as_text: Any
    as_number: Any
    header: Any
    keep_rows: Any
    sheet: Any
    hidden: Any
    file_weight: Any
    scheduler: Any
    at: Any
    level: Any


class CompareKeywords(DataKeywords, total=False):
    weights: Any
    counts: Any
    level: Any
    sampling_weights: Any
    se: Any
    cluster: Any
    strata: Any
    order: Any
    impute: Any
    auxiliary: Any
    seed: Any
    imputations: Any


class EffectKeywords(DataKeywords, total=False):
    weights: Any
    counts: Any
    level: Any
    sampling_weights: Any
    se: Any
    cluster: Any
    strata: Any
    order: Any
    outcome: Any
    outcomes: Any
    exposure: Any
    exposures: Any
    adjust: Any
    baseline: Any
    randomised: Any
    per: Any
    groups: Any
    curve: Any
    subgroup: Any
    impute: Any
    auxiliary: Any
    seed: Any
    imputations: Any


class CorrKeywords(DataKeywords, total=False):
    method: Any
    adjust: Any
    by: Any
    rho: Any
    alternative: Any
    level: Any
    counts: Any
    sampling_weights: Any
    cluster: Any
    strata: Any
    x: Any
    y: Any
    sums: Any
    r: Any
    n: Any
    each: Any
    within: Any


class CurveKeywords(DataKeywords, total=False):
    weights: Any
    counts: Any
    level: Any
    start: Any
    lower: Any
    upper: Any
    intervals: Any
    at: Any
    inverse: Any
    calibrate: Any
    unknown: Any
    each: Any


class DescribeKeywords(DataKeywords, total=False):
    by: Any
    counts: Any
    sampling_weights: Any
    cluster: Any
    strata: Any


class AgreeKeywords(DataKeywords, total=False):
    scale: Any
    error_ratio: Any
    bias_at: Any
    level: Any


class PowerKeywords(TypedDict, total=False):
    n: Any
    power: Any
    alpha: Any
    dropout: Any
    difference: Any
    sd: Any
    baseline_r: Any
    ratio: Any
    r: Any
    slope: Any
    sd_x: Any
    x: Any
    r2_change: Any
    r2: Any
    tested: Any
    predictors: Any


class SimulateKeywords(TypedDict, total=False):
    label: Any
    unit: Any
    sd: Any
    x: Any
    violate: Any
    n: Any
    repeats: Any
    seed: Any
    terms: Any
    se: Any
    level: Any


class ExerciseKeywords(TypedDict, total=False):
    seed: Any
    predictors: Any
    n: Any
    given: Any
    students: Any
    student: Any
