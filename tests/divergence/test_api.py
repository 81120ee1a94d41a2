import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import integrate, stats
from sklearn.datasets import load_breast_cancer

import nongauss as ng
from nongauss.problems.families import FAMILIES


def estimate_kl(x, y):
    return ng.kl_divergence(x, y).estimate


def assert_accurate(result, truth, tolerance):
    assert result.estimate == pytest.approx(truth, abs=tolerance)
    assert result.interval[0] <= truth <= result.interval[1]


@pytest.fixture
def shifted(rng):
    """Three columns, with a divergence of 0.5."""
    x, y = rng.normal(size=(2, 1500, 3))
    return x, y + np.array([1, 0, 0])


@pytest.mark.parametrize(
    "family",
    [
        *("shift 2", "dense covariances", "nested uniforms", "skewed copula", "multivariate t"),
        *("bent shift", "cluster drift", "mixed exponentials", "narrow bump", "rings"),
    ],
)
def test_kl_divergence_matches_simulated_truth(family):
    pair = FAMILIES[family](4)
    assert estimate_kl(*pair.sample(1500, 1500, 0)) == pytest.approx(pair.truth, rel=0.15, abs=0.08)


def test_kl_divergence_is_accurate_beyond_screening_rows():
    pair = FAMILIES["gamma shape"](2)
    assert estimate_kl(*pair.sample(40_000, 30_000, 0)) == pytest.approx(pair.truth, abs=0.02)


def test_kl_divergence_of_same_rows_is_exactly_zero(shifted, rng):
    assert estimate_kl(shifted[0], rng.permutation(shifted[0])) == 0
    assert estimate_kl([1, 1, 1], [1, 1, 1]) == 0


def test_kl_divergence_of_tiny_difference_is_not_snapped_to_zero(rng):
    x, y = rng.normal(size=(2, 1000, 3))
    assert 0 < abs(estimate_kl(x, y + 0.01)) < 0.02


def test_kl_divergence_is_invariant_to_row_order(rng):
    x, y = (np.c_[z.round(1), z > 0, z**2 + rng.random(z.shape)] for z in rng.normal(size=(2, 300)))
    assert estimate_kl(rng.permutation(x), rng.permutation(y + 0.5)) == estimate_kl(x, y + 0.5)


def test_kl_divergence_is_invariant_to_column_order():
    features, target = load_breast_cancer(return_X_y=True)
    x, y = np.split(np.c_[features[:, :8], target], [250])
    assert estimate_kl(x[:, ::-1], y[:, ::-1]) == estimate_kl(x, y) > 0


def test_kl_divergence_is_invariant_to_units(shifted):
    rescaled = [rows * [1e-3, 1, 1e3] + [5, -1e6, 0] for rows in shifted]
    assert estimate_kl(*rescaled) == pytest.approx(estimate_kl(*shifted), abs=1e-6)


def test_kl_divergence_ignores_constant_and_collinear_columns(shifted):
    wider = [np.c_[rows, np.ones((len(rows), 5)), rows.sum(axis=1)] for rows in shifted]
    assert estimate_kl(*wider) == pytest.approx(estimate_kl(*shifted), abs=1e-6)


def test_kl_divergence_is_unaffected_by_nonlinear_derived_column(rng):
    def sample_rows(shift):
        height, weight = rng.normal(1.7, 0.1, 2000), rng.normal(75 + shift, 10, 2000)
        return np.c_[height, weight, weight / height**2]

    result = ng.kl_divergence(sample_rows(5), sample_rows(0))
    assert_accurate(result, 0.125, 0.04)
    assert result.interval[1] < 0.3


def test_kl_divergence_is_robust_to_repeated_rows(shifted, rng):
    x, y = shifted
    assert np.isfinite(estimate_kl([0, 0, 1, 2], [0.5, 1.5, 2.5]))
    assert estimate_kl(np.vstack([x, x[:1]]), y) == pytest.approx(estimate_kl(x, y), abs=0.02)
    assert estimate_kl(rng.choice(x, len(x)), y) == pytest.approx(estimate_kl(x, y), abs=0.1)


def test_kl_divergence_from_collapsed_generator_is_large(rng):
    collapsed = rng.normal(size=(30, 4))[rng.integers(30, size=1500)]
    assert estimate_kl(rng.normal(size=(1500, 4)), collapsed) > 1


@pytest.mark.parametrize(
    ("p", "q", "d"),
    [
        (stats.poisson(3), stats.poisson(4), 3),
        (stats.poisson(50), stats.poisson(54), 3),
        (stats.bernoulli(0.3), stats.bernoulli(0.5), 3),
        (stats.bernoulli(0.1), stats.bernoulli(0.12), 100),
    ],
)
def test_kl_divergence_of_counts_matches_closed_form(p, q, d, rng):
    support = np.arange(p.ppf(1 - 1e-12) + 1)
    x, y = (distribution.rvs((3000, d), random_state=rng) for distribution in (p, q))
    assert estimate_kl(x, y) == pytest.approx(
        d * stats.entropy(p.pmf(support), q.pmf(support)), abs=0.06
    )


def test_kl_divergence_of_rounded_values_matches_closed_form(rng):
    x, y = rng.normal(size=(2, 4000))
    p, q = (np.diff(stats.norm.cdf(np.arange(-5.5, 6), shift)) for shift in (0, 1))
    assert estimate_kl(x.round(), (y + 1).round()) == pytest.approx(stats.entropy(p, q), abs=0.06)


def test_kl_divergence_of_heaped_values_matches_closed_form(rng):
    grid = np.arange(41.0, 161)
    exact = stats.norm.pdf(grid, 100, 15)
    rounded = np.bincount(((grid + 4) // 10 * 10 - 41).clip(0).astype(int), exact)
    p, q = ((1 - w) * exact + w * rounded for w in (0.5, 0.1))
    x, y = (rng.choice(grid, (2000, 2), p=mass / mass.sum()) for mass in (p, q))
    assert_accurate(ng.kl_divergence(x, y), 2 * stats.entropy(p, q), 0.1)


def test_kl_divergence_of_zero_inflated_values_matches_closed_form(rng):
    x, y = ((rng.random(4000) > zero) * rng.exponential(size=4000) for zero in (0.2, 0.6))
    assert estimate_kl(x, y) == pytest.approx(stats.entropy([0.2, 0.8], [0.6, 0.4]), abs=0.05)


def test_kl_divergence_counts_a_category_and_its_proxy_once(rng):
    def sample_table(fraction):
        kind = rng.random(2000) < fraction
        return pd.DataFrame({"kind": np.where(kind, "a", "b"), "size": rng.normal(3 * kind)})

    truth = stats.entropy([0.7, 0.3], [0.3, 0.7])
    assert estimate_kl(sample_table(0.7), sample_table(0.3)) == pytest.approx(truth, abs=0.06)


def test_kl_divergence_uses_every_category_level(rng):
    means = rng.permutation(np.linspace(-2, 2, 60))

    def sample_table(shift):
        store = rng.integers(60, size=5000)
        value = rng.normal(means[store] - shift * (store >= 54) * np.sign(means[store]))
        return pd.DataFrame({"store": pd.Categorical(store), "value": value})

    assert_accurate(ng.kl_divergence(sample_table(2), sample_table(0)), 0.2, 0.05)


def test_kl_divergence_counts_missing_values_as_a_value(shifted, rng):
    x, y = (rows[:, 1:].copy() for rows in shifted)
    x[rng.random(len(x)) < 0.3, 0] = y[rng.random(len(y)) < 0.05, 0] = np.nan
    result = ng.kl_divergence(x, y)
    assert result.missing == (np.isnan(x).sum(), np.isnan(y).sum())
    assert result.estimate == pytest.approx(stats.entropy([0.3, 0.7], [0.05, 0.95]), abs=0.08)


def test_kl_divergence_extrapolates_through_missing_values(rng):
    x, y = rng.normal(size=(2, 3000, 2))
    y[:, 1] = 0.9 * y[:, 0] + np.sqrt(0.19) * y[:, 1]
    x[rng.random(x.shape) < 0.2] = y[rng.random(y.shape) < 0.2] = np.nan
    complete = ng.gaussian_kl([0, 0], np.eye(2), [0, 0], [[1, 0.9], [0.9, 1]])
    assert_accurate(ng.kl_divergence(x, y), 0.64 * complete, 0.35)


def test_kl_divergence_of_embeddings_respects_mixture_bound(rng):
    def sample_topic(loadings, n):
        rows = rng.normal(size=(n, 20)) @ loadings + rng.normal(size=(n, 64))
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    first, second = rng.normal(size=(2, 20, 64))
    y = np.r_[sample_topic(first, 500), sample_topic(second, 500)]
    assert_accurate(ng.kl_divergence(sample_topic(first, 1000), y), np.log(2), 0.1)


def test_kl_divergence_of_wide_null_has_zero_in_its_interval(rng):
    result = ng.kl_divergence(*rng.normal(size=(2, 100, 300)))
    assert result.interval == (0, np.inf)
    assert result.estimate < 0.5


def test_kl_divergence_of_correct_metropolis_chain_is_near_zero(rng):
    chain = [np.zeros(2)]
    for step, uniform in zip(rng.normal(size=(5000, 2)) * 1.5, rng.random(5000), strict=True):
        state = chain[-1]
        accepted = 2 * np.log(uniform) < state @ state - np.sum((state + step) ** 2)
        chain.append(state + step * accepted)
    draws = rng.normal(size=(2000, 2))
    assert abs(estimate_kl(chain, draws)) < 0.04
    assert abs(estimate_kl(draws, chain)) < 0.04


@pytest.mark.parametrize("n", [100, 469])
def test_kl_divergence_of_random_split_is_near_zero(n, rng):
    assert abs(estimate_kl(*np.split(rng.permutation(load_breast_cancer().data), [n]))) < 0.2


def test_kl_divergence_finds_shift_in_one_column_of_real_table(rng):
    x, y = np.split(rng.permutation(load_breast_cancer().data), [284])
    y[:, 14] += 2 * y[:, 14].std()
    assert estimate_kl(x, y) > 1.5


def test_kl_divergence_of_noisy_copies_is_near_zero(shifted, rng):
    x = shifted[0]
    assert abs(estimate_kl(x, x + 1e-6 * rng.normal(size=x.shape))) < 0.02


def test_kl_divergence_is_robust_to_one_outlier(shifted):
    x, y = shifted
    assert estimate_kl(np.vstack([x, [1e12, 0, 0]]), y) == pytest.approx(estimate_kl(x, y), abs=0.1)


@pytest.mark.parametrize("family", ["bent shift", "cluster drift", "mixed exponentials"])
def test_kl_divergence_does_not_amplify_rounding_errors(family, rng):
    x, y = FAMILIES[family](4).sample(300, 300, 0)
    perturbed = x * (1 + 1e-14 * rng.normal(size=x.shape))
    assert estimate_kl(perturbed, y) == pytest.approx(estimate_kl(x, y), abs=1e-7)


def test_kl_divergence_leaves_out_identifiers_unless_kept(rng):
    x, y = (
        pd.DataFrame({"order_id": start + np.arange(300), "value": rng.normal(size=300)})
        for start in (0, 300)
    )
    result = ng.kl_divergence(x, y)
    assert list(result.left_out) == ["order_id"]
    assert abs(result.estimate) < 0.05 < 2 < ng.kl_divergence(x, y, keep=["order_id"]).estimate


def test_kl_divergence_interval_allows_for_groups(rng):
    x, y = np.repeat(rng.normal(size=(2, 10, 2)), 200, axis=1) + rng.normal(size=(2, 2000, 2))
    groups = np.arange(4000).reshape(2, 2000) // 200
    assert (
        ng.kl_divergence(x, y, groups=groups).interval[0] == 0 < ng.kl_divergence(x, y).interval[0]
    )


@settings(max_examples=60)
@given(st.data())
@pytest.mark.filterwarnings("error")
def test_kl_divergence_of_any_small_table_is_finite_and_inside_its_interval(data):
    d = data.draw(st.integers(1, 4))
    values = st.floats(-1e100, 1e100) | st.integers(-2, 2).map(float) | st.just(np.nan)
    x, y = (
        data.draw(arrays(float, (data.draw(st.integers(1, 60)), d), elements=values)) for _ in "xy"
    )
    x[0, 0], y[0, 0] = 0, 1  # a table with no value at all is refused
    result = ng.kl_divergence(x, y)
    assert np.isfinite(result.estimate)
    assert 0 <= result.interval[0] <= max(result.estimate, 0) <= result.interval[1]


def test_js_divergence_matches_quadrature_in_both_orders(shifted):
    def compute_integrand(t):
        p, q = stats.norm.pdf(t), stats.norm.pdf(t, 1)
        return p * np.log(2 * p / (p + q))

    truth = integrate.quad(compute_integrand, -10, 10)[0]
    assert_accurate(ng.js_divergence(*shifted), truth, 0.02)
    assert_accurate(ng.js_divergence(*shifted[::-1]), truth, 0.02)


def test_js_divergence_of_disjoint_supports_is_log_two(rng):
    result = ng.js_divergence(rng.random(500), 2 + rng.random(500))
    assert_accurate(result, np.log(2), 0.01)
    assert result.interval[1] == np.log(2)
