"""Development problems that resemble tables: mixed types, missing values, and up to 500 columns."""

import numpy as np
from scipy import linalg, special, stats

from nongauss.problems.base import Pair, make_gaussian_pair
from nongauss.problems.distributions import (
    Distribution,
    append_noise_columns,
    concatenate_pairs,
    make_ar1_correlation,
    make_categorical_pair,
    make_constant_pair,
    make_disjoint_mixture,
    make_equicorrelation,
    make_independent_pair,
    make_monte_carlo_pair,
    make_normal_mixture,
    make_random_covariance,
    mix_columns,
    transform_pair,
)
from nongauss.problems.simulated import SimulatedProblem


def _make_shift(mean: np.ndarray, cov: np.ndarray) -> Pair:
    return make_gaussian_pair(mean, cov, np.zeros(len(cov)), cov)


def _add_missing_values(pair: Pair, d: int, p_rate: float, q_rate: float) -> Pair:
    """Make the d columns missing together, at these rates under P and Q."""
    components = [make_constant_pair(np.nan, d), pair]
    return make_disjoint_mixture([p_rate, 1 - p_rate], [q_rate, 1 - q_rate], components)


def _make_comb() -> Pair:
    comb = make_normal_mixture([0.1, 0.25, 0.3, 0.25, 0.1], np.c_[-2:3], [0.03] * 5)
    return make_monte_carlo_pair(comb, make_normal_mixture([1.0], [[0.0]], [1.5]))


def _make_dropped_modes() -> Pair:
    """Eight modes on a circle in five mixed columns. P has five of them."""
    angles = np.arange(8) * np.pi / 4
    centers = 4 * np.c_[np.cos(angles), np.sin(angles)]
    p = make_normal_mixture([0.2] * 5, centers[[0, 1, 3, 4, 6]], [0.15] * 5)
    q = make_normal_mixture([0.125] * 8, centers, [0.3] * 8)
    return mix_columns(append_noise_columns(make_monte_carlo_pair(p, q), 3), seed=11)


def _make_zero_inflated_amounts() -> Pair:
    amounts = make_independent_pair(stats.invgauss(0.5, scale=200), stats.lognorm(0.9, scale=100))
    column = make_disjoint_mixture([0.3, 0.7], [0.5, 0.5], [make_constant_pair(0), amounts])
    return concatenate_pairs(*[column] * 5)


def _make_zipf_categories() -> Pair:
    ranks = np.arange(1.0, 301)
    return append_noise_columns(make_categorical_pair(ranks**-1.3, ranks**-0.7), 2)


def _make_markov_chain() -> Pair:
    """Twelve steps on four states. P stays in its state more often than Q."""
    start = make_categorical_pair([1] * 4, [1] * 4)
    step = make_categorical_pair([0.58, 0.14, 0.14, 0.14], [0.34, 0.22, 0.22, 0.22])
    return transform_pair(concatenate_pairs(start, *[step] * 11), lambda z: z.cumsum(axis=1) % 4)


def _make_segments() -> Pair:
    """A category, and five columns whose mean and correlation depend on it."""
    components = []
    for level, correlation in enumerate([0.7, -0.5, 0.3, 0.0]):
        mean = np.full(5, float(level))
        cov_p, cov_q = make_ar1_correlation(5, correlation), make_ar1_correlation(5, 0.3)
        values = make_gaussian_pair(mean, cov_p, mean, cov_q)
        components.append(concatenate_pairs(make_constant_pair(level), values))
    return make_disjoint_mixture([4, 3, 2, 1], [1, 1, 1, 1], components)


def _make_missing_blocks() -> Pair:
    block = _make_shift(np.array([0.6, 0.0, -0.3]), make_equicorrelation(3, 0.5))
    return concatenate_pairs(*(_add_missing_values(block, 3, p, 0.2) for p in (0.05, 0.2, 0.45)))


def _make_distant_incomplete_columns() -> Pair:
    column = make_independent_pair(stats.norm(1.8, 0.7), stats.norm())
    column = transform_pair(column, lambda z: 50 + 10 * z)
    return concatenate_pairs(*[_add_missing_values(column, 1, 0.15, 0.15)] * 4)


def _make_heteroscedastic_regression() -> Pair:
    """A nonlinear regression on seven columns. Under P its noise scale is exp(x₁/2 − 0.4)."""

    def draw_rows(n: int, rng: np.random.Generator, strength: float) -> np.ndarray:
        z = rng.standard_normal((n, 8))
        noise = z[:, 7] * np.exp(strength * (z[:, 0] / 2 - 0.4))
        return np.c_[z[:, :7], 2 * np.tanh(z[:, 1]) + z[:, 2] * z[:, 3] + noise]

    truth = (np.exp(0.5 - 0.8) - 1) / 2 + 0.4  # E[(s² − 1)/2 − log s] for the noise scale s
    return Pair(lambda n, rng: draw_rows(n, rng, 1), lambda n, rng: draw_rows(n, rng, 0), truth)


def _make_logistic_model(coefficients: np.ndarray) -> Distribution:
    """Standard normal features and a binary label. The features' common density is omitted."""

    def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
        features = rng.standard_normal((n, len(coefficients)))
        return np.c_[features, rng.random(n) < special.expit(features @ coefficients)]

    return Distribution(
        draw_rows, lambda z: special.log_expit((2 * z[:, -1] - 1) * (z[:, :-1] @ coefficients))
    )


def _make_concept_drift() -> Pair:
    before = np.r_[np.full(6, 0.8), np.zeros(14)]
    return make_monte_carlo_pair(*map(_make_logistic_model, (np.roll(before, 3), before)))


def _make_arch_series(feedback: float) -> Distribution:
    """Fifteen steps of an ARCH(1) process that starts from zero."""

    def compute_scale(previous: np.ndarray) -> np.ndarray:
        return np.sqrt(1 - feedback + feedback * previous**2)

    def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
        steps = [np.zeros(n)]
        for _ in range(15):
            steps.append(compute_scale(steps[-1]) * rng.standard_normal(n))
        return np.column_stack(steps[1:])

    def compute_log_density(rows: np.ndarray) -> np.ndarray:
        scales = compute_scale(np.c_[np.zeros(len(rows)), rows[:, :-1]])
        return stats.norm.logpdf(rows, scale=scales).sum(axis=1)

    return Distribution(draw_rows, compute_log_density)


def _make_curved_manifold() -> Pair:
    """Three shifted latent columns, and 27 noisy nonlinear functions of them."""
    weights = np.random.default_rng(12).standard_normal((3, 27))
    latent = append_noise_columns(_make_shift(np.array([1.0, -0.7, 0.4]), np.eye(3)), 27)
    return transform_pair(
        latent, lambda z: np.c_[z[:, :3], np.tanh(z[:, :3] @ weights) + 0.2 * z[:, 3:]]
    )


def _make_sign_parity() -> Pair:
    """Under P the product of three columns is mostly positive. Any two are independent."""
    pair = concatenate_pairs(
        make_categorical_pair([0.1, 0.9], [0.5, 0.5]),
        make_independent_pair(stats.halflogistic(), stats.halflogistic()),
        make_independent_pair(stats.logistic(), stats.logistic(), 5),
    )
    return transform_pair(
        pair, lambda z: np.c_[(2 * z[:, 0] - 1) * z[:, 1] * np.sign(z[:, 2] * z[:, 3]), z[:, 2:]]
    )


def _make_identical_mixed_tables() -> Pair:
    levels = make_categorical_pair(np.arange(1, 13), np.arange(1, 13))
    amounts = transform_pair(_make_shift(np.zeros(10), make_random_covariance(10, 13)), np.exp)
    counts = make_independent_pair(stats.geom(0.3), stats.geom(0.3), 10)
    return concatenate_pairs(*[levels] * 10, _add_missing_values(amounts, 10, 0.3, 0.3), counts)


def _make_moving_averages() -> Pair:
    """Sixty steps of MA(1) processes with different coefficients, through a softplus."""
    cov_p, cov_q = (linalg.toeplitz(np.r_[1 + c * c, c, np.zeros(58)]) for c in (0.5, 0.2))
    pair = make_gaussian_pair(np.zeros(60), cov_p, np.zeros(60), cov_q)
    return transform_pair(pair, special.softplus)


def _make_binary_indicators() -> Pair:
    rng = np.random.default_rng(14)
    q_logits = rng.normal(-1.5, 0.8, 100)
    rates = special.expit([q_logits + rng.normal(0, 0.4, 100), q_logits])
    return concatenate_pairs(*(make_categorical_pair([1 - p, p], [1 - q, q]) for p, q in rates.T))


def _make_dense_shift() -> Pair:
    """A small shift in all 200 columns of a five-factor model, with heavy-tailed margins."""
    rng = np.random.default_rng(15)
    loadings = rng.normal(0, 0.3, (200, 5))
    cov = loadings @ loadings.T + 0.5 * np.eye(200)
    return transform_pair(_make_shift(rng.normal(0, 0.1, 200), cov), np.sinh)


def _make_sparse_shift() -> Pair:
    return _make_shift(0.6 * (np.arange(500) % 100 == 50), make_ar1_correlation(500, 0.4))


TABLE_FAMILIES = {
    "log-logistic shape": SimulatedProblem(
        lambda: make_independent_pair(stats.fisk(5), stats.fisk(2.5, scale=1.3))
    ),
    "comb": SimulatedProblem(_make_comb),
    "slight skew": SimulatedProblem(
        lambda: make_independent_pair(stats.skewnorm(2, -1.02, 1.43), stats.norm(), 3), 2000, 2000
    ),
    "distant Maxwell speeds": SimulatedProblem(
        lambda: make_independent_pair(stats.maxwell(scale=2), stats.rayleigh(), 3)
    ),
    "dropped modes": SimulatedProblem(_make_dropped_modes, 1500, 1500),
    "overdispersed counts": SimulatedProblem(
        lambda: make_independent_pair(stats.poisson(4), stats.nbinom(3, 3 / 7), 8), 500, 3000
    ),
    "zero-inflated amounts": SimulatedProblem(_make_zero_inflated_amounts),
    "Zipf categories": SimulatedProblem(_make_zipf_categories, 2000, 2000, [0]),
    "categorical Markov chain": SimulatedProblem(_make_markov_chain, 1500, 1500, range(12)),
    "segments": SimulatedProblem(_make_segments, 1500, 1500, [0]),
    "missing blocks": SimulatedProblem(_make_missing_blocks),
    "distant incomplete columns": SimulatedProblem(_make_distant_incomplete_columns),
    "heteroscedastic regression": SimulatedProblem(_make_heteroscedastic_regression, 2000, 2000),
    "concept drift": SimulatedProblem(_make_concept_drift, 2000, 2000),
    "ARCH series": SimulatedProblem(
        lambda: make_monte_carlo_pair(_make_arch_series(0.6), _make_arch_series(0.15)), 2000, 1000
    ),
    "curved manifold": SimulatedProblem(_make_curved_manifold),
    "sign parity": SimulatedProblem(_make_sign_parity, 1500, 1500),
    "identical mixed tables": SimulatedProblem(
        _make_identical_mixed_tables, text_columns=range(10)
    ),
    "moving averages": SimulatedProblem(_make_moving_averages, 1500, 1500),
    "binary indicators": SimulatedProblem(_make_binary_indicators, 1500, 1500),
    "dense shift": SimulatedProblem(_make_dense_shift),
    "sparse shift": SimulatedProblem(_make_sparse_shift),
}
