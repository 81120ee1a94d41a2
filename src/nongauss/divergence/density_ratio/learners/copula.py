"""A density for each column of each sample, joined by a Gaussian copula."""

import numpy as np
from scipy.special import expit, logit, ndtri

from nongauss.divergence.density_ratio.features import (
    EDGE_LEVELS,
    EDGE_SCORES,
    Features,
    compute_positions,
    fit_edges,
)
from nongauss.divergence.density_ratio.learners.base import FOLDS, Model, compute_shrinkage
from nongauss.divergence.density_ratio.learners.gaussian import fit_gaussian_blocks
from nongauss.divergence.density_ratio.parameters import (
    BIN_COUNT,
    FOLD_COUNT,
    LIKELIHOOD_BIN_COUNT,
    MARGINAL_BASIS_SIZE,
    REFINEMENT_STEPS,
    SCREENING_ROWS,
    SUPPORT_EVIDENCE,
)

_MASSES = np.diff(EDGE_LEVELS)
# 1, z, z² and cosines of the quantile at the bins' centres, orthonormal over the pooled rows.
_BASIS = np.c_[
    np.vander((EDGE_SCORES[1:] + EDGE_SCORES[:-1]) / 2, 3, increasing=True),
    np.cos(np.pi * np.outer(EDGE_LEVELS[1:] - _MASSES / 2, range(1, MARGINAL_BASIS_SIZE - 2))),
]
_BASIS = np.linalg.qr(_BASIS * np.sqrt(_MASSES)[:, None])[0] / np.sqrt(_MASSES)[:, None]


def fit_copula(features: Features, labels: np.ndarray) -> Model | None:
    """Tilt each pooled marginal towards each sample, and fit Gaussians to the normal scores."""
    if not (numbers := features.numbers).size:
        return None
    edges, stride = fit_edges(numbers), BIN_COUNT + 1  # the last cell holds the missing values
    table_size, sides = len(edges) * stride, labels.astype(int)[:, None]

    def locate_cells(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        positions = compute_positions(numbers, edges)
        bins = np.fmin(positions, BIN_COUNT).astype(int)
        return bins + stride * np.arange(len(edges)), positions - bins

    cells, fractions = locate_cells(numbers)
    tables = (sides * FOLD_COUNT + features.folds[:, None]) * table_size
    held_out = np.bincount((tables + cells).ravel(), minlength=2 * FOLD_COUNT * table_size)
    held_out = held_out.reshape(2, FOLD_COUNT, -1, stride)[..., :-1].astype(float)
    log_odds = fit_marginal_log_odds(held_out.sum(axis=1, keepdims=True) - held_out)
    tilts = expit(np.array([-log_odds, log_odds]))
    tilts /= (tilts @ _MASSES)[..., None]
    ratios = np.pad(np.log(tilts[1] / tilts[0]), [(0, 0), (0, 0), (0, 1)])
    levels = np.pad(np.cumsum(tilts * _MASSES, axis=3), [(0, 0), (0, 0), (0, 0), (1, 0)])
    scores = ndtri(levels.clip(0.25 / len(labels), 1 - 0.25 / len(labels)))
    slopes = np.diff(scores, append=0)

    def compute_scores(
        sides: np.ndarray | int, fold: int, cells: np.ndarray, fractions: np.ndarray
    ) -> np.ndarray:
        indices = (sides * FOLD_COUNT + fold) * table_size + cells
        return scores.take(indices) + fractions * slopes.take(indices)

    coordinates = [compute_scores(sides, fold, cells, fractions) for fold in FOLDS]
    predict_gaussians, log_likelihood = fit_gaussian_blocks(coordinates, features, labels)
    log_likelihood += (
        sum(np.nansum(z[features.folds == k] ** 2) for k, z in enumerate(coordinates)) / 2
    )
    log_likelihood += np.sum(held_out * np.log(tilts))
    first = slice(SCREENING_ROWS)  # no likelihood of more rows is compared
    log_likelihood += _compute_pooled_likelihood(numbers[first], edges, cells[first] % stride)

    def predict_fold(fold: int, rows: Features) -> np.ndarray:
        cells, fractions = locate_cells(rows.numbers)
        z_q, z_p = (compute_scores(side, fold, cells, fractions) for side in (0, 1))
        copula = predict_gaussians(fold, (z_q, z_p), rows.codes) + np.nansum(z_p**2 - z_q**2, 1) / 2
        return ratios[fold].take(cells).sum(axis=1) + copula

    return Model(predict_fold, log_likelihood)


def fit_marginal_log_odds(counts: np.ndarray) -> np.ndarray:
    """Return the log odds of x in each bin, from `counts` of shape (2, folds, columns, bins).

    It is a logistic regression on a smooth basis. Each coefficient has an empirical Bayes penalty,
    whose prior the columns share. A tail that one sample clearly lacks gets a step as well.
    """
    totals, sizes = counts.sum(axis=0), counts.sum(axis=3, keepdims=True) + 0.5
    steps = np.zeros(totals.shape)
    for side, cumulative in enumerate(counts.cumsum(axis=3)):
        outside = (cumulative == 0) | (cumulative - counts[side] == cumulative[..., -1:])
        others = np.sum(counts[1 - side] * outside, axis=2, keepdims=True)
        odds = sizes[side] / sizes[1 - side]
        clear = others * np.log1p(odds) > SUPPORT_EVIDENCE
        steps += (1 - 2 * side) * outside * clear * np.log1p(others * odds / 2)
    in_y, in_x = counts * (steps == 0) + 1e-9
    fraction = (in_x.sum(2, keepdims=True) + 0.5) / (np.sum(in_x + in_y, 2, keepdims=True) + 1)
    offset = np.where(steps == 0, logit(fraction), steps + np.log(sizes[1] / sizes[0]))
    information = (in_x + in_y) * fraction * (1 - fraction) @ _BASIS**2 + 1e-3
    statistics = ((in_x - fraction * (in_x + in_y)) @ _BASIS) ** 2 / information
    penalties = information * (1 / compute_shrinkage(statistics.mT).mT - 1)
    penalties[..., 0] = 0
    penalties += 0.02  # keeps the coefficients finite where the samples are separable
    products, coefficients = np.einsum("bi,bj->bij", _BASIS, _BASIS), np.zeros(statistics.shape)
    for _ in range(REFINEMENT_STEPS + 1):
        probabilities = 1 / (1 + np.exp(-(offset + coefficients @ _BASIS.T).clip(-30, 30)))
        gradient = (counts[1] - totals * probabilities) @ _BASIS - penalties * coefficients
        hessian = np.tensordot(totals * probabilities * (1 - probabilities), products, 1)
        hessian += penalties[..., None] * np.eye(MARGINAL_BASIS_SIZE)
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        coefficients += step / np.maximum(np.linalg.norm(step, axis=2, keepdims=True) / 2, 1)
    return (offset + coefficients @ _BASIS.T).clip(-30, 30)


def _compute_pooled_likelihood(numbers: np.ndarray, edges: np.ndarray, bins: np.ndarray) -> float:
    """Sum each column's log likelihood less AIC, as a normal or a piecewise linear map of one."""
    step, observed = BIN_COUNT // LIKELIHOOD_BIN_COUNT, bins < BIN_COUNT
    columns, pieces = np.nonzero(observed)[1], bins[observed] // step
    slopes = (np.diff(EDGE_SCORES[::step]) / (np.diff(edges[:, ::step]) + 1e-12))[columns, pieces]
    z = EDGE_SCORES[pieces * step] + (numbers[observed] - edges[columns, pieces * step]) * slopes
    piecewise = np.bincount(columns, np.log(slopes) - z**2 / 2, len(edges)) - LIKELIHOOD_BIN_COUNT
    counts = observed.sum(axis=0) + 1e-9
    squares = np.nansum((numbers - np.nansum(numbers, axis=0) / counts) ** 2, axis=0)
    normal = -counts * (np.log(squares / counts + 1e-12) + 1) / 2 - 2
    return float(np.maximum(piecewise, normal).sum())
