"""Gaussian mixtures that adapt one pooled mixture to each sample.

A row is expanded to its sufficient statistics: the distinct products of (1, z), then indicators
of the levels of a few categories. Each component's log density is linear in them.
"""

import numpy as np

from nongauss._numerics.whitening import compute_whitening_matrix
from nongauss.divergence.density_ratio.features import Features
from nongauss.divergence.density_ratio.learners.base import FOLDS, Model, is_low_dimensional
from nongauss.divergence.density_ratio.learners.level_effects import choose_parents
from nongauss.divergence.density_ratio.parameters import (
    MAX_COMPONENTS,
    MAX_ITERATIONS,
    PARAMETER_COST,
    REFINEMENT_STEPS,
    SCREENING_ROWS,
)


def fit_mixtures(features: Features, labels: np.ndarray) -> Model | None:
    """Free the pooled mixture's weights, then means, then covariances; keep the best stage."""
    if not is_low_dimensional(numbers := features.numbers) or len(labels) > SCREENING_ROWS:
        return None  # with more rows, the fit from the screening stands
    center, d = numbers.mean(axis=0), numbers.shape[1]
    matrix = compute_whitening_matrix(np.cov(numbers.T).reshape(d, d), min_variance=1e-8)
    parents, last = choose_parents(numbers, features.codes, labels), MAX_COMPONENTS - 1
    owners, levels = np.nonzero(np.arange(last + 1) <= features.codes[:, parents].max(0)[:, None])

    def expand_rows(rows: Features) -> np.ndarray:
        z = np.c_[np.ones(len(rows.folds)), np.nan_to_num(rows.numbers - center) @ matrix].T.copy()
        indicators = np.minimum(rows.codes.T[parents], last)[owners] == levels[:, None]
        return np.concatenate([*(z[i] * z[i:] for i in range(d + 1)), indicators])

    pooled, parameter_count = _fit_pooled_mixture(numbers, expand_rows(features))
    if pooled.shape[1] == 1:
        return None
    samples = features[~labels], features[labels]
    parts, training = list(map(expand_rows, samples)), [s.folds != np.c_[FOLDS] for s in samples]
    results, stages = [_run_e_step(pooled[0], part) for part in parts], []
    for freed in range(3):
        for _ in range(REFINEMENT_STEPS):
            weighted = zip(results, training, parts, strict=True)
            moments = np.array([r[0] * rows[:, None] @ part.T for r, rows, part in weighted])
            coefficients, _ = _run_m_step(moments, d, freed)
            results = [_run_e_step(*side) for side in zip(coefficients[0], parts, strict=True)]
        held_out = sum(r[1][~rows].sum() for r, rows in zip(results, training, strict=True))
        stages.append((held_out, coefficients))
    best = max(stages, key=lambda stage: stage[0])[1]

    def compute_log_densities(fold: int, rows: Features) -> np.ndarray:
        """Return log q and log p of the numbers given the categories, of shape (2, n)."""
        return np.subtract(*_run_e_step(best[:, :, fold], expand_rows(rows))[1])

    # Less the optimism of the pooled fit, which has seen every row.
    log_likelihood = len(numbers) * np.linalg.slogdet(matrix)[1] - parameter_count / 2
    for fold in FOLDS:
        rows = features.folds == fold
        log_likelihood += np.choose(labels[rows], compute_log_densities(fold, features[rows])).sum()
    return Model(lambda *where: np.diff(compute_log_densities(*where), axis=0)[0], log_likelihood)


def _fit_pooled_mixture(numbers: np.ndarray, expanded: np.ndarray) -> tuple[np.ndarray, float]:
    """Split each component on its principal axis and run EM, while the penalized fit improves."""
    responsibilities, best_score, d = np.ones((1, len(numbers))), -np.inf, numbers.shape[1]
    while len(responsibilities) <= MAX_COMPONENTS:
        previous = -np.inf
        for _ in range(MAX_ITERATIONS):
            coefficients, count = _run_m_step((responsibilities @ expanded.T)[None], d, 2)
            responsibilities, log_densities = _run_e_step(coefficients[0, 0], expanded)
            if previous + 1 + count / 50 > (previous := log_densities.sum()):
                break
        score = previous - _run_e_step(coefficients[1, 0], expanded)[1].sum()
        if (score := score - PARAMETER_COST * count) < best_score:
            break
        best, best_score, halves = (coefficients[:, 0], count), score, []
        for weights in responsibilities:
            z = numbers - weights @ numbers / (weights.sum() + 1e-9)
            upper = z @ np.linalg.eigh(z.T * weights @ z)[1][:, -1] > 0
            halves += [weights * upper, weights * ~upper]
        responsibilities = np.array(halves)
    return best


def _run_e_step(coefficients: np.ndarray, expanded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the responsibilities (..., components, n) and the log densities (..., n)."""
    logs = np.tensordot(coefficients, expanded, 1)
    logs -= (largest := logs.max(axis=-2, keepdims=True))
    # In float32, exp is three times as fast, and it changes a log density by about 1e-7.
    responsibilities = np.exp(logs.clip(-50, 0, out=logs), out=logs, dtype=np.float32)
    responsibilities /= (totals := responsibilities.sum(axis=-2, keepdims=True))
    return responsibilities, (largest + np.log(totals))[..., 0, :]


def _run_m_step(moments: np.ndarray, d: int, freed: int) -> tuple[np.ndarray, float]:
    """Map `moments` (samples, ..., components, statistics) to each log(weight × density).

    The samples' means differ if `freed` is at least 1, and their covariances if it is 2. Returns
    the coefficients of the joint density and of the categories' alone, and the parameter count.
    """
    i, j = np.nonzero(np.tri(d + 1).T)
    pooled, coefficients = moments.sum(axis=0, keepdims=True), np.zeros((2, *moments.shape))
    matrices = np.empty((*(moments if freed else pooled).shape[:-1], d + 1, d + 1))
    matrices[..., i, j] = matrices[..., j, i] = (moments if freed else pooled)[..., : len(i)]
    counts = matrices[..., :1, :1] + 1e-3
    means = matrices[..., 1:, :1] / counts
    scatters = matrices[..., 1:, 1:] - counts * means * means.mT
    if freed == 1:
        scatters, counts = scatters.sum(axis=0, keepdims=True), counts.sum(axis=0, keepdims=True)
    covariances, shrinkage = _shrink_to_common_shape(scatters / counts + 1e-6 * np.eye(d), counts)
    precisions = np.linalg.inv(covariances)
    affine = np.concatenate([-means, np.broadcast_to(np.eye(d), (*means.shape[:-1], d))], axis=-1)
    quadratic = (affine.mT @ precisions @ affine)[..., i, j]
    coefficients[0, ..., : len(i)] = -quadratic * np.where(i == j, 0.5, 1)
    coefficients[0, ..., 0] += np.linalg.slogdet(precisions)[1] / 2
    weights = np.maximum(moments[..., 0] - 0.5, 1e-6)  # a sparse prior: a component can vanish
    coefficients[..., 0] += np.log(weights / weights.sum(axis=-1, keepdims=True))
    fractions = 1e-3  # of each level: smoothed from all rows to a component, and then to a sample
    for sums in (pooled.sum(axis=-2, keepdims=True), pooled, moments):
        fractions = (sums[..., len(i) :] + 4 * fractions) / (sums[..., :1] + 4)
    coefficients[..., len(i) :] = np.log(fractions)
    return coefficients, np.sum(moments.shape[-1] - shrinkage * (len(i) - d - 2))


def _shrink_to_common_shape(
    covariances: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Shrink each component (..., k, d, d) towards a multiple of their mean, by James and Stein."""
    d, traces = covariances.shape[-1], np.linalg.trace(covariances)[..., None, None]
    shape = np.sum(counts * covariances / traces, axis=-3, keepdims=True)
    shape *= np.sum(counts * traces, axis=-3, keepdims=True) / counts.sum(-3, keepdims=True) ** 2
    ratios = np.linalg.inv(shape) @ covariances
    scales = np.linalg.trace(ratios)[..., None, None] / d
    deviations = np.sum(ratios * ratios.mT, axis=(-2, -1), keepdims=True) / scales**2 - d
    noise = (d * d + d - 2) / counts
    shrinkage = np.clip(noise / np.maximum(deviations, 1e-9), d / (counts + d), 1)
    target = shape * (counts * scales + 1) / (counts + 1)
    return covariances + shrinkage * (target - covariances), shrinkage
