"""Frequency tables: each categorical column, given at most one other."""

from collections.abc import Callable

import numpy as np
from scipy.special import xlogy

from nongauss.divergence.density_ratio.features import Features
from nongauss.divergence.density_ratio.learners.base import Model, compute_posterior
from nongauss.divergence.density_ratio.parameters import (
    FOLD_COUNT,
    MAX_NONLINEAR_COLUMNS,
    SCREENING_ROWS,
)

# Whether the target is the pooled table, the concentration and the discount. The first setting
# makes both samples equal.
_SETTINGS = np.array(
    [
        (1, 1e9, 0),
        (0, 1e9, 0),
        (0, 1, 0.9),
        (0, 1, 0.99),
        *((pooled, 4.0**k, 0) for pooled in (0, 1) for k in range(-1, 7)),
    ]
)


def fit_frequency_tables(features: Features, labels: np.ndarray) -> Model | None:
    """Model every level of every categorical column, with smoothed counts.

    References
    ----------
    Chow and Liu (1968), Approximating discrete probability distributions with dependence trees.
    """
    if not features.codes.size:
        return None
    parents = _choose_parents(features.codes[:SCREENING_ROWS], labels[:SCREENING_ROWS])

    def pair_columns(codes: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(codes[:, j], codes[:, parent] * (parent != j)) for j, parent in enumerate(parents)]

    pairs = pair_columns(features.codes)
    tables, settings = [_fit_table(*pair, features.folds, labels) for pair in pairs], []
    for side in (0, 1):
        rows, candidates = np.flatnonzero(labels == side)[:SCREENING_ROWS], _SETTINGS.T[..., None]
        log_likelihoods = [
            table(side, child[rows], parent[rows], features.folds[rows], candidates).sum(axis=1)
            for table, (child, parent) in zip(tables, pairs, strict=True)
        ]
        settings.append(_SETTINGS[compute_posterior(np.array(log_likelihoods)).argmax(axis=1)])

    def predict_fold(fold: int, rows: Features) -> np.ndarray:
        columns = zip(tables, pair_columns(rows.codes), *settings, strict=True)
        log_ratios = np.zeros(len(rows.folds))
        for table, pair, q, p in columns:
            if np.any((q, p) != _SETTINGS[0]):
                log_ratios += table(1, *pair, fold, p) - table(0, *pair, fold, q)
        return log_ratios

    return Model(predict_fold)


def _choose_parents(codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Grow a maximum spanning forest of mutual information less AIC. A root is its own parent."""
    codes = codes.T % MAX_NONLINEAR_COLUMNS  # merged levels still show a dependence
    size, parents, best_gains = codes.max() + 1, np.arange(len(codes)), np.zeros(len(codes))
    remaining, totals = np.arange(len(codes)), np.bincount(labels)[:, None]
    while len(remaining) > 1:
        column = remaining[best_gains[remaining].argmax()]
        remaining = remaining[remaining != column]
        others = remaining[: 2 * MAX_NONLINEAR_COLUMNS]
        cells = ((2 * np.c_[: len(others)] + labels) * size + codes[column]) * size + codes[others]
        flat_counts = np.bincount(cells.ravel(), minlength=2 * size**2 * len(others))
        counts = flat_counts.reshape(-1, 2, size, size)
        margins = np.array([counts.sum(axis=2), counts.sum(axis=3)])
        gains = xlogy(counts, counts).sum(axis=(1, 2, 3)) - np.log(len(labels))
        gains -= xlogy(margins, margins / np.sqrt(totals)).sum(axis=(0, 2, 3))
        gains -= (np.count_nonzero(margins, axis=3) - 1).prod(axis=0).sum(axis=1)
        parents[others[gains > best_gains[others]]] = column
        best_gains[others] = np.maximum(best_gains[others], gains)
    return parents


def _fit_table(
    child: np.ndarray, parent: np.ndarray, folds: np.ndarray, labels: np.ndarray
) -> Callable[..., np.ndarray]:
    """Return the log probability of `child` given `parent`, as a function of sample and fold.

    Each sample's counts get Pitman-Yor smoothing towards the pooled table or towards the sample's
    own marginal. The held-out likelihood chooses the target, the concentration and the discount.
    """
    size = np.int64(child.max()) + 1
    cells, cell_codes = np.unique(parent * size + child, return_inverse=True)
    joints, givens, marginals = (
        _count_training_rows(c, folds, labels) for c in (cell_codes, parent, child)
    )
    marginals = (marginals + 0.5) / np.sum(marginals + 0.5, axis=2, keepdims=True)
    distinct = np.zeros(givens.shape)
    np.add.at(distinct.T, cells // size, joints.T > 0)

    def compute_log_probabilities(
        side: int,
        child: np.ndarray,
        parent: np.ndarray,
        folds: np.ndarray | int,
        setting: np.ndarray,
    ) -> np.ndarray:
        to_pooled, concentration, discount = setting
        index = cells[:-1].searchsorted(keys := parent * size + child)
        joint = joints[:, folds, index] * (cells[index] == keys)
        given, marginal = givens[:, folds, parent], marginals[:, folds, child]
        pooled = (joint.sum(0) + size**0.5 * marginal.mean(0)) / (given.sum(0) + size**0.5)
        mass = concentration + discount * distinct[side, folds, parent]
        smoothing = mass * np.where(to_pooled, pooled, marginal[side])
        return np.log(
            (np.maximum(joint[side] - discount, 0) + smoothing) / (given[side] + concentration)
        )

    return compute_log_probabilities


def _count_training_rows(codes: np.ndarray, folds: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the rows of each level outside each fold, of shape (2 samples, folds, levels)."""
    size = int(codes.max()) + 1
    cells = (labels * FOLD_COUNT + folds) * size + codes
    counts = np.bincount(cells, minlength=2 * FOLD_COUNT * size).reshape(2, FOLD_COUNT, size)
    return counts.sum(axis=1, keepdims=True) - counts
