"""Two Gaussians whose means and covariances are shrunk towards each other."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import chdtri

from nongauss._kernels.density.marginalization import fill_missing
from nongauss.divergence.density_ratio.features import Features
from nongauss.divergence.density_ratio.learners.base import FOLDS, Model, compute_shrinkage
from nongauss.divergence.density_ratio.learners.level_effects import (
    choose_parents,
    fit_level_effects,
)
from nongauss.divergence.density_ratio.parameters import (
    FOLD_COUNT,
    MAX_BLOCK_COLUMNS,
    MAX_MISSING_PER_BLOCK,
    MIN_ROWS_PER_COLUMN,
    REFINEMENT_STEPS,
    SELECTION_COST,
)


def fit_gaussians(features: Features, labels: np.ndarray) -> Model | None:
    """Fit a Gaussian to the numeric columns of each sample, given the categorical ones."""
    if not features.numbers.size:
        return None
    predict, log_likelihood = fit_gaussian_blocks([features.numbers] * FOLD_COUNT, features, labels)
    return Model(lambda fold, rows: predict(fold, [rows.numbers] * 2, rows.codes), log_likelihood)


def fit_gaussian_blocks(
    coordinates: list[np.ndarray], features: Features, labels: np.ndarray
) -> tuple[Callable[[int, Iterable[np.ndarray], np.ndarray], np.ndarray], float]:
    """Fit independent blocks of columns to each fold's `coordinates`, of shape (n, d).

    Returns log p/q as a function of a fold, the coordinates under q and under p, and the codes.
    Also returns the held-out log likelihood, without the factors of 2π.
    """
    row_count, width = features.numbers.shape
    affordable = MAX_MISSING_PER_BLOCK / (np.isnan(features.numbers).mean() + 1e-9)
    size = max(int(min(MAX_BLOCK_COLUMNS, row_count / MIN_ROWS_PER_COLUMN, affordable)), 1)
    blocks = [slice(b[0], b[-1] + 1) for b in np.array_split(np.arange(width), -(-width // size))]
    pairs = [_GaussianPair([z[:, b] for z in coordinates], features, labels) for b in blocks]

    def compute_log_ratios(fold: int, z: Iterable[np.ndarray], codes: np.ndarray) -> np.ndarray:
        parts = zip(blocks, pairs, strict=True)
        return np.sum([pair.predict(fold, [c[:, b] for c in z], codes) for b, pair in parts], 0)

    return compute_log_ratios, sum(pair.log_likelihood for pair in pairs)


class _GaussianPair:
    """One block. The parameters' first axes are the sample (0 for y, 1 for x) and the fold."""

    def __init__(
        self, coordinates: list[np.ndarray], features: Features, labels: np.ndarray
    ) -> None:
        d, folds, codes = coordinates[0].shape[1], features.folds, features.codes
        complete = [_impute_missing(z, labels, folds != k) for k, z in enumerate(coordinates)]
        self.parents = choose_parents(complete[0], codes, labels) if codes.size else []
        self.effects: list[list[np.ndarray]] = [[] for _ in FOLDS]
        self.means = np.zeros((2, FOLD_COUNT, d))
        # Scatter matrices and row counts, of the training rows and then of the held-out rows.
        scatters, counts = np.zeros((2, 2, FOLD_COUNT, d, d)), np.zeros((2, 2, FOLD_COUNT))
        for fold, z in enumerate(complete):
            for column in codes.T[self.parents]:
                self.effects[fold].append(fit_level_effects(z, column, labels, folds != fold))
                z = z - self.effects[fold][-1][labels.astype(int), column]
            for side in (0, 1):
                parts = [z[(labels == side) & rows] for rows in (folds != fold, folds == fold)]
                self.means[side, fold] = parts[0].sum(axis=0) / max(len(parts[0]), 1)
                for index, part in enumerate(parts):
                    part -= self.means[side, fold]
                    scatters[index, side, fold], counts[index, side, fold] = (
                        part.T @ part,
                        len(part),
                    )
        self._shrink_parameters(scatters, counts)
        self.max_distance, self.log_likelihood = chdtri(d, 1 / len(labels)), 0.0
        for fold, z in enumerate(coordinates):
            for side in (0, 1):
                rows = (labels == side) & (folds == fold)
                distances, log_dets = self._evaluate_density(side, fold, z[rows], codes[rows])
                self.log_likelihood += np.sum(log_dets - distances) / 2

    def _shrink_parameters(self, scatters: np.ndarray, counts: np.ndarray) -> None:
        """Whiten by the tied covariance, then shrink each sample's covariance and mean there."""
        sizes, tied = np.maximum(counts[0], 1), scatters.sum(axis=1)
        scale = np.sqrt(tied[1].sum(axis=0).diagonal() / counts[1].sum() + 1e-12)
        axes, variances = _estimate_spectrum(tied / np.outer(scale, scale), sizes.sum(axis=0))
        root = axes / np.sqrt(variances)[:, None] @ axes.mT / scale[:, None]
        white = root.mT @ scatters @ root
        spectra = [_estimate_spectrum(white[:, side], sizes[side]) for side in (0, 1)]
        axes, variances = map(np.array, zip(*spectra, strict=True))
        # The held-out log likelihood of precisions between the identity and these estimates.
        weights = np.linspace(0, 1, 21)[:, None, None, None]
        precisions = 1 + weights * (1 / variances - 1)
        squares = np.sum(axes * (white[1] @ axes), axis=2)
        gains = (
            np.sum(counts[1, ..., None] * np.log(precisions) - precisions * squares, (1, 2, 3)) / 2
        )
        gains[0] += SELECTION_COST
        axes, best = root @ axes, precisions[gains.argmax()]
        self.precisions = axes * best[:, :, None] @ axes.mT
        self.log_dets = np.log(best).sum(axis=2) + 2 * np.linalg.slogdet(root)[1]
        difference = np.vecmat(self.means[1] - self.means[0], root)
        excess = difference * (1 - compute_shrinkage(difference**2 / np.sum(1 / sizes, 0)[:, None]))
        excess = np.linalg.solve(root.mT, excess[..., None])[..., 0]
        self.means += (np.array([sizes[1], -sizes[0]]) / sizes.sum(axis=0))[..., None] * excess

    def _evaluate_density(
        self, side: int, fold: int, z: np.ndarray, codes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the squared Mahalanobis distance and log det precision of the observed entries."""
        residuals = np.subtract(z, self.means[side, fold], order="C")
        for parent, effects in zip(self.parents, self.effects[fold], strict=True):
            residuals -= effects[side, codes[:, parent]]
        precision = self.precisions[side, fold]
        log_dets = self.log_dets[side, fold] - _fill_residuals(residuals, precision)
        return np.vecdot(residuals @ precision, residuals), log_dets

    def predict(self, fold: int, z: list[np.ndarray], codes: np.ndarray) -> np.ndarray:
        """Return log p/q. A row that is an outlier under both Gaussians is pulled in first."""
        q, p = (self._evaluate_density(side, fold, z[side], codes) for side in (0, 1))
        factor = self.max_distance / np.maximum(np.minimum(p[0], q[0]), self.max_distance)
        return (p[1] - q[1] + factor * (q[0] - p[0])) / 2


def _estimate_spectrum(scatters: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenvectors of each fold's training scatter, and cross-validated eigenvalues.

    The eigenvalues are the variances that the other folds' eigenvectors have on their held-out
    rows, made monotone. `sizes` counts each fold's training rows.
    """
    training, held_out = scatters
    axes = np.linalg.eigh(training)[1]
    squares = np.sum(axes * (held_out @ axes), axis=1)
    variances = np.array([isotonic_regression(squares.sum(axis=0) - row).x for row in squares])
    return axes, np.maximum(variances / sizes[:, None], 1e-8)


def _fill_residuals(residuals: np.ndarray, precision: np.ndarray) -> np.ndarray:
    log_dets, d = np.zeros(len(residuals)), len(precision)
    if np.isnan(residuals).any():
        fill_missing(residuals, precision, log_dets, np.empty(d, int), np.empty((d, d + 1)))
    return log_dets


def _impute_missing(z: np.ndarray, labels: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Draw each NaN of `z` from its sample's Gaussian, by stochastic EM on the `training` rows."""
    if not (missing := np.isnan(z)).any():
        return z
    rng, filled = np.random.default_rng(0), z.copy()
    for sample in (labels, ~labels):
        rows, fitted = sample & missing.any(axis=1), sample & training
        counts = np.sum(~missing[fitted], axis=0) + 1  # one more value, from a standard normal
        mean = np.nansum(z[fitted], axis=0) / counts
        covariance = np.diag((np.nansum((z[fitted] - mean) ** 2, axis=0) + 1) / counts)
        for step in range(REFINEMENT_STEPS + 1):
            if step:
                size = max(fitted.sum(), 1)
                centered = filled[fitted] - (mean := filled[fitted].sum(axis=0) / size)
                covariance = centered.T @ centered / size
                covariance += np.diag(covariance.diagonal() * min(1, len(mean) / size) ** 2 + 1e-6)
            draws = mean + rng.standard_normal(z[rows].shape) @ np.linalg.cholesky(covariance).T
            _fill_residuals(residuals := z[rows] - draws, np.linalg.inv(covariance))
            filled[rows] = draws + residuals
    return filled
