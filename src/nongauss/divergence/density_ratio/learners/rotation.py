"""The copula model, on the independent sources that both samples share."""

from dataclasses import replace

import numpy as np

from nongauss._numerics.whitening import compute_whitening_matrix
from nongauss.divergence.density_ratio.features import Features
from nongauss.divergence.density_ratio.learners.base import Model, is_low_dimensional
from nongauss.divergence.density_ratio.learners.copula import fit_copula
from nongauss.divergence.density_ratio.parameters import (
    MAX_ITERATIONS,
    PARAMETER_COST,
    SCREENING_ROWS,
)


def fit_rotated_copula(features: Features, labels: np.ndarray) -> Model | None:
    """Unmix the numeric columns with one matrix, and fit the copula model to the sources."""
    if features.numbers.shape[1] < 2 or not is_low_dimensional(features.numbers):
        return None
    matrix = _fit_unmixing(features.numbers[:SCREENING_ROWS], labels[:SCREENING_ROWS])

    def unmix_rows(rows: Features) -> Features:
        return replace(rows, numbers=np.nan_to_num(rows.numbers) @ matrix)

    model = fit_copula(unmix_rows(features), labels)
    log_jacobian = len(labels) * np.linalg.slogdet(matrix)[1] - PARAMETER_COST * matrix.size
    return model and Model(
        lambda fold, rows: model.predict_fold(fold, unmix_rows(rows)),
        model.log_likelihood + log_jacobian,
    )


def _fit_unmixing(numbers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Whiten, and rotate to independent sources by Newton steps with fitted score functions.

    References
    ----------
    Pham and Garat (1997), Blind separation of mixture of independent sources through a
    quasi-maximum likelihood approach.
    """
    row_count, d = numbers.shape
    parts = [(z - z.mean(axis=0)).T for z in (numbers[labels], numbers[~labels])]
    matrix = compute_whitening_matrix(sum(z @ z.T for z in parts) / row_count, min_variance=1e-8)
    # A random start, since the given axes are a stationary point for any symmetric distribution.
    matrix = matrix @ np.linalg.qr(np.random.default_rng(0).standard_normal((d, d)))[0]
    for _ in range(MAX_ITERATIONS):
        gradient, information = np.zeros((2, d, d))
        for sources in (matrix.T @ part for part in parts):
            scores = _fit_score_functions(
                sources
            )  # the samples count equally, whatever their sizes
            gradient += scores @ sources.T / sources.shape[1] / 2
            information += np.outer(np.mean(scores**2, 1), np.mean(sources**2, 1)) / 2
        step = (gradient - gradient.T) / np.maximum(information + information.T - 2, 0.02)
        size = np.linalg.norm(step, axis=1).max()
        step /= 2 * max(1, 2 * size)  # at most half a radian, as a Cayley transform
        matrix = matrix @ np.linalg.solve(np.eye(d) - step, np.eye(d) + step)
        if size < 0.01:
            break
    return matrix


def _fit_score_functions(s: np.ndarray) -> np.ndarray:
    """Return −(log density)′ of each row of `s` (d, n), by score matching on five functions."""
    t = 1 / (1 + s * s)
    basis = np.stack([s, t, s * t, s * t * t, np.ones_like(s)], axis=1)
    t1, t2, t3 = t.mean(axis=1), np.mean(t * t, axis=1), np.mean(t * t * t, axis=1)
    slopes = np.c_[t1 * 0 + 1, -2 * basis[:, 3].mean(axis=1), 2 * t2 - t1, 4 * t3 - 3 * t2, t1 * 0]
    gram = basis @ basis.mT / s.shape[1] + 1e-5 * np.eye(5)
    return (np.linalg.solve(gram, slopes[..., None]).mT @ basis)[:, 0]
