"""The learners' weights, from the held-out likelihood of the sample labels."""

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit

from nongauss.divergence.density_ratio.learners.base import compute_log_loss, compute_prior_log_odds
from nongauss.divergence.density_ratio.parameters import PRIOR_PRECISION


def fit_stack(
    scores: np.ndarray, labels: np.ndarray, prior: np.ndarray
) -> tuple[np.ndarray, float]:
    """Fit a logistic regression with non-negative weights, and test it against `prior`.

    Parameters
    ----------
    scores : ndarray of shape (n, k)
        Held-out log ratios. The last column is 1, and its weight may be negative.
    labels : ndarray of shape (n,)
    prior : ndarray of shape (k,)
        The weights of the density model alone, and the mean of the weights' normal prior.

    Returns
    -------
    weights : ndarray of shape (k,)
        The posterior mode and `prior`, averaged by `probability`.
    probability : float
        The posterior probability that the weights differ from `prior`, by Laplace's approximation.
        Its prior log odds are minus the density model's divergence: the larger that is, the less
        the labels can say about it. Only rows of y can show that a ratio is too large, so the log
        Bayes factor is at most the density model's loss on them.

    References
    ----------
    Wolpert (1992), Stacked generalization. Breiman (1996), Stacked regressions.
    """
    offset = compute_prior_log_odds(labels)

    def compute_objective(weights: np.ndarray) -> float:
        penalty = PRIOR_PRECISION * np.sum((weights - prior) ** 2) / 2
        return compute_log_loss(offset + scores @ weights, labels) + penalty

    weights, decrease = np.zeros(len(prior)), np.inf
    objective = compute_objective(weights)
    while decrease > 1e-8:
        probabilities = expit(offset + scores @ weights)
        gradient = scores.T @ (labels - probabilities) - PRIOR_PRECISION * (weights - prior)
        hessian = scores.T * (probabilities * (1 - probabilities)) @ scores
        hessian += np.diag(PRIOR_PRECISION + 1e-12 * hessian.diagonal())
        root = np.linalg.cholesky(hessian)
        # The constrained Newton step. The intercept is the difference of two non-negative weights.
        target = root.T @ weights + np.linalg.solve(root, gradient)
        solution = nnls(np.c_[root.T, -root[-1]], target)[0]
        step = np.r_[solution[:-2], solution[-2] - solution[-1]] - weights
        while (trial := compute_objective(weights + step)) > objective + 1e-9:
            step /= 2
        weights, objective, decrease = weights + step, trial, objective - trial
    active = np.ix_(weights != 0, weights != 0)
    complexity = np.linalg.slogdet(hessian[active] / PRIOR_PRECISION)[1] / 2
    log_bayes_factor = compute_objective(prior) - objective - complexity
    loss_on_y = compute_log_loss(offset + scores[~labels] @ prior, labels[~labels])
    log_bayes_factor = min(log_bayes_factor, loss_on_y)
    probability = float(expit(log_bayes_factor - abs(scores[labels].mean(axis=0) @ prior)))
    return prior + probability * (weights - prior), probability
