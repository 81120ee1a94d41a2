"""A small neural network, for smooth effects and directions that combine many columns."""

import numpy as np

from nongauss._kernels.density.network import INPUT_START, UNIT_COUNT, run_network
from nongauss.divergence.density_ratio.features import Features
from nongauss.divergence.density_ratio.learners.base import (
    Model,
    compute_log_loss,
    compute_prior_log_odds,
    train_with_early_stopping,
)
from nongauss.divergence.density_ratio.parameters import (
    FOLD_COUNT,
    HIDDEN_RATE,
    INPUT_PENALTY,
    INPUT_RATE,
    MAX_TRAINING_ROWS,
)


def fit_network(features: Features, labels: np.ndarray) -> Model:
    """Train on normal scores, their squares and one-hot codes, by averaged proximal SGD."""
    order = np.random.default_rng(0).permutation(len(labels))  # once, so that reads are sequential
    features, labels = features[order], labels[order]
    dense_count = 1 + 2 * features.positions.shape[1]  # the first input is the bias
    sizes = np.r_[np.ones(dense_count, int), features.codes.max(axis=0) + 1]
    starts = (INPUT_START + np.cumsum(sizes) - sizes).astype(np.uint32)
    offset, rate = compute_prior_log_odds(labels), INPUT_RATE / np.sqrt(len(sizes))

    def encode_inputs(rows: Features) -> tuple[np.ndarray, np.ndarray]:
        indices, z = np.tile(starts, (len(rows.folds), 1)), rows.compute_normal_scores()
        indices[:, dense_count:] += rows.codes.astype(np.uint32)
        inputs = np.ones(indices.shape, np.float32)
        inputs[:, 1:dense_count:2], inputs[:, 2:dense_count:2] = z, (z * z - 1) / 2
        return indices, inputs

    def run_rows(
        encoded: tuple[np.ndarray, np.ndarray], rows: np.ndarray, weights: np.ndarray, decay: float
    ) -> np.ndarray:
        out, workspace = np.empty(len(rows)), np.empty((2, UNIT_COUNT), np.float32)
        rates = decay * rate, decay * HIDDEN_RATE
        run_network(*encoded, labels, rows, weights, offset, rates, workspace, out)
        return out

    encoded, shape = encode_inputs(features), (FOLD_COUNT, INPUT_START + sizes.sum(), UNIT_COUNT)
    weights = np.random.default_rng(0).standard_normal(shape, np.float32)
    weights *= np.where(np.arange(shape[1]) < INPUT_START, UNIT_COUNT**-0.5, rate)[:, None]
    weights[:, :3] = np.outer([0.5, 0.25, 0], np.resize([1, -1], UNIT_COUNT))
    averages = list(weights.copy())

    def train_epoch(fold: int, epoch: int) -> tuple[float, np.ndarray]:
        held_out, incoming = np.flatnonzero(features.folds == fold), weights[fold, INPUT_START:]
        rows = np.roll(np.flatnonzero(features.folds != fold), -epoch * MAX_TRAINING_ROWS)
        rows = rows[:MAX_TRAINING_ROWS]
        decay = (1 + epoch * len(rows) / MAX_TRAINING_ROWS) ** -0.5
        for batch in np.array_split(rows, 4):
            run_rows(encoded, batch, weights[fold], decay)
            threshold = np.float32(INPUT_PENALTY * decay * rate * len(batch) / len(labels) ** 0.5)
            norms = np.sqrt(np.einsum("ij,ij->i", incoming, incoming))[:, None]
            incoming *= np.maximum(1 - threshold / (norms + 1e-9), 0)
            averages[fold] = averages[fold] + (weights[fold] - averages[fold]) / 6
        log_ratios = run_rows(encoded, held_out, averages[fold], 0.0)
        return compute_log_loss(offset + log_ratios, labels[held_out]), averages[fold]

    best = train_with_early_stopping(train_epoch)
    return Model(
        lambda fold, rows: run_rows(
            encode_inputs(rows), np.arange(len(rows.folds)), best[fold], 0.0
        )
    )
