"""The type I error rate and the power of the test of `compare`."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from nongauss.problems import nulls
from nongauss.problems.changes import BASES, CHANGES, sample_changed_pair
from nongauss.problems.held_out_changes import HELD_OUT_CHANGES
from nongauss.problems.other_changes import OTHER_CHANGES
from nongauss.problems.published_changes import PUBLISHED_CHANGES
from nongauss.study.stored import attach_provenance
from nongauss.study.sweeps import run_sweep
from nongauss.tabular.encoding import encode_samples
from nongauss.tabular.table import EncodedTable
from nongauss.two_sample.dependence import run_dependence_test
from nongauss.two_sample.hypothesis_test import SIGNIFICANCE_LEVEL, run_two_sample_test

CHECKED_RUNS = 2  # their mean p-value is stored, so that a short rerun detects a stale table

POWER_SETS: dict[str, dict[str, nulls.PairSampler]] = {
    "grid": {
        f"{base}: {change}, step {step}": partial(sample_changed_pair, base, change, step)
        for base in BASES
        for change in CHANGES
        for step in (1, 2, 3)
    },
    "assorted": OTHER_CHANGES,
    "published": PUBLISHED_CHANGES,
    "held_out": HELD_OUT_CHANGES,
}
_POWER_RUNS = {"grid": 16, "assorted": 80, "published": 200, "held_out": 100}


def _encode_pair(x: Any, y: Any) -> EncodedTable:
    has_groups = nulls.GROUP_COLUMN in getattr(x, "columns", ())
    return encode_samples({"x": x, "y": y}, groups=nulls.GROUP_COLUMN if has_groups else False)


def compute_pvalue(x: Any, y: Any) -> float:
    """`compare(x, y).pvalue`, without the cost of the estimate."""
    return run_two_sample_test(_encode_pair(x, y), np.random.default_rng(0)).pvalue


def _compute_other_columns_pvalue(x: Any, y: Any) -> float:
    return (
        run_two_sample_test(_encode_pair(x, y), np.random.default_rng(0)).column_pvalues[1:].min()
    )


def _compute_dependence_pvalue(x: Any, y: Any) -> float:
    table, rng = _encode_pair(x, y), np.random.default_rng(0)
    return run_dependence_test(table, run_two_sample_test(table, rng), rng)[0]


# For each kind of null hypothesis: its cases, and the p-value that must not be small.
NULL_SETS = {kind: (cases, compute_pvalue) for kind, cases in nulls.NO_DIFFERENCE.items()} | {
    "unchanged columns": (nulls.ONE_COLUMN, _compute_other_columns_pvalue),
    "unchanged dependence": (nulls.SAME_DEPENDENCE, _compute_dependence_pvalue),
}


def measure_rejection_rates(
    test: Callable[[Any, Any], float], cases: Mapping[str, nulls.PairSampler], runs: int, seed: int
) -> pd.DataFrame:
    """For each case, the fraction of `runs` in which the p-value of `test` is at most 0.05."""

    def measure(case: str, rng: np.random.Generator) -> dict[str, float]:
        return {"pvalue": test(*cases[case](rng))}

    pvalues = run_sweep(measure, repeats=runs, seed=seed, case=cases).groupby("case", sort=False)
    rates = pvalues["pvalue"].agg(
        runs="size",
        rate=lambda p: (p <= SIGNIFICANCE_LEVEL).mean(),
        first_pvalues=lambda p: p.iloc[:CHECKED_RUNS].mean(),
    )
    return rates.reset_index()


def measure_type_one_errors(runs: int = 400, seed: int = 0) -> pd.DataFrame:
    """The rejection rate on each case of each kind of true null hypothesis."""
    parts = [
        measure_rejection_rates(test, cases, runs, seed).assign(kind=kind)
        for kind, (cases, test) in NULL_SETS.items()
    ]
    table = pd.concat(parts, ignore_index=True)
    return attach_provenance(table, parameters={"runs": runs, "seed": seed})


def measure_power(sets: Iterable[str] = POWER_SETS, seed: int = 0) -> pd.DataFrame:
    """The rejection rate on each case of each set of changes."""
    parts = [
        measure_rejection_rates(compute_pvalue, POWER_SETS[name], _POWER_RUNS[name], seed).assign(
            set=name
        )
        for name in sets
    ]
    return attach_provenance(pd.concat(parts, ignore_index=True), parameters={"seed": seed})


TABLES = {"two_sample_type_one_errors": measure_type_one_errors, "two_sample_power": measure_power}
