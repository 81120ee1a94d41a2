"""Building blocks for pairs of distributions whose KL divergence is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from nongauss.problems.base import Pair, Sampler

MONTE_CARLO_DRAWS = 500_000  # the truth's standard error is then about 0.002 nats


@dataclass(frozen=True)
class Distribution:
    """A sampler with its log density."""

    draw: Sampler
    log_density: Callable[[np.ndarray], np.ndarray]


def wrap_scipy_distribution(distribution: Any) -> Distribution:
    """Wrap a frozen multivariate distribution."""
    return Distribution(
        lambda n, rng: distribution.rvs(n, random_state=rng).reshape(n, -1), distribution.logpdf
    )


def make_normal_mixture(weights: Sequence[float], means: Any, covariances: Any) -> Distribution:
    """Return a mixture of Gaussians. A number as a covariance is that multiple of the identity."""
    components = [
        wrap_scipy_distribution(stats.multivariate_normal(mean, cov))
        for mean, cov in zip(means, covariances, strict=True)
    ]

    def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
        counts = rng.multinomial(n, weights)
        rows = [
            component.draw(count, rng)
            for component, count in zip(components, counts, strict=True)
            if count
        ]
        return rng.permutation(np.vstack(rows))

    def compute_log_density(rows: np.ndarray) -> np.ndarray:
        return special.logsumexp([p.log_density(rows) for p in components], 0, np.c_[weights])

    return Distribution(draw_rows, compute_log_density)


def make_clayton_copula(d: int, strength: float) -> Distribution:
    """Return the Clayton copula: uniform columns that are small together."""

    def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
        frailty = rng.gamma(1 / strength, size=(n, 1))
        return (1 + rng.exponential(size=(n, d)) / frailty) ** (-1 / strength)

    def compute_log_density(rows: np.ndarray) -> np.ndarray:
        joint = (d + 1 / strength) * np.log(np.sum(rows**-strength, axis=1) - d + 1)
        constant = np.log1p(strength * np.arange(d)).sum()
        return constant - (1 + strength) * np.log(rows).sum(axis=1) - joint

    return Distribution(draw_rows, compute_log_density)


def make_bayesian_network(*conditionals: Callable[[np.ndarray], Any]) -> Distribution:
    """Return a Bayesian network. A conditional maps the earlier columns to a scipy distribution."""

    def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
        columns = np.empty((len(conditionals), n))
        for index, conditional in enumerate(conditionals):
            columns[index] = conditional(columns[:index]).rvs(size=n, random_state=rng)
        return columns.T

    def compute_log_density(rows: np.ndarray) -> np.ndarray:
        total = np.zeros(len(rows))
        for index, conditional in enumerate(conditionals):
            factor = conditional(rows.T[:index])
            total += (factor.logpmf if hasattr(factor, "logpmf") else factor.logpdf)(rows[:, index])
        return total

    return Distribution(draw_rows, compute_log_density)


def make_monte_carlo_pair(p: Distribution, q: Distribution) -> Pair:
    """Return the pair, with its truth averaged over draws from P with the true densities."""
    rows = p.draw(MONTE_CARLO_DRAWS, np.random.default_rng(0))
    return Pair(p.draw, q.draw, float(np.mean(p.log_density(rows) - q.log_density(rows))))


def make_independent_pair(p: Any, q: Any, d: int = 1) -> Pair:
    """Return d independent columns from each scipy distribution, with the truth by quadrature."""
    points = p.ppf(special.ndtr(scores := np.linspace(-6, 6, 20_001)))
    name = "logpmf" if hasattr(p, "logpmf") else "logpdf"
    log_p, log_q = getattr(p, name)(points), getattr(q, name)(points)
    is_finite = np.isfinite(log_p)  # the outermost quantiles can round onto a pole of the density
    return Pair(
        lambda n, rng: p.rvs((n, d), random_state=rng).astype(float),
        lambda n, rng: q.rvs((n, d), random_state=rng).astype(float),
        d
        * float(
            np.average(
                log_p[is_finite] - log_q[is_finite], weights=stats.norm.pdf(scores[is_finite])
            )
        ),
    )


def append_noise_columns(pair: Pair, column_count: int) -> Pair:
    """Append columns of standard normal noise to both samples."""
    return concatenate_pairs(pair, make_independent_pair(stats.norm(), stats.norm(), column_count))


def concatenate_pairs(*pairs: Pair) -> Pair:
    """Put independent pairs side by side: their divergences add."""
    return Pair(
        lambda n, rng: np.hstack([pair.p(n, rng) for pair in pairs]),
        lambda n, rng: np.hstack([pair.q(n, rng) for pair in pairs]),
        sum(pair.truth for pair in pairs),
    )


def transform_pair(pair: Pair, transform: Callable[[np.ndarray], np.ndarray]) -> Pair:
    """Pass both samples through one invertible map, which leaves the divergence as it was."""
    return Pair(
        lambda n, rng: transform(pair.p(n, rng)),
        lambda n, rng: transform(pair.q(n, rng)),
        pair.truth,
    )


def mix_columns(pair: Pair, seed: int = 0) -> Pair:
    """Pass both samples through one random matrix."""

    def multiply_rows(rows: np.ndarray) -> np.ndarray:
        return rows @ np.random.default_rng(seed).standard_normal((rows.shape[1],) * 2)

    return transform_pair(pair, multiply_rows)


def make_radial_pair(p_radius: Any, q_radius: Any, d: int) -> Pair:
    """Return two spherically symmetric distributions, given the distributions of their radii."""

    def make_sampler(radius: Sampler) -> Sampler:
        def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
            directions = rng.standard_normal((n, d))
            return radius(n, rng) * directions / np.linalg.norm(directions, axis=1, keepdims=True)

        return draw_rows

    radii = make_independent_pair(p_radius, q_radius)
    return Pair(make_sampler(radii.p), make_sampler(radii.q), radii.truth)


def make_ar1_correlation(d: int, correlation: float) -> np.ndarray:
    """Return the AR(1) correlation matrix."""
    return correlation ** np.abs(np.subtract.outer(np.arange(d), np.arange(d)))


def make_equicorrelation(d: int, correlation: float) -> np.ndarray:
    """Return the matrix with one correlation between all columns."""
    return correlation + (1 - correlation) * np.eye(d)


def make_random_covariance(d: int, seed: int) -> np.ndarray:
    """Return a dense covariance near the identity: a Wishart draw with 4d degrees of freedom."""
    root = np.random.default_rng(seed).standard_normal((4 * d, d))
    return root.T @ root / (4 * d)


def make_categorical_pair(p: ArrayLike, q: ArrayLike) -> Pair:
    """Return one column of level codes 0, 1, ..., given each level's weight under P and Q."""
    p, q = (np.divide(weights, np.asarray(weights).sum()) for weights in (p, q))
    return Pair(
        lambda n, rng: rng.choice(len(p), (n, 1), p=p).astype(float),
        lambda n, rng: rng.choice(len(q), (n, 1), p=q).astype(float),
        float(special.rel_entr(p, q).sum()),
    )


def make_disjoint_mixture(p: ArrayLike, q: ArrayLike, components: Sequence[Pair]) -> Pair:
    """Mix pairs whose supports are disjoint, with weights p and q. The chain rule gives the KL."""

    def make_sampler(draw_labels: Sampler, samplers: list[Sampler]) -> Sampler:
        def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
            labels = draw_labels(n, rng)[:, 0].astype(int)
            return np.stack([sampler(n, rng) for sampler in samplers])[labels, np.arange(n)]

        return draw_rows

    labels = make_categorical_pair(p, q)
    return Pair(
        make_sampler(labels.p, [component.p for component in components]),
        make_sampler(labels.q, [component.q for component in components]),
        labels.truth + float(np.average([c.truth for c in components], weights=np.asarray(p))),
    )


def make_constant_pair(value: float, d: int = 1) -> Pair:
    """Return d columns that hold `value` in both samples. NaN gives missing values."""

    def draw_rows(n: int, rng: np.random.Generator) -> np.ndarray:
        return np.full((n, d), value, dtype=float)

    return Pair(draw_rows, draw_rows, 0.0)
