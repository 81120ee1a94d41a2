"""The default KL estimator and its interval on problems with a known answer.

The peers are measured on the same samples by `benchmarks.kl_accuracy`, into tables of their own.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

import nongauss as ng
from nongauss.problems.applied_families import APPLIED_FAMILIES
from nongauss.problems.families import FAMILIES, PUBLISHED
from nongauss.problems.held_out_families import HELD_OUT_FAMILIES
from nongauss.problems.selection.development import DEVELOPMENT_TABLES
from nongauss.problems.selection.held_out import HELD_OUT_TABLES
from nongauss.problems.selection.problem import SelectionProblem
from nongauss.problems.simulated import SimulatedProblem
from nongauss.problems.table_families import TABLE_FAMILIES
from nongauss.study.stored import attach_provenance, load_table
from nongauss.study.sweeps import Row, run_sweep

type Problem = SimulatedProblem | SelectionProblem


@dataclass(frozen=True)
class ProblemSet:
    """Problems by name. The peers see the first `peer_repeats` of each one's `repeats` samples.

    `peer_names` restricts the peers to those named.
    """

    problems: Mapping[str, Problem]
    repeats: int
    peer_repeats: int
    peer_names: tuple[str, ...] = ()


DEVELOPMENT_FAMILIES = {
    f"{name}, d = {d}": SimulatedProblem(partial(family, d))
    for name, family in FAMILIES.items()
    for d in (2, 10)
}
_PUBLISHED_PROBLEMS = {
    name: SimulatedProblem(partial(PUBLISHED.__getitem__, name)) for name in PUBLISHED
}
_GROWTH_PROBLEMS = {
    f"{name}, n = {n}": SimulatedProblem(partial(FAMILIES[name], 4), n, n)
    for name in ("gamma shape", "Student t shift", "mixed uniforms", "twist", "Clayton copulas")
    for n in (100, 1000, 10_000, 100_000)
}

# Coverage per problem needs more samples than the RMSE does, and the peers cost the most.
PROBLEM_SETS = {
    "held_out_tables": ProblemSet(HELD_OUT_TABLES, repeats=20, peer_repeats=5),
    "held_out_families": ProblemSet(HELD_OUT_FAMILIES, repeats=20, peer_repeats=5),
    "development_tables": ProblemSet(DEVELOPMENT_TABLES, repeats=2, peer_repeats=2),
    "development_families": ProblemSet(DEVELOPMENT_FAMILIES, repeats=2, peer_repeats=2),
    "table_families": ProblemSet(TABLE_FAMILIES | APPLIED_FAMILIES, repeats=5, peer_repeats=5),
    "published": ProblemSet(_PUBLISHED_PROBLEMS, 10, 10, peer_names=("1-NN", "adaptive k")),
    "growth": ProblemSet(_GROWTH_PROBLEMS, 3, 3, peer_names=("1-NN",)),
}


def sweep_problems(
    problems: Mapping[str, Problem],
    repeats: int,
    measure: Callable[[Problem, pd.DataFrame, pd.DataFrame], Row],
) -> pd.DataFrame:
    """Return `measure(problem, x, y)` on each sample, beside its `problem` name and `repeat`."""

    def measure_sample(rng: np.random.Generator, problem: str) -> Row:
        return measure(problems[problem], *problems[problem].sample(rng))

    return run_sweep(measure_sample, repeats=repeats, problem=problems)


def measure_comparison(problem: Problem, x: pd.DataFrame, y: pd.DataFrame) -> Row:
    """Return the estimate (`nongauss`) and interval (`low`, `high`) of `compare`, and the `truth`.

    A real table adds its `efficiency_bound`. If it has causes, `causes_first` is 1 when they are
    the first rows of the result's `columns`, and 0 when not.
    """
    result = ng.compare(x, y)
    low, high = result.interval
    row = {"n": len(x), "m": len(y), "d": x.shape[1], "truth": problem.truth}
    row |= {"nongauss": result.estimate, "low": low, "high": high}
    if isinstance(problem, SelectionProblem):
        row["efficiency_bound"] = problem.efficiency_bound
        if causes := set(problem.causes):
            row["causes_first"] = int(set(result.columns.index[: len(causes)]) == causes)
    return row


def measure_default(set_name: str) -> pd.DataFrame:
    """Return `measure_comparison` of every sample of one of `PROBLEM_SETS`."""
    problem_set = PROBLEM_SETS[set_name]
    runs = sweep_problems(problem_set.problems, problem_set.repeats, measure_comparison)
    return attach_provenance(runs, parameters={"repeats": problem_set.repeats})


def load_default_runs(set_name: str, recompute: bool) -> pd.DataFrame:
    """Return the stored result of `measure_default`, or measure it again."""
    return measure_default(set_name) if recompute else load_table(f"kl_default_{set_name}")


TABLES = {f"kl_default_{name}": partial(measure_default, name) for name in PROBLEM_SETS}
