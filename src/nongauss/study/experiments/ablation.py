"""The default KL estimator with one learner or one step left out."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nongauss.divergence.density_ratio.fit import (
    DENSITY_MODELS,
    LEARNERS,
    DensityRatio,
    fit_density_ratio,
    make_prior_weights,
)
from nongauss.divergence.density_ratio.stacking import fit_stack
from nongauss.study.experiments.kl_accuracy import PROBLEM_SETS, Problem, sweep_problems
from nongauss.study.stored import attach_provenance
from nongauss.study.sweeps import Row
from nongauss.tabular.encoding import encode_samples

COMPLETE = "complete"
SET_NAMES = ("development_tables", "development_families", "table_families", "held_out_families")


def measure_variants(problem: Problem, x: pd.DataFrame, y: pd.DataFrame) -> Row:
    """Return the truth, the complete estimate, and the estimate without each part, in nats."""
    ratio = fit_density_ratio(encode_samples({"x": x, "y": y}))
    row = {"truth": problem.truth, COMPLETE: ratio.estimate}
    for name in LEARNERS:
        if name not in ratio.models:
            row[name] = ratio.estimate
        elif name in DENSITY_MODELS:  # the next likeliest takes its place
            others = {other: LEARNERS[other] for other in LEARNERS if other != name}
            row[name] = fit_density_ratio(ratio.table, learners=others).estimate
        else:
            row[name] = _restack_without(ratio, {name}).estimate
    prior = make_prior_weights(ratio.models)
    free_weights = fit_stack(ratio.held_out, ratio.design.labels, 0 * prior)[0]
    return row | {
        "all density models": _restack_without(ratio, {*DENSITY_MODELS, "frequencies"}).estimate,
        "stacking": replace(ratio, weights=prior).estimate,
        "density prior": replace(ratio, weights=free_weights).estimate,
        "optimism correction": replace(ratio, in_sample=ratio.held_out).estimate,
    }


def _restack_without(ratio: DensityRatio, names: set[str]) -> DensityRatio:
    kept = np.array([*(name not in names for name in ratio.models), True])
    prior, weights = make_prior_weights(ratio.models)[kept], np.zeros(len(kept))
    weights[kept] = fit_stack(ratio.held_out[:, kept], ratio.design.labels, prior)[0]
    return replace(ratio, weights=weights)


def measure_ablation(repeats: int = 3) -> pd.DataFrame:
    """Return `measure_variants` on `repeats` samples of every problem of `SET_NAMES`."""
    runs = [
        sweep_problems(PROBLEM_SETS[name].problems, repeats, measure_variants).assign(set=name)
        for name in SET_NAMES
    ]
    return attach_provenance(pd.concat(runs, ignore_index=True), parameters={"repeats": repeats})


def compute_error_ratios(runs: pd.DataFrame, floor: float = 0.01) -> pd.DataFrame:
    """Return each variant's RMSE over the complete estimator's, by set and problem.

    An RMSE counts as at least `floor` nats, so that one exact answer does not decide a ratio.
    """
    variants = runs.columns.drop(["set", "problem", "repeat", "truth"])
    squares = runs[variants].sub(runs["truth"], axis=0) ** 2
    errors = (squares.groupby([runs["set"], runs["problem"]]).mean() ** 0.5).clip(lower=floor)
    return errors.drop(columns=COMPLETE).div(errors[COMPLETE], axis=0)


TABLES = {"kl_ablation": measure_ablation}
