"""Development problems that imitate applications, such as cohorts, tariffs and simulators.

A model's parameter `change` is 1 for P and 0 for Q.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import fft, linalg, special, stats

from nongauss.problems.base import Pair, make_gaussian_pair, make_normal_sampler
from nongauss.problems.distributions import (
    MONTE_CARLO_DRAWS,
    Distribution,
    append_noise_columns,
    concatenate_pairs,
    make_ar1_correlation,
    make_bayesian_network,
    make_categorical_pair,
    make_equicorrelation,
    make_independent_pair,
    make_monte_carlo_pair,
    make_normal_mixture,
    transform_pair,
    wrap_scipy_distribution,
)
from nongauss.problems.simulated import SimulatedProblem


def _make_model_pair(make_model: Callable[[int], Distribution]) -> Pair:
    return make_monte_carlo_pair(make_model(1), make_model(0))


def _make_contingency_pair(p: np.ndarray, q: np.ndarray) -> Pair:
    """Return one column of level codes per axis of the cell weights p and q."""
    cells = make_categorical_pair(p.ravel(), q.ravel())
    return transform_pair(cells, lambda z: 1.0 * np.hstack(np.unravel_index(np.int_(z), p.shape)))


def _make_latencies() -> Pair:
    """Cache hits, misses and retries. P has fewer hits and slower misses."""
    p = make_normal_mixture([0.55, 0.37, 0.08], [[1.0], [3.5], [5.5]], [0.1, 0.3, 0.2])
    q = make_normal_mixture([0.72, 0.26, 0.02], [[1.0], [3.2], [5.5]], [0.1, 0.25, 0.2])
    return transform_pair(make_monte_carlo_pair(p, q), np.exp)


def _make_locations() -> Pair:
    """Longitude and latitude of events in 12 clusters and a background, with perturbed weights."""
    rng = np.random.default_rng(101)
    centers = np.vstack([rng.normal(0, 4, (12, 2)), [0, 0]])
    variances = np.r_[rng.lognormal(-1, 0.9, 12), 25]
    q_weights = rng.dirichlet([*[3] * 12, 8])
    p_weights = special.softmax(np.log(q_weights) + rng.normal(0, 0.9, 13))
    p, q = (make_normal_mixture(list(w), centers, variances) for w in (p_weights, q_weights))
    return transform_pair(make_monte_carlo_pair(p, q), lambda z: z / 100 + [2.35, 48.86])


def _make_wind_model(change: int) -> Distribution:
    """Direction, speed and turbulence. The prevailing and the fastest directions rotate."""
    return make_bayesian_network(
        lambda z: stats.vonmises(1.2, loc=2.4 + 0.5 * change),
        lambda z: stats.weibull_min(2.2, scale=8 + 3 * np.cos(z[0] - 2 - change)),
        lambda z: stats.gamma(9, scale=(0.5 + 0.1 * z[1]) / 9),
    )


def _make_heaped_measurements() -> Pair:
    """Two integer blood pressures. 45% of P's rows and 10% of Q's are rounded to 10 mmHg."""
    grid = np.moveaxis(np.indices((226, 146)), 0, -1)
    exact = stats.multivariate_normal([128, 80], [[256, 96], [96, 100]]).pdf(grid)
    rounded = np.zeros_like(exact)
    np.add.at(rounded, tuple((grid.T + 4) // 10 * 10), exact.T)
    return _make_contingency_pair(0.55 * exact + 0.45 * rounded, 0.9 * exact + 0.1 * rounded)


def _make_experiment_model(change: int) -> Distribution:
    """Device, tenure, page views, session duration and conversion, with a small effect."""
    return make_bayesian_network(
        lambda z: stats.binom(2, 0.35),
        lambda z: stats.expon(scale=300),
        lambda z: stats.nbinom(2, 1 / (3 + np.log1p(z[1]) / 4 + 1.5 * change * (z[0] == 0))),
        lambda z: stats.lognorm(0.8, scale=20 * (1 + z[2]) * np.exp(0.22 * change)),
        lambda z: stats.bernoulli(special.expit(-3.5 + 0.7 * np.log1p(z[2]) + 0.35 * change)),
    )


def _make_censored_survival() -> Pair:
    """Age, stage, biomarker, follow-up time and event. The effect depends on the biomarker."""

    def compute_hazard(z: np.ndarray, change: int) -> np.ndarray:
        return np.exp(-2 + 0.03 * (z[0] - 62) + 0.5 * z[1] - change * (0.3 + 1.2 * (z[2] > 1)))

    def draw_rows(n: int, rng: np.random.Generator, change: int) -> np.ndarray:
        z = np.array([rng.normal(62, 10, n), rng.binomial(3, 0.4, n), rng.lognormal(size=n)])
        event, censoring = rng.exponential(1 / compute_hazard(z, change)), rng.uniform(2, 8, n)
        return np.c_[z.T, np.minimum(event, censoring), event < censoring]

    z = draw_rows(MONTE_CARLO_DRAWS, np.random.default_rng(0), 1).T
    p, q = compute_hazard(z, 1), compute_hazard(z, 0)
    truth = float(np.mean(z[4] * np.log(p / q) - (p - q) * z[3]))
    return Pair(partial(draw_rows, change=1), partial(draw_rows, change=0), truth)


def _make_trip_model(change: int) -> Distribution:
    """Zone, hour, distance, duration and fare. P has more congestion and a peak surcharge."""

    def compute_peak(hour: np.ndarray) -> np.ndarray:
        return np.exp(-(((hour - 17) / 2.5) ** 2))

    return make_bayesian_network(
        lambda z: stats.betabinom(24, 1, 2.5),
        lambda z: stats.betabinom(23, 2.5, 1.7),
        lambda z: stats.lognorm(0.7, scale=2 + z[0] / 6),
        lambda z: stats.gamma(10, scale=z[2] ** 0.8 * (0.4 + 0.2 * change * compute_peak(z[1]))),
        lambda z: stats.lognorm(
            0.08, scale=3 + 1.5 * z[2] + 0.3 * z[3] + 1.7 * change * (np.abs(z[1] - 17.5) < 2)
        ),
    )


def _make_approved_applicants() -> Pair:
    """Loan applicants (Q), and those whom a stochastic nonlinear rule approves (P)."""
    applicants = make_bayesian_network(
        lambda z: stats.betabinom(7, 1.5, 2),  # occupation
        lambda z: stats.gamma(4, loc=18, scale=6),  # age
        lambda z: stats.lognorm(0.5, scale=(5 + z[0]) * np.sqrt(z[1])),  # income
        lambda z: stats.bernoulli(special.expit((z[1] - 45) / 12 + np.log(z[2] / 50))),  # owner
        lambda z: stats.beta(1.5, 2 + z[3]),  # credit utilisation
        lambda z: stats.poisson(2 * z[4] ** 2),  # delinquencies
        lambda z: stats.lognorm(0.7, scale=2 * np.sqrt(z[2])),  # amount
        lambda z: stats.poisson(z[1] / 8),  # accounts
    )

    def compute_approval_rate(rows: np.ndarray) -> np.ndarray:
        z = rows.T
        return special.expit(2.5 + z[3] - 7 * z[6] / z[2] - 1.5 * z[5] - 2 * (z[4] > 0.6))

    def draw_approved_rows(n: int, rng: np.random.Generator) -> np.ndarray:
        approved = np.empty((0, 8))
        while len(approved) < n:
            rows = applicants.draw(n, rng)
            approved = np.vstack([approved, rows[rng.random(n) < compute_approval_rate(rows)]])
        return approved[:n]

    rates = compute_approval_rate(applicants.draw(MONTE_CARLO_DRAWS, np.random.default_rng(0)))
    truth = -float(special.entr(rates / rates.mean()).mean())
    return Pair(draw_approved_rows, applicants.draw, truth)


def _make_patient_model(change: int) -> Distribution:
    """Inpatients (P) and outpatients (Q), who differ in every column."""
    return make_bayesian_network(
        lambda z: stats.betabinom(5, 1 + 2 * change, 2),  # department
        lambda z: stats.beta(3 + 3 * change, 3.5 - change, 18, 80),  # age
        lambda z: stats.poisson(z[1] / 50 * (1 + change)),  # comorbidities
        lambda z: stats.nbinom(3, 1 / (1.5 + z[2] * (0.4 + 0.3 * change))),  # medications
        lambda z: stats.logistic(72 + z[2] + 16 * change, 6 + 3 * change),  # heart rate
        lambda z: stats.lognorm(1, scale=2 + 10 * change),  # C-reactive protein
        lambda z: stats.norm(44 - 1.5 * np.log(z[5]) - 3 * change, 3),  # albumin
        lambda z: stats.lognorm(0.25 + 0.15 * change, scale=55 + 0.4 * z[1]),  # creatinine
        lambda z: stats.bernoulli(special.expit(-3.5 + 0.2 * z[2] + 2 * change)),  # oxygen
    )


def _make_identical_patients() -> Pair:
    """Three independent visits per row, with measurements missing at one rate in both samples."""

    def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
        visits = _make_patient_model(1).draw(3 * n, rng)
        visits[:, 5:8] = np.where(rng.random((3 * n, 3)) < 0.2, np.nan, visits[:, 5:8])
        return visits.reshape(n, 27)

    return Pair(draw_rows, draw_rows, 0.0)


def _make_ordered_assays() -> Pair:
    """Severity and five assays. Under P an assay's missingness depends on severity."""
    indicators = _make_model_pair(
        lambda change: make_bayesian_network(
            lambda z: stats.norm(),
            *[lambda z: stats.bernoulli(special.expit(0.5 + change * (0.3 + z[0])))] * 5,
        )
    )
    return transform_pair(
        append_noise_columns(indicators, 5),
        lambda z: np.c_[z[:, 0], np.where(z[:, 1:6], np.exp(0.4 * z[:, :1] + z[:, 6:]), np.nan)],
    )


def _make_synthetic_census() -> Pair:
    """Seven categorical columns from a log-linear model (P), and a Markov chain fitted to it."""
    rng, shape = np.random.default_rng(102), (2, 5, 6, 4, 8, 3, 4)
    codes = np.indices(shape, sparse=True)
    edges = [(i, i + 1) for i in range(6)] + [(0, 4), (1, 3), (2, 6), (2, 4), (1, 5)]
    p = special.softmax(sum(rng.normal(0, 0.6, (8, 8))[codes[i], codes[j]] for i, j in edges))
    q = p.sum(axis=tuple(range(1, 7)), keepdims=True)
    for index in range(1, 7):
        joint = p.sum(axis=(*range(index - 1), *range(index + 1, 7)), keepdims=True)
        q = q * joint / joint.sum(axis=index, keepdims=True)
    return _make_contingency_pair(p, q)


def _make_baskets() -> Pair:
    """Ising models of 16 purchase indicators. P has five more couplings than Q's ring."""
    z = np.indices((2,) * 16, sparse=True)
    q = sum((-1.2 - i / 12) * z[i] + 0.9 * z[i] * z[i - 1] for i in range(16))
    p = q + sum(1.8 * z[i] * z[i + 7] - 0.6 * (z[i] + z[i + 7]) for i in range(5))
    return _make_contingency_pair(np.exp(p), np.exp(q))


def _make_survey_model(change: int) -> Distribution:
    """Fourteen five-point items on a latent trait. P has a higher trait and three biased items."""
    traits = np.linspace(-3, 3, 13)
    weights = special.softmax(-((traits - 0.4 * change) ** 2) / 2)
    logits = np.c_[traits] + np.linspace(-1, 1, 14) - 0.6 * change * (np.arange(14) % 5 == 0)

    def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
        return 1.0 * rng.binomial(4, special.expit(logits)[rng.choice(13, n, p=weights)])

    def compute_log_density(rows: np.ndarray) -> np.ndarray:
        """Omit the binomial coefficients, which P and Q share."""
        return np.log(np.exp(rows @ logits.T - 4 * special.softplus(logits).sum(1)) @ weights)

    return Distribution(draw_rows, compute_log_density)


def _make_epidemic_model(change: int) -> Distribution:
    """Ten generations of a chain-binomial epidemic. P lowers transmission from the fifth."""

    def make_generation(z: np.ndarray) -> Any:
        reproduction_number = 1.5 - 0.25 * change * (len(z) >= 4)
        infection_rate = -np.expm1(-reproduction_number * (z[-1] + 0.5) / 400)
        return stats.binom(400 - z.sum(axis=0).astype(int), infection_rate)

    return make_bayesian_network(lambda z: stats.binom(400, 0.01), *[make_generation] * 9)


def _make_resonance() -> Pair:
    """Momenta of two massless decay products. 25% of P's invariant masses are in a peak."""
    p = make_normal_mixture([0.75, 0.25], [[4.3], [4.8]], [0.2, 0.003])
    masses = make_monte_carlo_pair(p, make_normal_mixture([1.0], [[4.3]], [0.2]))

    def compute_momenta(z: np.ndarray) -> np.ndarray:
        gap, angle = 0.8 * z[:, 1], np.pi * (1 + 0.7 * np.tanh(z[:, 2] / 2))
        mean_momentum = np.exp(z[:, :1]) / np.c_[np.sqrt(2 * (np.cosh(gap) - np.cos(angle)))]
        momenta = mean_momentum * np.exp(z[:, 3:4] * [0.2, -0.2])
        return np.c_[momenta, z[:, 4] + gap / 2, z[:, 4] - gap / 2, angle]

    return transform_pair(append_noise_columns(masses, 4), compute_momenta)


def _compute_score_correlation(correlation: float) -> float:
    """Return the correlation of the normal scores of a bivariate t(4), by quadrature."""
    u, v, w = np.meshgrid(*[np.linspace(-6, 6, 61)] * 3)
    scales = stats.chi(4).ppf(special.ndtr(w[:1, :1])) / 2
    points = np.array([u, correlation * u + np.sqrt(1 - correlation**2) * v]) / scales
    scores = special.ndtri(special.stdtr(4, points))
    return float(np.average(scores.prod(axis=0), weights=np.exp(-(u**2 + v**2 + w**2) / 2)))


def _make_tail_dependence() -> Pair:
    """Ten returns with a t copula (P) or a Gaussian copula (Q), and equal t marginals."""
    correlation = (make_equicorrelation(10, 0.5) + make_ar1_correlation(10, 0.6)) / 2
    p = stats.multivariate_t(shape=correlation, df=4)
    normal = make_normal_sampler(np.zeros(10), correlation)
    # The t copula's entropy has a closed form. Its cross-entropy with the Gaussian copula depends
    # only on the correlations of the normal scores.
    entropy = p.entropy() - 10 * stats.t(4).entropy()
    score_correlation = linalg.toeplitz([1, *map(_compute_score_correlation, correlation[0, 1:])])
    trace = np.trace(np.linalg.solve(correlation, score_correlation))
    cross_entropy = (np.linalg.slogdet(correlation)[1] + trace - 10) / 2
    return Pair(
        wrap_scipy_distribution(p).draw,
        lambda n, rng: stats.t(4).ppf(special.ndtr(normal(n, rng))),
        float(cross_entropy - entropy),
    )


def _make_classifier_scores() -> Pair:
    """Five of six softmax outputs. P has a label shift, a lower margin and more noise."""
    centers = np.eye(6)[:, 1:] - np.eye(6)[:, :1]  # logits relative to the first class
    cov = np.eye(5) + 1
    p = make_normal_mixture([0.3, 0.25, 0.2, 0.1, 0.1, 0.05], 2.8 * centers, [1.4 * cov] * 6)
    q = make_normal_mixture([1 / 6] * 6, 4 * centers, [cov] * 6)
    return transform_pair(
        make_monte_carlo_pair(p, q),
        lambda z: special.softmax(np.c_[np.zeros(len(z)), z], axis=1)[:, 1:],
    )


def _make_intervention() -> Pair:
    """A nonlinear additive-noise model on 20 columns. P changes the noise of two mechanisms."""

    def propagate_noise(z: np.ndarray) -> np.ndarray:
        for index in range(2, 20):
            z[:, index] += 2 * np.tanh(z[:, index - 1]) - 0.6 * np.abs(z[:, index // 2 - 1])
        return z

    noise = [make_independent_pair(stats.logistic(0, 0.5), stats.logistic(0, 0.5))] * 20
    noise[6] = make_independent_pair(stats.logistic(1, 0.5), stats.logistic(0, 0.5))
    noise[13] = make_independent_pair(stats.logistic(0, 0.2), stats.logistic(0, 0.5))
    return transform_pair(concatenate_pairs(*noise), propagate_noise)


def _make_sensor_faults() -> Pair:
    """Forty spatially correlated sensors. Under P two have an offset, one a gain and one noise."""
    positions = np.random.default_rng(103).random((40, 2))
    cov = np.exp(-np.linalg.norm(positions[:, None] - positions, axis=2) / 0.7) + 0.03 * np.eye(40)
    offset, gain, noise = np.zeros(40), np.ones(40), np.zeros(40)
    offset[[4, 22]], gain[11], noise[30] = (0.4, -0.3), 1.4, 0.35
    cov_p = cov * np.outer(gain, gain) + np.diag(noise)
    return make_gaussian_pair(20 + offset, cov_p, np.full(40, 20.0), cov)


def _make_blurred_patches() -> Pair:
    """Patches of 10 × 10 pixels with Laplace DCT coefficients. P attenuates high frequencies."""
    frequencies = np.hypot(*np.indices((10, 10)))
    gains, scales = np.exp(-((frequencies / 12) ** 2)), 1 / (1 + frequencies)

    def draw_rows(n: int, rng: np.random.Generator, gain: np.ndarray | float) -> np.ndarray:
        coefficients = rng.laplace(0, gain * scales, (n, 10, 10))
        return special.expit(fft.idctn(coefficients, axes=(1, 2), norm="ortho").reshape(n, 100))

    truth = float(np.sum(gains - 1 - np.log(gains)))
    return Pair(partial(draw_rows, gain=gains), partial(draw_rows, gain=1.0), truth)


def _make_word_counts() -> Pair:
    """Counts of 150 words in documents of random length. Every fifth word's frequency changes."""
    ranks = np.arange(150)
    log_q = -np.log(ranks + 3)
    p, q = special.softmax([log_q + 0.7 * np.cos(ranks) * (ranks % 5 == 2), log_q], axis=1)

    def draw_rows(n: int, rng: np.random.Generator, frequencies: np.ndarray) -> np.ndarray:
        return 1.0 * rng.multinomial(rng.negative_binomial(3, 3 / 53, n), frequencies)

    truth = 50 * float(special.rel_entr(p, q).sum())  # the mean length is 50
    return Pair(partial(draw_rows, frequencies=p), partial(draw_rows, frequencies=q), truth)


def _make_embeddings() -> Pair:
    """Eight topics in 256 dense columns. Their weights change, and one is rare under Q."""
    centers = np.random.default_rng(104).normal(0, 1.3, (8, 8))
    p = make_normal_mixture([0.1, 0.1, 0.2, 0.05, 0.15, 0.1, 0.1, 0.2], centers, [1.0] * 8)
    q = make_normal_mixture([0.3, 0.2, 0.15, 0.12, 0.1, 0.07, 0.05, 0.01], centers, [1.0] * 8)
    rotation = np.linalg.qr(np.random.default_rng(105).standard_normal((256, 256)))[0]
    basis = rotation / np.c_[1:257] ** 0.5
    return transform_pair(
        append_noise_columns(make_monte_carlo_pair(p, q), 248), lambda z: z @ basis
    )


def _make_gene_expression() -> Pair:
    """25 modules of 20 log-normal genes. Under P two are regulated and one is less correlated."""
    rng = np.random.default_rng(106)
    baseline, correlations = rng.normal(3, 1.5, 500), np.linspace(0.2, 0.6, 25)
    blocks = [make_equicorrelation(20, correlation) for correlation in correlations]
    cov_p = linalg.block_diag(*blocks[:-1], make_equicorrelation(20, 0.45))
    effects = np.zeros((25, 20))
    effects[[3, 14]] = np.outer([0.4, -0.3], np.linspace(0, 2, 20))
    pair = make_gaussian_pair(effects.ravel(), cov_p, np.zeros(500), linalg.block_diag(*blocks))
    return transform_pair(pair, lambda z: np.exp(baseline + 0.5 * z))


APPLIED_FAMILIES = {
    "request latencies": SimulatedProblem(_make_latencies, 2000, 2000),
    "event locations": SimulatedProblem(_make_locations, 1500, 1500),
    "heaped measurements": SimulatedProblem(_make_heaped_measurements, 1500, 1500),
    "wind regimes": SimulatedProblem(partial(_make_model_pair, _make_wind_model), 700, 700),
    "online experiment": SimulatedProblem(
        partial(_make_model_pair, _make_experiment_model), 3000, 3000, [0]
    ),
    "censored survival": SimulatedProblem(_make_censored_survival, 600, 600),
    "taxi tariff": SimulatedProblem(partial(_make_model_pair, _make_trip_model), 2000, 2000, [0]),
    "resonance": SimulatedProblem(_make_resonance, 2500, 2500),
    "ordered assays": SimulatedProblem(_make_ordered_assays),
    "classifier scores": SimulatedProblem(_make_classifier_scores, 500, 2000),
    "synthetic census": SimulatedProblem(_make_synthetic_census, 2500, 2500, range(7)),
    "approved applicants": SimulatedProblem(_make_approved_applicants, 1000, 2500, [0]),
    "distant cohorts": SimulatedProblem(
        partial(_make_model_pair, _make_patient_model), 1200, 1200, [0]
    ),
    "epidemic simulator": SimulatedProblem(partial(_make_model_pair, _make_epidemic_model)),
    "tail dependence": SimulatedProblem(_make_tail_dependence, 1500, 1500),
    "survey waves": SimulatedProblem(partial(_make_model_pair, _make_survey_model), 1200, 800),
    "market baskets": SimulatedProblem(_make_baskets, 2000, 2000),
    "soft intervention": SimulatedProblem(_make_intervention, 1500, 1500),
    "identical patients": SimulatedProblem(_make_identical_patients, 800, 1200, [0, 9, 18]),
    "sensor faults": SimulatedProblem(_make_sensor_faults, 700, 2000),
    "blurred patches": SimulatedProblem(_make_blurred_patches, 1500, 1500),
    "word counts": SimulatedProblem(_make_word_counts),
    "embedding topics": SimulatedProblem(_make_embeddings, 1500, 1500),
    "gene expression": SimulatedProblem(_make_gene_expression, 800, 800),
}
