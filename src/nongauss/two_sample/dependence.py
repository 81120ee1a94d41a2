"""Whether the dependence between columns (the copula) changed, whatever each column did alone."""

import numpy as np

from nongauss.tabular.table import EncodedTable
from nongauss.two_sample.families import FamilyType
from nongauss.two_sample.hypothesis_test import SIGNIFICANCE_LEVEL, TwoSampleTest
from nongauss.two_sample.joint_features import compute_joint_families
from nongauss.two_sample.level_scores import MISSING_LEVEL
from nongauss.two_sample.levels import Levels, compute_levels
from nongauss.two_sample.permutation import combine_evidence, run_permutations

_POSSIBLY_CHANGED_PVALUE = 0.5  # lenient, since a missed change would pass for dependence
_MAX_RANKING_PARTS = 16  # the largest ratio of sample sizes that the test makes use of
_MARGINAL_FAMILIES = FamilyType.AXIS, FamilyType.TOTAL


def run_dependence_test(
    table: EncodedTable, test: TwoSampleTest, rng: np.random.Generator
) -> tuple[float, tuple[int, ...]]:
    """Return a p-value, never below `test.pvalue`, and the indices of the most changed pair.

    The joint features are tested again, on ranks within each sample. The pair is empty if the
    features of pairs show no change. If the samples do not differ at all, the p-value is 1.
    """
    if test.pvalue > SIGNIFICANCE_LEVEL:
        return 1.0, ()
    design, weights = test.units.design, test.sample.weights
    families = compute_joint_families(_remove_marginals(table, test), weights, design, rng)
    families = [family for family in families if family.type not in _MARGINAL_FAMILIES]
    pvalue, evidence = run_permutations(families, design, rng)
    pvalue = max(pvalue, test.pvalue)
    of_pairs = [part for part in evidence if part.family.columns.shape[1] == 2]
    if max(pvalue, combine_evidence(of_pairs)) > SIGNIFICANCE_LEVEL:
        return pvalue, ()
    strongest = max(of_pairs, key=lambda part: part.members.max())
    return pvalue, tuple(strongest.family.columns[strongest.members.argmax()].tolist())


def _remove_marginals(table: EncodedTable, test: TwoSampleTest) -> dict[int, Levels]:
    """Levels of the sampled rows whose distributions are the same in x and in y, by column."""
    rows, n = test.sample.rows.ravel(), table.row_counts[0]
    pooled = {j: test.columns[j].select_rows(rows) for j in test.joint_columns}
    may_have_changed = test.column_pvalues <= _POSSIBLY_CHANGED_PVALUE
    if not may_have_changed.any():
        return pooled
    is_used = test.sample.weights.ravel() > 0
    samples = [np.flatnonzero(is_used & mask) for mask in (rows < n, rows >= n)]
    smaller_size = min(map(len, samples))
    # A rank correlation's bias depends on the sample size, so rank in parts of equal size.
    parts = [
        sample[offset::count]
        for sample in samples
        for count in [min(round(len(sample) / smaller_size), _MAX_RANKING_PARTS)]
        for offset in range(count)
    ]
    columns = {}
    for j, column in pooled.items():
        if not column.is_categorical:
            values, codes = table.values[rows, j], np.full(len(rows), MISSING_LEVEL, np.uint8)
            for part in parts:
                codes[part] = compute_levels(values[part], is_categorical=False).codes
            # Ties weaken a rank correlation. They are harmless while that bias is below the noise.
            if max(_compute_tie_loss(codes[sample]) for sample in samples) ** 2 < 1 / (
                16 * smaller_size
            ):
                columns[j] = Levels(codes, is_categorical=False)
                continue
        if not may_have_changed[j]:  # a discrete column's copula is not separable from its marginal
            columns[j] = column
    return columns


def _compute_tie_loss(codes: np.ndarray) -> float:
    """The fraction of the variance of ranks that ties and missing values remove."""
    fractions = np.bincount(codes, minlength=MISSING_LEVEL + 1) / len(codes)
    return float(np.sum(fractions[:MISSING_LEVEL] ** 3) + fractions[MISSING_LEVEL])
