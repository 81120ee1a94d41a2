"""The rows and columns that are fitted, in a canonical order, and each row's fold."""

from dataclasses import dataclass

import numpy as np

from nongauss.divergence.density_ratio.parameters import (
    COLLINEARITY_TOLERANCE,
    COPY_COLLISION_RATIO,
    FOLD_COUNT,
    MAX_COPIES,
    MAX_VALUES,
    SCREENING_ROWS,
)
from nongauss.divergence.duplicates import hash_rows
from nongauss.tabular.table import EncodedTable


@dataclass(frozen=True, eq=False)
class Design:
    """Indices into an encoded table. All but `columns` have one entry per fitted row."""

    rows: np.ndarray
    columns: np.ndarray
    labels: np.ndarray  # True for the rows of x
    units: np.ndarray  # rows with one code are dependent, and share a fold
    folds: np.ndarray
    unit_counts: tuple[int, int]  # of x and of y
    is_informative: bool  # False if the samples hold the same rows, or one has a single row


def make_design(table: EncodedTable, groups: np.ndarray | None) -> Design:
    """Choose and shuffle rows and columns, whatever their given order and units.

    `groups` is None or has an integer code for each row of `table`.
    """
    rng, (n, _) = np.random.default_rng(0), table.row_counts
    rows = np.concatenate(
        [
            start + _subsample_rows(sample, get_row_limit(len(table.columns)))
            for start, sample in zip((0, n), table.samples, strict=True)
        ]
    )
    values = table.values[rows]
    columns = _select_columns(values, table.is_categorical)
    ranks = [np.unique(values[:, column], return_inverse=True)[1] for column in columns]
    keys = hash_rows(np.reshape(ranks, (len(columns), len(rows))).T)
    order = np.lexsort((keys, rows < n))
    levels, codes = np.unique(keys, return_inverse=True)
    counts = [np.bincount(codes[side], minlength=len(levels)) for side in (rows < n, rows >= n)]
    units = _group_copies(keys[order], counts) if groups is None else groups[rows[order]]
    # Alternate between the samples, so that any prefix of the rows holds enough of both.
    indices = [rng.permutation(count) for count in np.bincount(rows < n)]
    shuffle = np.argsort(np.concatenate(indices), kind="stable")
    rows, units = rows[order][shuffle], units[shuffle]
    # Units are numbered as they first appear, sample by sample, and take the folds in rotation.
    _, first, inverse = np.unique(units, return_index=True, return_inverse=True)
    units = np.argsort(np.lexsort((first, rows[first] < n)))[inverse]
    unit_counts = len(np.unique(units[rows < n])), len(np.unique(units[rows >= n]))
    folds = (units if min(unit_counts) > 1 else np.arange(len(rows))) % FOLD_COUNT
    identical = np.array_equal(counts[0] * counts[1].sum(), counts[1] * counts[0].sum())
    is_informative = min(table.row_counts) > 1 and not identical
    return Design(rows, columns, rows < n, units, folds, unit_counts, is_informative)


def get_row_limit(column_count: int) -> int:
    """Return the most rows of each sample that are fitted."""
    return max(MAX_VALUES // max(column_count, 4), SCREENING_ROWS // 2)


def _subsample_rows(sample: np.ndarray, limit: int) -> np.ndarray:
    if len(sample) <= limit:
        return np.arange(len(sample))
    picks = np.random.default_rng(0).choice(len(sample), limit, replace=False)
    return np.sort(np.argsort(hash_rows(sample), stable=True)[picks])


def _select_columns(values: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """Drop constant columns and exact linear functions of others, and sort the rest by shape."""
    missing = np.isnan(values)
    scaled = np.where(missing, 0, values)
    scaled /= np.maximum(np.abs(scaled).max(axis=0), np.finfo(float).tiny)
    scaled -= scaled.sum(axis=0) / np.maximum(len(values) - missing.sum(axis=0), 1)
    scaled[missing] = 0
    spread = np.abs(scaled).mean(axis=0)
    varies = (spread > 1e-15) | (missing.any(axis=0) & ~missing.all(axis=0))
    scaled /= spread + 1e-300
    roots = np.sqrt(np.abs(scaled))
    # The order ignores the labels, which would otherwise leak into the blocks of columns.
    overlap = roots[:, varies].sum(axis=1) @ roots / len(roots)
    order = np.lexsort(np.round([overlap, roots.mean(axis=0)], 9))
    numeric = order[(varies & ~categorical & ~missing.any(axis=0))[order]]
    if 1 < len(numeric) < len(values) / 2:
        sample = np.c_[np.ones(len(values)), scaled[:, numeric]]
        sample /= np.linalg.norm(sample, axis=1, keepdims=True)  # so that no outlier dominates
        gram = sample.T @ sample
        gram /= np.sqrt(np.outer(gram.diagonal(), gram.diagonal()))
        gram += COLLINEARITY_TOLERANCE / 100 * np.eye(len(gram))
        # A total is better determined than its parts, so it comes last and is the one dropped.
        inflation = np.linalg.inv(gram + 1e-8 * np.eye(len(gram))).diagonal()[1:]
        pivots = np.argsort((inflation * 1e-8).round(3), kind="stable")
        root = np.linalg.cholesky(gram[np.ix_(np.r_[0, pivots + 1], np.r_[0, pivots + 1])])
        varies[numeric[pivots]] = root.diagonal()[1:] ** 2 > COLLINEARITY_TOLERANCE
    return order[varies[order]]


def _group_copies(keys: np.ndarray, counts: list[np.ndarray]) -> np.ndarray:
    """Return a unit code for each row, from `keys` that are sorted within each sample.

    `counts` has each sample's frequencies of the distinct rows.
    Rows that repeat within a sample and seldom across the two are copies, as in a resample. They
    share a unit, so that no learner is scored on a row that it has seen.
    """
    within = max(count @ (count - 1) / count.sum() ** 2 for count in counts)
    across = counts[0] @ counts[1] / counts[0].sum() / counts[1].sum()
    indices = np.arange(len(keys))
    if across >= COPY_COLLISION_RATIO * within:
        return indices
    starts = np.maximum.accumulate(indices * np.r_[True, keys[1:] != keys[:-1]])
    return np.where(np.bincount(starts)[starts] <= MAX_COPIES, starts, indices)
