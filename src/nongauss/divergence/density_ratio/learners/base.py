"""The learners' protocol, and the steps that several of them share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from nongauss._kernels.threads import map_chunks
from nongauss.divergence.density_ratio.features import Features
from nongauss.divergence.density_ratio.parameters import (
    FOLD_COUNT,
    MAX_NONLINEAR_COLUMNS,
    MAX_STALLED_STEPS,
    MAX_STEPS,
    MIN_NONLINEAR_ROWS,
    MIN_PROGRESS,
    REFINEMENT_STEPS,
)

FOLDS = range(FOLD_COUNT)
_SIGNAL_VARIANCES = np.r_[0, 2.0 ** np.arange(-2, 20, 1.5)]  # in units of the noise variance


@dataclass(frozen=True)
class Model:
    """One learner, fitted once without each fold.

    `predict_fold(fold, rows)` returns log p/q at each row, from the fit that left out that fold.
    `log_likelihood` is the held-out log density of the numeric columns, summed over the rows, in
    nats. It is −∞ for a learner that models the labels only.
    """

    predict_fold: Callable[[int, Features], np.ndarray]
    log_likelihood: float = -np.inf

    def predict(self, rows: Features) -> np.ndarray:
        """Return log p/q at each row, from the fit that left out its fold in `rows.folds`."""
        log_ratios = np.zeros(len(rows.folds))
        for fold in np.unique(rows.folds):
            selected = np.flatnonzero(rows.folds == fold)
            log_ratios[selected] = self.predict_fold(fold, rows[selected])
        return log_ratios


type Learner = Callable[[Features, np.ndarray], Model | None]
"""Fits features to labels, which are True for the rows of x. None if it does not apply."""


def is_low_dimensional(numbers: np.ndarray) -> bool:
    """Whether `numbers` (n, d) is complete and has the rows for a model with d² parameters."""
    limit = min(MAX_NONLINEAR_COLUMNS, len(numbers) / MIN_NONLINEAR_ROWS)
    return 0 < numbers.shape[1] <= limit and not np.isnan(numbers).any()


def compute_shrinkage(statistics: np.ndarray) -> np.ndarray:
    """Return the empirical Bayes factor in (0, 1) for estimates with these squared z-scores.

    The prior is a scale mixture of normals, fitted by EM to the statistics along the last axis.
    """
    totals = 1 + _SIGNAL_VARIANCES
    log_likelihoods = -(statistics[..., None] / totals + np.log(totals)) / 2
    return compute_posterior(log_likelihoods) @ (1 - 1 / totals)


def compute_posterior(log_likelihoods: np.ndarray) -> np.ndarray:
    """Return each case's probabilities of the hypotheses, for an array (..., cases, hypotheses).

    EM fits one prior to all cases. It starts with half of its mass on the first, null hypothesis.
    """
    likelihoods, count = softmax(log_likelihoods, axis=-1), log_likelihoods.shape[-1]
    prior = pseudocounts = np.r_[1, np.full(count - 1, 1 / (count - 1))][:, None]
    for _ in range(2 * REFINEMENT_STEPS if likelihoods.shape[-2] > 1 else 0):
        prior = pseudocounts + prior * (likelihoods.mT @ (1 / (likelihoods @ prior)))
    return likelihoods * prior.mT / (likelihoods @ prior)


def compute_log_loss(log_odds: np.ndarray, labels: np.ndarray) -> float:
    """Return the negative log likelihood of the labels, in nats."""
    margins = np.where(labels, -log_odds, log_odds)
    return float(np.sum(np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))))


def compute_prior_log_odds(labels: np.ndarray) -> float:
    """Return log(n/m), by which a label's log odds exceed the log density ratio."""
    return float(np.log(labels.sum() / (~labels).sum()))


def train_with_early_stopping[T](advance: Callable[[int, int], tuple[float, T]]) -> list[T]:
    """Call `advance(fold, step)` until the sum of the held-out losses that it returns stalls.

    Returns each fold's state, the second result, at the step with the least loss.
    """
    losses: list[float] = []
    best_states, progress_step = [], 0
    for step in range(MAX_STEPS):
        results = map_chunks(lambda fold, _: advance(fold, len(losses)), FOLD_COUNT, 1)
        losses.append(loss := sum(result[0] for result in results))
        if loss <= min(losses):
            best_states = [result[1] for result in results]
        if losses[progress_step] - loss > 1 + MIN_PROGRESS * (losses[0] - loss):
            progress_step = step
        elif step - progress_step >= MAX_STALLED_STEPS:
            break
    return best_states
