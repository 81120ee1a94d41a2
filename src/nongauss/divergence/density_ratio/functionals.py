"""Divergences and their confidence intervals, as averages of a fitted log ratio."""

import numpy as np
from scipy.special import log_expit, stdtrit

from nongauss.divergence.density_ratio.design import Design
from nongauss.divergence.density_ratio.features import Features
from nongauss.divergence.density_ratio.parameters import (
    BIAS_ALLOWANCE,
    MIN_CORRECTED_LOG_RATIO,
    MIN_RELATIVE_ALLOWANCE,
    OPTIMISM_FRACTION,
    SUPPORT_EVIDENCE,
    TAIL_ROWS,
)

type Estimate = tuple[float, tuple[float, float]]


def estimate_kl(
    held_out: np.ndarray,
    in_sample: np.ndarray,
    design: Design,
    *,
    misspecification_probability: float,
    weight_count: int,
    unbounded: bool,
) -> Estimate:
    """Return KL(P ‖ Q) and its 95% interval, from both log ratios at the rows of `design`."""
    labels = design.labels
    n, m = labels.sum(), (~labels).sum()
    # Rows far likelier under Q hardly affect KL(P ‖ Q), and no label shows more than log N.
    bounded = np.clip([held_out, in_sample], MIN_CORRECTED_LOG_RATIO, np.log(n + m))
    changes = np.where(labels, 1, -1) * (bounded[1] - bounded[0])
    correction = OPTIMISM_FRACTION * _sum_sample_means(changes, labels)
    stack_optimism = misspecification_probability * weight_count * (1 / n + 1 / m) / 2  # as in AIC
    estimate = float(held_out[labels].mean() + correction - stack_optimism)
    size = max(estimate, 0)
    variance = (max(held_out[labels].var(), min(2 * size, 1)) + size**2 / 2) * (1 / n + 1 / m)
    # Where y has hardly a row, the labels cannot tell a large log ratio from a larger one.
    threshold = max(np.sort(held_out[~labels])[-min(TAIL_ROWS, m)], 0)
    unchecked = (0.5 + misspecification_probability) * np.mean(
        held_out[labels] * (held_out[labels] > threshold)
    )
    low, high = _compute_interval(estimate, variance, correction, unchecked, held_out, design)
    if unbounded:  # m rows of y cannot show that p/q exceeds about m
        low, high = min(low, np.minimum(held_out[labels], np.log(m)).mean()), np.inf
    return estimate, (float(max(low, 0)), high)


def estimate_js(held_out: np.ndarray, in_sample: np.ndarray, design: Design) -> Estimate:
    """Return the Jensen-Shannon divergence and its 95% interval, as in `estimate_kl`."""
    labels = design.labels
    terms, fitted = (
        (np.log(2) + log_expit(np.where(labels, f, -f))) / 2 for f in (held_out, in_sample)
    )
    correction = OPTIMISM_FRACTION * _sum_sample_means(fitted - terms, labels)
    estimate = min(float(_sum_sample_means(terms, labels) + correction), float(np.log(2)))
    variance = sum(terms[side].var() / side.sum() for side in (labels, ~labels))
    low, high = _compute_interval(estimate, variance, correction, 0, terms, design)
    return estimate, (max(low, 0.0), min(high, float(np.log(2))))


def _sum_sample_means(terms: np.ndarray, labels: np.ndarray) -> float:
    return float(terms[labels].mean() + terms[~labels].mean())


def _compute_design_effect(terms: np.ndarray, design: Design) -> float:
    """Return the factor, at least 1, by which dependent rows raise the variance of mean `terms`."""
    influence = np.zeros(len(terms))
    for sign, side in ((1, design.labels), (-1, ~design.labels)):
        influence[side] = sign * (terms[side] - terms[side].mean()) / side.sum()
    totals = np.bincount(design.units, influence)
    return max(float(totals @ totals / (influence @ influence + 1e-300)), 1.0)


def _compute_interval(
    estimate: float,
    variance: float,
    correction: float,
    unchecked: float,
    terms: np.ndarray,
    design: Design,
) -> tuple[float, float]:
    """Widen the sampling margin for the stack's overfitting below, and for underfitting above."""
    effect = _compute_design_effect(terms, design)
    margin = stdtrit(max(min(design.unit_counts) - 1, 1), 0.975) * np.sqrt(effect * variance)
    parameter_cost = effect * np.sum(1 / np.bincount(design.labels)) / 2
    overfit = abs(correction) + TAIL_ROWS * parameter_cost
    undetected = BIAS_ALLOWANCE * len(design.columns) * parameter_cost
    underfit = overfit + abs(correction) + unchecked + undetected
    low, high = estimate - np.hypot(margin, overfit), max(estimate, 0) + np.hypot(margin, underfit)
    return float(low), float(max(high, (1 + MIN_RELATIVE_ALLOWANCE) * estimate))


def is_unbounded(
    features: Features, log_ratios: np.ndarray, design: Design, *, is_gaussian: bool
) -> bool:
    """Whether x may lie outside the support of y, so that KL(P ‖ Q) has no upper bound.

    Where y merely thins out, x has about as many rows among y's outermost as beyond them. A level
    that y lacks by chance is about as frequent in x as the levels that y holds once (Good-Turing).
    If most of the estimate comes from rows beyond all of y, it rests on the tails of a model, which
    are trusted only if the samples are plainly Gaussian.
    """
    labels = design.labels
    if min(design.unit_counts) < 2 or min(labels.sum(), (~labels).sum()) <= max(
        len(design.columns), TAIL_ROWS
    ):
        return True
    odds = labels.sum() / (~labels).sum()
    effect = _compute_design_effect(log_ratios, design)  # this many dependent rows count as one
    by_chance = SUPPORT_EVIDENCE * max(odds, 1) * effect
    tail_count = min(int(TAIL_ROWS * effect), ((~labels).sum() + TAIL_ROWS) // 2)
    for codes in features.codes.T:
        in_x, in_y = (np.bincount(codes[s], minlength=codes.max() + 1) for s in (labels, ~labels))
        if in_x[in_y == 0].sum() > 3 * odds * np.sum(in_y == 1) + by_chance:
            return True
    outliers = log_ratios[labels & (log_ratios > log_ratios[~labels].max() + 1e-9)]
    dominant = outliers.sum() > 2 / 3 * log_ratios[labels].sum() > 0
    if dominant and len(outliers) > by_chance and not is_gaussian:
        return True
    numbers = np.nan_to_num(features.numbers)
    for column in (log_ratios, np.vecdot(numbers, numbers), *numbers.T, *-numbers.T):
        x, tail = column[labels], np.partition(column[~labels], -tail_count)[-tail_count:]
        beyond = np.count_nonzero(x > tail.max() + 1e-9)
        if beyond > 3 * (np.count_nonzero(x >= tail.min() - 1e-9) - beyond) + by_chance:
            return True
    return False
