"""Each column's share of the divergence, from Shapley values of the log ratio."""

from collections.abc import Callable

import numpy as np

from nongauss._kernels.threads import map_chunks
from nongauss.divergence.density_ratio.design import Design

_MAX_PAIRS, _MIN_PAIRS = 256, 16  # the shares then vary by a few per cent between seeds
_MAX_PATH_STEPS = 128  # a wider table swaps several columns in each step
_MAX_SEGMENTS = 4  # a step then leaves a correlation of 0.98 by under two standard deviations
_MAX_EVALUATED_VALUES = 4_000_000  # costs less than the fit


def compute_shapley_shares(
    predict: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray],
    values: np.ndarray,
    is_numeric: np.ndarray,
    design: Design,
    log_ratios: np.ndarray,
) -> np.ndarray:
    """Return non-negative shares of shape (d,) that sum to 1.

    A row of y is changed into a row of x one column at a time, in random order, and each step's
    change in `predict(values, folds, noise)` is credited to its column. The `is_numeric` columns
    move a fraction of the way in each segment of the path, which keeps it near correlated data.
    Steps that cancel, as those of two columns in a broken relation, are then decorrelated by the
    symmetric square root of their second moments, which credits both columns alike.
    """
    rng, d = np.random.default_rng(0), values.shape[1]
    step_count = min(d, _MAX_PATH_STEPS)
    segment_count = min(_MAX_PATH_STEPS // step_count, _MAX_SEGMENTS)
    length = segment_count * step_count + 1
    pair_count = int(np.clip(_MAX_EVALUATED_VALUES // (d * length), _MIN_PAIRS, _MAX_PAIRS))
    # Importance sampling: a rare segment with an extreme log ratio is drawn often.
    ends, weights = [], np.ones(pair_count)
    for side in (~design.labels, design.labels):
        sizes = np.abs(log_ratios[side] - np.median(log_ratios[side])) ** 2 + 1e-300
        probabilities = (1 + sizes / sizes.mean()) / (2 * len(sizes))
        picks = rng.choice(len(sizes), pair_count, p=probabilities)
        ends.append(np.flatnonzero(side)[picks])
        weights /= probabilities[picks] * len(sizes)
    steps = rng.permuted(np.tile(np.arange(d) * step_count // d, (pair_count, 1)), axis=1)
    # The time at which each column moves in each segment. Alternate segments reverse the order.
    segments = np.arange(segment_count)[:, None, None]
    times = segments * step_count + np.where(segments % 2, step_count - 1 - steps, steps)
    noise = rng.random((pair_count, d))

    def evaluate_paths(start: int, stop: int) -> np.ndarray:
        pairs = slice(start, stop)
        y, x = (values[rows[pairs], None] for rows in ends)
        fractions = np.mean(times[:, pairs, None] < np.arange(length)[:, None], axis=0)
        rows = np.where(fractions > noise[pairs, None], x, y)  # one jump, at a random segment
        between = is_numeric & ~np.isnan(x + y) & (x != y)
        np.copyto(rows, (1 - fractions) * y + fractions * x, where=between)
        repeated = (np.repeat(a, length, 0) for a in (design.folds[ends[1][pairs]], noise[pairs]))
        return np.diff(predict(rows.reshape(-1, d), *repeated).reshape(-1, length))

    changes = np.concatenate(map_chunks(evaluate_paths, pair_count, -(-pair_count // 2)))
    credits = np.take_along_axis(changes[None], times, 2).sum(axis=0) / np.bincount(steps[0])[steps]
    _, singular_values, axes = np.linalg.svd(
        credits * np.sqrt(weights)[:, None], full_matrices=False
    )
    shares = (axes.T @ (singular_values * axes.sum(axis=1))) ** 2 + 1e-300
    return shares / shares.sum()
