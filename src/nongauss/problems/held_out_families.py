"""Simulated problems written without access to the default KL estimator, and not used to tune it.

A model's parameter `change` is 1 for P and 0 for Q.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import expit, gammaln

from nongauss.problems import distributions as blocks
from nongauss.problems.base import Pair, make_gaussian_pair
from nongauss.problems.distributions import Distribution
from nongauss.problems.simulated import SimulatedProblem


@dataclass(frozen=True)
class _Hurdle:
    """A draw from the continuous `base` with probability `rate`, and `fill_value` otherwise."""

    rate: Any
    base: Any
    fill_value: float = np.nan

    def rvs(self, size: int, random_state: np.random.Generator) -> np.ndarray:
        values = self.base.rvs(size=size, random_state=random_state)
        return np.where(random_state.random(size) < self.rate, values, self.fill_value)

    def logpdf(self, values: np.ndarray) -> np.ndarray:
        is_filled = np.isnan(values) | (values == self.fill_value)
        log_density = np.log(self.rate) + self.base.logpdf(values)
        return np.where(is_filled, np.log1p(-self.rate), log_density)


def _make_star_model(change: int) -> Distribution:
    """Colour and magnitude along a curved sequence. P is redder and has a larger scatter."""
    return blocks.make_bayesian_network(
        lambda z: stats.gamma(5, scale=0.2 + 0.02 * change),
        lambda z: stats.t(5, 4 * z[0] + np.sin(4 * z[0]) - 0.25 * change, 0.25 + 0.08 * change),
    )


def _make_posterior_model(change: int) -> Distribution:
    """A hierarchical log scale, mean and six effects (Q), and a factorised approximation (P)."""
    return blocks.make_bayesian_network(
        lambda z: stats.norm(0, 0.3 if change else 0.6),
        lambda z: stats.norm(0, 0.45 if change else 1),
        *[lambda z: stats.norm(0, 0.9) if change else stats.norm(z[1], np.exp(z[0]))] * 6,
    )


def _make_rainfall_model(change: int) -> Distribution:
    """Five days of precipitation. P has less persistence and more frequent small amounts."""

    def make_day(z: np.ndarray) -> _Hurdle:
        rate = 0.25 + 0.15 * change + (0.4 - 0.2 * change) * (z[-1] > 0)
        return _Hurdle(rate, stats.gamma(0.8, scale=7 - 2.5 * change + np.sqrt(z[-1])), 0)

    return blocks.make_bayesian_network(
        lambda z: _Hurdle(0.45, stats.gamma(0.8, scale=7), 0), *[make_day] * 4
    )


def _make_population_model(change: int) -> Distribution:
    """Eight counts from a stochastic Ricker map. P has a higher growth rate."""

    def make_count(z: np.ndarray) -> Any:
        mean = 1 + z[-1] * np.exp((1.7 + 0.4 * change) * (1 - z[-1] / 60))
        return stats.nbinom(25, 25 / (25 + mean))

    return blocks.make_bayesian_network(lambda z: stats.randint(10, 100), *[make_count] * 7)


def _make_housing_model(change: int) -> Distribution:
    """Listings in two years. The price premium moves from central districts to large homes."""
    return blocks.make_bayesian_network(
        lambda z: stats.binom(11, 0.4 + 0.03 * change),  # district
        lambda z: stats.lognorm(0.4, scale=60 + 7 * z[0]),  # floor area
        lambda z: stats.binom(7, expit(z[1] / 70 - 1.8)),  # rooms
        lambda z: _Hurdle(0.85, stats.weibull_min(1.5, scale=70 - 4 * z[0])),  # building age
        lambda z: _Hurdle(expit(z[0] / 2 - 2), stats.lognorm(0.6, scale=2 * z[1]), 0),  # garden
        lambda z: stats.lognorm(  # price
            0.2, scale=4e3 * z[1] * (z[1] / 70) ** (0.25 * change) / (1 + z[0] / (6 + 2 * change))
        ),
        lambda z: stats.geom(0.02 + 0.012 * change),  # days listed
    )


def _make_payroll_model(change: int) -> Distribution:
    """Employee records (P), and synthetic records that omit an interaction and a threshold (Q)."""
    return blocks.make_bayesian_network(
        lambda z: stats.binom(5, 0.4),  # department
        lambda z: stats.bernoulli(0.45),  # degree
        lambda z: stats.gamma(2, scale=5),  # experience
        lambda z: stats.binom(4, expit(z[2] / 7 - 2 + 0.6 * z[1])),  # grade
        lambda z: stats.lognorm(  # salary
            0.15, scale=35 + 9 * z[3] + 1.1 * z[2] * (z[1] if change else 0.45)
        ),
        lambda z: _Hurdle(  # bonus
            0.15 + 0.6 * (z[3] > 1) if change else 0.46, stats.gamma(3, scale=z[4] / 30), 0
        ),
        lambda z: stats.poisson(3 + z[0] % 3),  # absences
        lambda z: stats.bernoulli(expit(-1 - z[2] / 10)),  # resignation
    )


def _make_trial_model(change: int) -> Distribution:
    """Site, baseline and five visits with missing scores. Treatment helps high baselines more."""

    def make_visit(z: np.ndarray) -> _Hurdle:
        previous = np.where(np.isnan(z[-1]), z[1], z[-1])
        mean = 0.6 * previous + 0.35 * z[1] - change * z[1] ** 2 / 600
        return _Hurdle(0.9 - 0.03 * change - 0.4 * np.isnan(z[-1]), stats.norm(mean, 3.5))

    return blocks.make_bayesian_network(
        lambda z: stats.randint(0, 8), lambda z: stats.norm(22 + z[0] / 2, 5), *[make_visit] * 5
    )


def _make_flow_model(change: int) -> Distribution:
    """Network flows at two sites that differ in every column."""
    return blocks.make_bayesian_network(
        lambda z: stats.binom(7, 0.25 + 0.2 * change),  # service
        lambda z: stats.bernoulli(expit(z[0] / 2 - 1 + change)),  # encryption
        lambda z: stats.geom(1 / (4 + 3 * z[0] + 14 * change)),  # packets
        lambda z: stats.lognorm(0.45, scale=(1 + z[2]) * (200 + 350 * change)),  # bytes
        lambda z: stats.lognorm(0.8 - 0.2 * change, scale=z[2] / (8 + 22 * change)),  # duration
        lambda z: stats.binom(z[2].astype(int), 0.02 + 0.04 * change),  # retransmissions
        lambda z: _Hurdle(0.7 + 0.2 * change, stats.lognorm(0.6, scale=40 - 24 * change)),  # RTT
        lambda z: stats.beta(2 + 2 * change, 4 - z[1]),  # upstream fraction
    )


def _make_subscriber_model(change: int) -> Distribution:
    """Subscribers in two months, with twelve usage columns. Three columns drift slightly."""

    def make_usage(z: np.ndarray) -> Any:
        if len(z) % 3 == 0:
            return stats.poisson(z[1] * (1 + 0.35 * change * (len(z) == 6)))
        median = z[1] * len(z) * (1 + 0.3 * change * (len(z) == 10))
        return _Hurdle(0.9 - 0.12 * change * (len(z) == 4), stats.lognorm(0.7, scale=median))

    return blocks.make_bayesian_network(
        lambda z: stats.binom(3, 0.3), lambda z: stats.gamma(2 + z[0]), *[make_usage] * 12
    )


def _make_identical_accounts() -> Pair:
    """Two independent subscribers and one listing per row, from one model in both samples."""
    models = [_make_subscriber_model(0), _make_subscriber_model(1), _make_housing_model(0)]
    return blocks.concatenate_pairs(*(Pair(model.draw, model.draw, 0.0) for model in models))


def _make_return_model(change: int) -> Distribution:
    """Twelve returns from a two-regime mixture. P's volatile regime is likelier and correlated."""
    calm = blocks.make_ar1_correlation(12, 0.3)
    volatile = 3 * blocks.make_equicorrelation(12, 0.4 + 0.35 * change)
    weights, means = [0.85 - 0.25 * change, 0.15 + 0.25 * change], np.outer([0.05, -0.3], [1] * 12)
    return blocks.make_normal_mixture(weights, means, [calm, volatile])


def _make_cytometry() -> Pair:
    """Sixteen channels of five cell types. P has other proportions and a batch effect on six."""
    rng = np.random.default_rng(201)
    centers, offsets = 3.0 * rng.integers(0, 2, (5, 6)), rng.normal(0, 0.5, (5, 6))
    covariances = [0.5 * blocks.make_random_covariance(6, 202 + index) for index in range(5)]
    p = blocks.make_normal_mixture([0.2, 0.3, 0.2, 0.2, 0.1], centers + offsets + 0.4, covariances)
    q = blocks.make_normal_mixture([0.4, 0.3, 0.15, 0.1, 0.05], centers, covariances)
    spillover = blocks.make_ar1_correlation(16, 0.25)
    pair = blocks.append_noise_columns(blocks.make_monte_carlo_pair(p, q), 10)
    return blocks.transform_pair(pair, lambda z: np.sinh(z / 1.5) @ spillover)


def _make_arm_positions() -> Pair:
    """Joint coordinates of a planar three-link arm. P's angles are coupled and more constrained."""
    cov = 0.16 * blocks.make_ar1_correlation(3, -0.6)
    angles = make_gaussian_pair([0.8, 0.9, 0.2], cov, [0.7, 0.7, 0.3], 0.3 * np.eye(3))

    def compute_positions(z: np.ndarray) -> np.ndarray:
        joints = np.cumsum((1 + 0.05 * z[:, 3:]) * np.exp(1j * z[:, :3].cumsum(axis=1)), axis=1)
        return np.c_[joints.real, joints.imag]

    return blocks.transform_pair(blocks.append_noise_columns(angles, 3), compute_positions)


def _make_screened_parts() -> Pair:
    """Twenty correlated dimensions. P is Q truncated to tolerances on three linear combinations."""
    factors = [
        blocks.make_independent_pair(stats.truncnorm(*limits), stats.norm())
        for limits in [(-1.5, 1.5), (-0.8, 3), (-2, 1.2)]
    ]
    basis = np.linalg.cholesky(blocks.make_ar1_correlation(20, 0.7)).T[np.arange(20) * 7 % 20]
    pair = blocks.append_noise_columns(blocks.concatenate_pairs(*factors), 17)
    return blocks.transform_pair(pair, lambda z: 10 + 0.02 * z @ basis)


def _make_taxon_model(change: int) -> Distribution:
    """Dirichlet-multinomial counts of 10 taxa, without the remainder of 200 reads."""
    weights = np.r_[12 / np.arange(2, 12) * np.exp(0.45 * change * np.cos(2 * np.arange(10))), 8]

    def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
        return 1.0 * rng.multinomial(200, rng.dirichlet(weights, n))[:, :10]

    def compute_log_density(rows: np.ndarray) -> np.ndarray:
        """Omit the multinomial coefficient, which P and Q share."""
        terms = gammaln(np.c_[rows, 200 - rows.sum(axis=1)] + weights) - gammaln(weights)
        return terms.sum(axis=1) + gammaln(weights.sum()) - gammaln(200 + weights.sum())

    return Distribution(draw_rows, compute_log_density)


def _make_load_profiles() -> Pair:
    """48 half-hourly loads with autoregressive logarithms. P has a night peak and more noise."""
    hours = np.arange(48) / 2
    mean = 0.6 * np.cos((hours - 19) * np.pi / 12) + 0.3 * np.cos((hours - 8) * np.pi / 6)
    peak = np.exp(-(((hours - 2.5) / 1.5) ** 2))
    cov = 0.1 + 0.15 * blocks.make_ar1_correlation(48, 0.8)
    cov_p = cov + 0.4 * np.outer(peak, peak) + 0.008 * np.eye(48)
    return blocks.transform_pair(make_gaussian_pair(mean + 0.4 * peak, cov_p, mean, cov), np.exp)


def _make_genotypes() -> Pair:
    """Allele counts at 60 pairs of linked loci, with drift in the haplotype frequencies."""
    rng, loci = np.random.default_rng(210), []
    cells = (np.add.outer([0, 1, 3, 4], [0, 1, 3, 4])).ravel()  # two base-3 digits per genotype
    for _ in range(60):
        q = rng.dirichlet([14, 3, 3, 8])
        p = rng.dirichlet(150 * q)
        weights = (np.bincount(cells, np.outer(h, h).ravel()) for h in (p, q))
        loci.append(blocks.make_categorical_pair(*weights))
    return blocks.transform_pair(blocks.concatenate_pairs(*loci), lambda z: np.c_[z // 3, z % 3])


def _make_spectra() -> Pair:
    """200 wavelengths with eight absorption bands. P changes two concentrations and adds a band."""
    bands = np.exp(-(((np.arange(200) - np.c_[15:200:22]) / 12) ** 2))
    means = np.array([[1, 1.15, 1, 1, 1, 0.9, 1, 1, 0.02], [1] * 8 + [0]]) @ bands
    scales = np.array([[0.2] * 8 + [0.02], [0.2] * 8 + [0]])
    cov_p, cov_q = (bands.T * scale**2 @ bands + 0.05**2 * np.eye(200) for scale in scales)
    return make_gaussian_pair(means[0], cov_p, means[1], cov_q)


def _make_activations() -> Pair:
    """500 leaky ReLU units of dense mixed factors. Four of the leading factors change."""
    rotation = np.linalg.qr(np.random.default_rng(211).standard_normal((500, 500)))[0]
    basis = rotation * (0.4 + 10 / np.c_[1:501] ** 0.7)
    leading = blocks.concatenate_pairs(
        blocks.make_independent_pair(stats.logistic(0.6, 0.6), stats.logistic(0, 0.55), 2),
        blocks.append_noise_columns(blocks.make_independent_pair(stats.norm(), stats.norm()), 3),
        blocks.make_independent_pair(stats.gumbel_r(0.3, 0.8), stats.norm(), 2),
    )
    pair = blocks.transform_pair(blocks.append_noise_columns(leading, 492), lambda z: z @ basis)
    return blocks.transform_pair(pair, lambda z: np.maximum(z, 0.2 * z))


def _make_problem(
    make_model: Callable[[int], Distribution], n: int, m: int, text_columns: Sequence[int] = ()
) -> SimulatedProblem:
    """Return `make_model(1)` against `make_model(0)`, with a Monte Carlo truth."""
    return SimulatedProblem(
        lambda: blocks.make_monte_carlo_pair(make_model(1), make_model(0)), n, m, text_columns
    )


HELD_OUT_FAMILIES = {
    "claim severities": SimulatedProblem(
        lambda: blocks.make_independent_pair(stats.lognorm(0.8, scale=1.5), stats.fisk(1.6))
    ),
    "stellar sequence": _make_problem(_make_star_model, 800, 800),
    "flood copula": _make_problem(
        lambda change: blocks.make_clayton_copula(3, 1 + change), 600, 600
    ),
    "daily rainfall": _make_problem(_make_rainfall_model, 2000, 2000),
    "arm positions": SimulatedProblem(_make_arm_positions),
    "housing listings": _make_problem(_make_housing_model, 1500, 1500, [0]),
    "longitudinal trial": _make_problem(_make_trial_model, 500, 500, [0]),
    "variational posterior": _make_problem(_make_posterior_model, 2000, 2000),
    "population cycles": _make_problem(_make_population_model, 1000, 1000),
    "synthetic payroll": _make_problem(_make_payroll_model, 1500, 1500, [0]),
    "network flows": _make_problem(_make_flow_model, 1500, 1500, [0]),
    "taxon counts": _make_problem(_make_taxon_model, 600, 900),
    "return regimes": _make_problem(_make_return_model, 750, 2000),
    "subscriber drift": _make_problem(_make_subscriber_model, 2000, 2000, [0]),
    "cytometry batches": SimulatedProblem(_make_cytometry, 2000, 2000),
    "screened parts": SimulatedProblem(_make_screened_parts, 1200, 1200),
    "component lifetimes": SimulatedProblem(
        lambda: blocks.make_independent_pair(stats.weibull_min(3, scale=0.7), stats.gamma(1.2), 4)
    ),
    "identical accounts": SimulatedProblem(_make_identical_accounts, 1000, 1500, [0, 14, 28]),
    "load profiles": SimulatedProblem(_make_load_profiles, 1500, 700),
    "linked genotypes": SimulatedProblem(_make_genotypes, 1500, 1500),
    "absorption spectra": SimulatedProblem(_make_spectra, 1200, 1200),
    "layer activations": SimulatedProblem(_make_activations),
}
