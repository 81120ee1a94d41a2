"""Each density model against the closed-form log ratio of a pair that it can represent."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nongauss.divergence.density_ratio.fit import LEARNERS
from nongauss.divergence.density_ratio.learners.gaussian import _fill_residuals


@pytest.fixture
def measure_error(encode_features):
    """Return a learner's mean absolute error over the rows of x."""

    def measure_learner_error(name, x, y, compute_truth):
        features, labels, values = encode_features(x, y)
        log_ratios = LEARNERS[name](features, labels).predict(features)
        return np.mean(np.abs(log_ratios[labels] - compute_truth(values[labels])))

    return measure_learner_error


def test_gaussian_matches_scipy(measure_error, rng):
    p = stats.multivariate_normal([1, 0, 0], 0.5 * np.eye(3))
    q = stats.multivariate_normal(np.zeros(3), 0.6 + 0.4 * np.eye(3))
    x, y = p.rvs(4000, rng), q.rvs(4000, rng)
    assert measure_error("Gaussian", x, y, lambda z: p.logpdf(z) - q.logpdf(z)) < 0.12


def test_gaussian_likelihood_matches_entropy(encode_features, rng):
    features, labels, _ = encode_features(*rng.normal(size=(2, 2000, 3)) @ rng.normal(size=(3, 3)))
    expected = -(3 + np.linalg.slogdet(np.cov(features.numbers.T))[1]) / 2
    for name in ("Gaussian", "copula", "rotated copula"):
        likelihood = LEARNERS[name](features, labels).log_likelihood / len(labels)
        assert likelihood == pytest.approx(expected, abs=0.03)


def test_missing_entries_are_marginalized_exactly(rng):
    covariance = np.cov(rng.normal(size=(6, 12)))
    precision, residuals = np.linalg.inv(covariance), rng.normal(size=(20, 6))
    observed = (rng.random((20, 6)) < 0.6) | (np.arange(6) == 0)
    filled = np.where(observed, residuals, np.nan)
    log_dets = np.linalg.slogdet(precision)[1] - _fill_residuals(filled, precision)
    for row, mask, log_det in zip(filled, observed, log_dets, strict=True):
        expected = stats.multivariate_normal(cov=covariance[np.ix_(mask, mask)]).logpdf(row[mask])
        actual = (log_det - row @ precision @ row - mask.sum() * np.log(2 * np.pi)) / 2
        assert actual == pytest.approx(expected)


def test_gaussian_finds_the_levels_whose_mean_moved(measure_error, rng):
    def sample_table(shift):
        level = rng.integers(20, size=4000)
        return pd.DataFrame(
            {"level": pd.Categorical(level + 10), "value": rng.normal(level + shift * (level == 3))}
        )

    def compute_truth(z):
        return (z[:, 0] == 3) * (2 * (z[:, 1] - 3) - 2)

    assert measure_error("Gaussian", sample_table(2), sample_table(0), compute_truth) < 0.08


def test_copula_matches_skewed_marginals(measure_error, rng):
    p, q = stats.gamma(2), stats.gamma(3)
    x, y = p.rvs((4000, 3), rng), q.rvs((4000, 3), rng)
    assert measure_error("copula", x, y, lambda z: np.sum(p.logpdf(z) - q.logpdf(z), 1)) < 0.2


def test_copula_finds_the_ends_of_a_support(measure_error, rng):
    x, y = rng.uniform(-1, 1, (4000, 2)), rng.uniform(-2, 2, (4000, 2))
    assert measure_error("copula", x, y, lambda z: np.log(4)) < 0.15


def test_rotated_copula_matches_mixed_sources(measure_error, rng):
    p, q, mixing = stats.laplace(0.7), stats.laplace(), rng.normal(size=(3, 3))

    def compute_truth(z):
        sources = z @ np.linalg.inv(mixing)
        return np.sum(p.logpdf(sources) - q.logpdf(sources), axis=1)

    x, y = p.rvs((4000, 3), rng) @ mixing, q.rvs((4000, 3), rng) @ mixing
    assert measure_error("rotated copula", x, y, compute_truth) < 0.25


def test_mixture_matches_cluster_weights(measure_error, rng):
    x, y = (rng.normal(size=(2000, 3)) + 8 * (rng.random((2000, 1)) < w) for w in (0.8, 0.3))
    assert (
        measure_error("mixture", x, y, lambda z: np.log(np.where(z.mean(1) > 4, 8 / 3, 2 / 7)))
        < 0.1
    )


def test_frequencies_match_a_markov_chain(measure_error, rng):
    x, y = (np.cumsum(rng.random((3000, 6)) < [0.5, *[w] * 5], axis=1) % 2 for w in (0.15, 0.35))

    def compute_truth(z):
        return np.log(np.where(np.diff(z) != 0, 0.15 / 0.35, 0.85 / 0.65)).sum(axis=1)

    assert measure_error("frequencies", x, y, compute_truth) < 0.15


def test_mixture_matches_elliptical_tails(measure_error, rng):
    p, q = (stats.multivariate_t(shape=0.5 + 0.5 * np.eye(5), df=df) for df in (30, 3))
    x, y = p.rvs(3000, rng), q.rvs(3000, rng)
    assert measure_error("mixture", x, y, lambda z: p.logpdf(z) - q.logpdf(z)) < 0.2


def test_mixture_matches_correlations_that_depend_on_a_category(measure_error, rng):
    components = [stats.multivariate_normal(cov=[[1, r], [r, 1]]) for r in (0, 0.8, -0.8)]

    def sample_table(first, second):
        kind = rng.random((3000, 1)) < 0.5
        return np.c_[np.where(kind, first.rvs(3000, rng) + 2, second.rvs(3000, rng)), kind]

    def compute_truth(z):
        q, first, second = (c.logpdf(z[:, :2] - 2 * z[:, 2:]) for c in components)
        return np.where(z[:, 2], first, second) - q

    x, y = sample_table(*components[1:]), sample_table(components[0], components[0])
    assert measure_error("mixture", x, y, compute_truth) < 0.15


@pytest.mark.parametrize("name", ["Gaussian", "copula"])
def test_imputation_does_not_leak_held_out_rows(name, encode_features, rng):
    x, y = rng.normal(size=(2, 1000, 20))
    x[:500], y[:500] = np.nan, np.nan
    features, labels, _ = encode_features(x, y)
    log_ratios = LEARNERS[name](features, labels).predict(features)
    assert log_ratios[labels].mean() - log_ratios[~labels].mean() < 0.02


def test_copula_matches_nested_uniforms(measure_error, rng):
    x, y = rng.random((500, 10)), 6 * rng.random((500, 10)) - 2.5
    assert measure_error("copula", x, y, lambda z: 10 * np.log(6)) < 1.2
