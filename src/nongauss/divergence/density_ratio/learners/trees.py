"""Gradient-boosted trees, for thresholds, categories, missing values and interactions."""

import numpy as np

from nongauss._kernels.density.trees import grow_tree, predict_trees
from nongauss.divergence.density_ratio.features import Features
from nongauss.divergence.density_ratio.learners.base import (
    FOLDS,
    Model,
    compute_log_loss,
    compute_prior_log_odds,
    train_with_early_stopping,
)
from nongauss.divergence.density_ratio.parameters import (
    BIN_COUNT,
    FOLD_COUNT,
    MAX_STEPS,
    TREE_CANDIDATE_FACTOR,
    TREE_DEPTH,
    TREE_PENALTY,
    TREE_RATE,
    TREES_PER_STEP,
)

_LEAF_COUNT = 2**TREE_DEPTH


def fit_trees(features: Features, labels: np.ndarray) -> Model:
    """Boost trees whose steps are shrunk by the significance of each split.

    A node without a significant split takes a random one, half of the time one that was significant
    in an earlier tree. That exposes interactions whose columns have no effect alone.

    References
    ----------
    Friedman (2001), Greedy function approximation: a gradient boosting machine.
    """
    bins = _bin_rows(features)
    width, row_count = bins.shape
    bin_counts = bins.max(axis=1) + np.int64(1)
    bin_counts[features.positions.shape[1] :] *= -1
    log_odds = np.full((FOLD_COUNT, row_count), compute_prior_log_odds(labels))
    signs = [np.int8(2 * labels - 1) * (features.folds != fold) for fold in FOLDS]
    generators = [np.random.default_rng(fold) for fold in FOLDS]
    shape = FOLD_COUNT, MAX_STEPS * TREES_PER_STEP, _LEAF_COUNT
    columns, masks = np.zeros(shape, np.uint32), np.zeros((*shape, BIN_COUNT), np.uint8)
    values, penalty = np.zeros((*shape[:2], 2 * _LEAF_COUNT)), TREE_PENALTY + 2 * np.log(width)
    candidate_count = min(int(TREE_CANDIDATE_FACTOR * np.sqrt(width)), width)

    def grow_trees(fold: int, step: int) -> tuple[float, int]:
        rng, new = generators[fold], slice(step * TREES_PER_STEP, (step + 1) * TREES_PER_STEP)
        size = TREES_PER_STEP, _LEAF_COUNT
        columns[fold, new] = rng.integers(width, size=size)
        # The median bin of three random rows, so that a random split is seldom lopsided.
        pivots = np.median(bins[columns[fold, new], rng.integers(row_count, size=(3, *size))], 0)
        pivots = np.minimum(pivots, np.abs(bin_counts[columns[fold, new]]) - 2)
        masks[fold, new] = np.arange(BIN_COUNT) > pivots[..., None]
        trees, nodes = np.nonzero(
            values[fold, : new.start, 2::2] != values[fold, : new.start, 3::2]
        )
        if len(trees):
            reused = rng.random(size) < 0.5
            picks = rng.integers(len(trees), size=reused.sum())
            for splits in (columns[fold], masks[fold]):
                splits[new][reused] = splits[trees[picks], nodes[picks] + 1]
        workspace = (
            np.empty(row_count, complex),
            np.empty(row_count, np.uint8),
            np.empty(row_count + 1, np.uint32),
            np.empty(2 * _LEAF_COUNT),
            np.empty(2 * _LEAF_COUNT, complex),
            np.empty((candidate_count, _LEAF_COUNT, np.abs(bin_counts).max()), complex),
        )
        state = signs[fold], log_odds[fold], TREE_RATE, penalty
        for tree in zip(columns[fold, new], masks[fold, new], values[fold, new], strict=True):
            candidates = rng.permutation(width)[:candidate_count]
            grow_tree(bins, bin_counts, candidates, *state, tree, workspace)
        held_out = signs[fold] == 0
        return compute_log_loss(log_odds[fold, held_out], labels[held_out]), new.stop

    count = train_with_early_stopping(grow_trees)[0]

    def predict_fold(fold: int, rows: Features) -> np.ndarray:
        log_ratios = np.zeros(len(rows.folds))
        forest = columns[fold, :count], masks[fold, :count], values[fold, :count]
        predict_trees(_bin_rows(rows), *forest, log_ratios)
        return log_ratios

    return Model(predict_fold)


def _bin_rows(rows: Features) -> np.ndarray:
    """Return bin indices of shape (columns, rows). A missing number joins the lowest bin."""
    positions = np.fmax(rows.positions, 0).astype(np.uint8) >> 1
    levels = np.minimum(rows.codes, BIN_COUNT - 1).astype(np.uint8)
    return np.ascontiguousarray(np.r_[positions.T, levels.T])
