"""A chain of sparse regressions: each numeric column's mean and scale, given a few others."""

import numpy as np

from nongauss._kernels.threads import map_chunks
from nongauss.divergence.density_ratio.features import Features
from nongauss.divergence.density_ratio.learners.base import FOLDS, Model
from nongauss.divergence.density_ratio.parameters import (
    FOLD_COUNT,
    MAX_BLOCK_COLUMNS,
    MAX_ITERATIONS,
    MAX_TRAINING_ROWS,
    MIN_RELATIVE_SCALE,
    PARAMETER_COST,
    PREDICTOR_COUNT,
    RESIDUAL_DOF,
    SCREENING_ROWS,
)

_VALUES_PER_CHUNK = 2**15  # of the responses; their terms then take 6 MB
_ORDERING_ROWS = 1000  # 20 a term, which shows a nonlinear relation that is worth modelling


def fit_regressions(features: Features, labels: np.ndarray) -> Model | None:
    """Fit the terms that both samples share, and those that differ, by forward selection.

    References
    ----------
    Bühlmann, Peters and Ernest (2014), CAM: causal additive models, high-dimensional order search
    and penalized regression.
    """
    if not 0 < (d := features.numbers.shape[1]) <= MAX_BLOCK_COLUMNS:
        return None
    features, labels = features[:MAX_TRAINING_ROWS], labels[:MAX_TRAINING_ROWS]
    level_counts = np.minimum(features.codes.max(axis=0), PREDICTOR_COUNT)
    owners, levels = np.nonzero(np.arange(PREDICTOR_COUNT) < level_counts[:, None])

    def encode_variables(rows: Features) -> np.ndarray:
        """Return normal scores, indicators of the commonest levels and a constant, as rows."""
        parts = rows.compute_normal_scores().T[:d], rows.codes.T[owners] == levels[:, None]
        return np.vstack([*parts, np.ones(len(rows.folds))], dtype=np.float32)

    variables, observed = encode_variables(features), ~np.isnan(features.numbers.T)
    predictors = _choose_predictors(variables[:, :SCREENING_ROWS], labels[:SCREENING_ROWS], d)
    cells = labels * FOLD_COUNT + features.folds
    order = np.argsort(cells, kind="stable")
    variables, observed = variables[:, order], observed[:, order]

    def fit_columns(start: int, stop: int) -> np.ndarray:
        weights = observed[start:stop, None]
        terms = _expand_terms(variables[predictors[start:stop]]) * weights
        responses = variables[start:stop, None] * weights
        return _fit_mean_and_scale(terms, responses, cells[order], d, len(variables))

    chunks = map_chunks(fit_columns, d, 1 + _VALUES_PER_CHUNK // len(labels))
    coefficients = np.concatenate(chunks, axis=1)  # (mean or scale, column, sample, fold, term)
    differs = np.diff(coefficients[:2], axis=2).any(axis=(0, 2, 4))
    limit = np.log(len(labels))  # no label can confirm a larger log ratio

    def predict_fold(fold: int, rows: Features) -> np.ndarray:
        variables, log_ratios = encode_variables(rows), np.zeros(len(rows.folds))
        for j in np.flatnonzero(differs[:, fold]):
            means, *bounds = coefficients[:, j, :, fold] @ _expand_terms(variables[predictors[j]])
            scales = np.maximum(*bounds) * np.sqrt(np.pi / 2)
            squares = ((variables[j] - means) / scales) ** 2
            q, p = -np.log(scales) - (RESIDUAL_DOF + 1) / 2 * np.log1p(squares / RESIDUAL_DOF)
            log_ratios += (p - q) * ~np.isnan(rows.numbers[:, j])
        return log_ratios.clip(-limit, limit)

    return Model(predict_fold)


def _expand_terms(predictors: np.ndarray) -> np.ndarray:
    """Map (..., k, n) to 1, the k values, their products in pairs, and three curves of each."""
    ones = np.ones_like(predictors[..., :1, :])
    products = (
        predictors[..., j, None, :] * predictors[..., j:, :] for j in range(PREDICTOR_COUNT)
    )
    curves = np.abs(predictors), np.sin(predictors), np.sin(2 * predictors)
    return np.concatenate([ones, predictors, *products, *curves], axis=-2)


def _choose_predictors(variables: np.ndarray, labels: np.ndarray, d: int) -> np.ndarray:
    """Return the indices of each of the first d variables' predictors, padded with the constant.

    They are the variables that it most depends on within the samples. A numeric predictor comes
    earlier in the chain, and the columns that nonlinear terms explain best come last.
    """
    dependence = np.zeros((d, len(variables) + PREDICTOR_COUNT))
    for sample in (labels, ~labels):
        z = np.vstack([np.abs(variables[:d, sample]), variables[:, sample]])
        z -= z.mean(axis=1, keepdims=True)
        z /= np.linalg.norm(z, axis=1, keepdims=True) + 1e-6
        squares = np.sum((z[: 2 * d] @ z.T).reshape(2, d, -1) ** 2, axis=0) * sample.mean()
        dependence[:, : len(variables)] += squares[:, d:]
        dependence[:, :d] += squares[:, :d]

    def select_strongest(allowed: np.ndarray) -> np.ndarray:
        scores = np.c_[np.where(allowed, dependence[:, :d], -1), dependence[:, d:]].round(6)
        return np.argsort(-scores, kind="stable")[:, :PREDICTOR_COUNT].clip(max=len(variables) - 1)

    nonlinearity, first = np.empty(d), variables[:, :_ORDERING_ROWS]
    for j, others in enumerate(select_strongest(~np.eye(d, dtype=bool))):
        terms = np.vstack([_expand_terms(first[others]), first[j]], dtype=float)
        squares = np.linalg.cholesky(terms @ terms.T + np.eye(len(terms)))[-1] ** 2
        nonlinearity[j] = squares[1 + PREDICTOR_COUNT :].sum() / squares[-1]
    ranks = np.argsort(np.argsort(nonlinearity.round(6), kind="stable"))
    return select_strongest(ranks[:, None] > ranks)


def _fit_mean_and_scale(
    terms: np.ndarray, responses: np.ndarray, cells: np.ndarray, d: int, variable_count: int
) -> np.ndarray:
    """Regress `responses` (columns, 1, n), then the absolute residuals, on `terms` (columns, t, n).

    `cells` is each row's sample × `FOLD_COUNT` + fold, in ascending order. Returns the coefficients
    of the mean, the scale and the scale's floor, of shape (3, columns, 2 samples, folds, t).
    """
    size, bounds = terms.shape[1], cells.searchsorted(range(1, 2 * FOLD_COUNT))
    training, m = cells % FOLD_COUNT != np.c_[FOLDS], bounds[FOLD_COUNT - 1]
    grams = np.stack([part @ part.mT for part in np.split(terms, bounds, axis=2)], 1, dtype=float)
    grams = grams.reshape(-1, 2, FOLD_COUNT, size, size).swapaxes(1, 2)
    grams = (grams.sum(axis=1, keepdims=True) - grams).reshape(-1, 2, size, size)
    # Each term is a candidate twice: as it is, and multiplied by the centred sample label.
    contrasts = np.c_[[1, 1], np.r_[m, m] / len(cells) - [1, 0]]
    rivals = np.r_[1, [variable_count] * PREDICTOR_COUNT]
    rivals = np.pad(rivals, (0, size - len(rivals)), constant_values=variable_count + size)
    penalties = 2 + np.r_[np.log(rivals), PARAMETER_COST * np.log(d * rivals)]
    samples, results = (slice(m), slice(m, None)), []
    for _ in ("mean", "scale"):
        targets = responses * training
        products = np.array([targets[..., rows] @ terms[..., rows].mT for rows in samples])
        products = products.transpose(1, 2, 0, 3).reshape(-1, 2, size)
        squares = np.vecdot(targets, targets).ravel()
        selected = _select_terms(grams, products, squares, contrasts, penalties)
        results.append(np.float32(selected).reshape(-1, FOLD_COUNT, 2, size).swapaxes(1, 2))
        fitted = [results[-1][:, side] @ terms[..., rows] for side, rows in enumerate(samples)]
        responses = np.abs(responses - np.concatenate(fitted, axis=2))
    floor = np.zeros_like(results[0])
    counts = grams[..., 0, 0].sum(axis=1).reshape(-1, FOLD_COUNT)
    floor[..., 0] = (MIN_RELATIVE_SCALE * (targets.sum(axis=2) + 1) / (counts + 1))[:, None]
    return np.array([*results, floor])


def _select_terms(
    grams: np.ndarray,
    products: np.ndarray,
    squares: np.ndarray,
    contrasts: np.ndarray,
    penalties: np.ndarray,
) -> np.ndarray:
    """Add the candidate whose χ² gain most exceeds its penalty, while one does.

    Each case is a ridge regression of y on X, from each sample's XᵀX (cases, 2, t, t) and Xᵀy
    (cases, 2, t), and the total yᵀy. Candidate (a, i) is term i times ``contrasts[sample, a]``.
    Returns each sample's coefficients (cases, 2, t), from a pivoted Cholesky factorization.
    """
    cases, size = np.arange(len(grams)), len(penalties)
    norms = np.reshape(contrasts.T**2 @ grams.diagonal(0, 2, 3), (-1, size)) + 1
    residuals = np.pad(np.reshape(contrasts.T @ products, (-1, size)), [(0, 0), (0, size)])
    factors, counts = np.zeros((len(cases), MAX_ITERATIONS, 2 * size)), norms[:, :1]
    for step in range(MAX_ITERATIONS):
        gains = residuals[:, :size] ** 2 / norms * counts / (squares[:, None] + 1) - penalties
        best = gains.argmax(axis=1)
        if not (scales := (gains[cases, best] > 0) / np.sqrt(norms[cases, best])).any():
            break
        column, (contrast, term) = factors[:, step], np.divmod(best, size // 2)
        weighted = contrasts.T[contrast, :, None] * grams[cases, :, term]
        column[:, :size] = np.reshape(contrasts.T @ weighted, (-1, size))
        column[cases, [best, best + size]] += 1  # the ridge, and the candidate's own coefficient
        column -= np.vecmat(factors[cases, :step, best], factors[:, :step])
        column *= scales[:, None]
        lengths = residuals[cases, best] * scales
        residuals -= column * lengths[:, None]
        norms, squares = np.maximum(norms - column[:, :size] ** 2, 1), squares - lengths**2
    return -contrasts @ residuals[:, size:].reshape(len(cases), 2, -1)
