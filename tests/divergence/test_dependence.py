import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import nongauss as ng


def estimate_total(x):
    return ng.total_correlation(x).estimate


@pytest.mark.parametrize("warp", [lambda z: z, lambda z: np.exp(2 * z) * 1e6])
def test_total_correlation_of_gaussian_copula_matches_closed_form(warp, rng):
    correlation = 0.6 + 0.4 * np.eye(5)
    x = rng.multivariate_normal(np.zeros(5), correlation, 4000, method="cholesky")
    assert estimate_total(warp(x)) == pytest.approx(
        -np.linalg.slogdet(correlation)[1] / 2, abs=0.08
    )


def test_total_correlation_of_independent_columns_is_near_zero(rng):
    x = np.c_[rng.standard_cauchy(1500), rng.random(1500), rng.exponential(size=1500)]
    assert abs(estimate_total(x)) < 0.02
    assert abs(estimate_total(np.c_[x, rng.poisson(2, 1500)])) < 0.02


@pytest.mark.parametrize("seed", range(3))
def test_total_correlation_finds_dependence_without_correlation(seed):
    # The marginals of a square rotated by 45° are triangles, each with an entropy of 1/2.
    diamond = np.random.default_rng(seed).random((3000, 2)) @ [[1, 1], [-1, 1]]
    assert estimate_total(diamond) == pytest.approx(1 - np.log(2), abs=0.04)


def test_total_correlation_rises_as_sources_are_rotated(rng):
    sources = rng.laplace(size=(3000, 2))
    rotations = [
        [[np.cos(a), np.sin(a)], [-np.sin(a), np.cos(a)]] for a in np.radians([0, 10, 20, 35])
    ]
    assert np.all(np.diff([estimate_total(sources @ rotation) for rotation in rotations]) > 0)


def test_total_correlation_of_categories_matches_closed_form(rng):
    a, b = rng.integers(2, size=(2, 1000))
    assert estimate_total(np.c_[a, b, a ^ b]) == pytest.approx(np.log(2), abs=0.05)
    mixed = pd.DataFrame({"kind": np.where(a, "yes", "no"), "size": rng.normal(20 * a)})
    assert estimate_total(mixed) == pytest.approx(np.log(2), abs=0.05)
    level = rng.integers(80, size=4000)
    matched = pd.DataFrame({"a": level, "b": rng.permutation(80)[level]}).astype("category")
    assert estimate_total(matched) == pytest.approx(np.log(80), abs=0.1)


def test_total_correlation_does_not_fall_with_added_column():
    features, target = load_breast_cancer(return_X_y=True)
    difference = estimate_total(np.c_[features[:, :10], target]) - estimate_total(features[:, :10])
    assert -0.3 < difference < np.log(2) + 0.3


def test_total_correlation_ignores_row_order_and_copies(rng):
    x = rng.normal(size=(1000, 2)) @ [[1, 1], [0, 1]]
    assert estimate_total(rng.permutation(x)) == estimate_total(x)
    resample = rng.choice(x, 1000)
    expected = -np.linalg.slogdet(np.corrcoef(resample.T))[1] / 2
    assert estimate_total(resample) == pytest.approx(expected, abs=0.06)


@pytest.mark.filterwarnings("error")
def test_total_correlation_of_degenerate_tables_is_finite(rng):
    column = rng.normal(size=300)
    assert estimate_total(column) == estimate_total(np.c_[column, np.ones(300)]) == 0
    assert estimate_total([[1, 2]]) == 0
    assert 3 < estimate_total(np.c_[column, column]) < np.inf
    assert np.isfinite(estimate_total(rng.normal(size=(20, 50))))
    assert ng.total_correlation([[1, np.nan], [2, 3], [4, 5]]).missing == (1,)


def test_mutual_information_ignores_dependence_within_each_side(rng):
    z = rng.normal(size=(3000, 4))
    result = ng.mutual_information(
        z[:, :2] @ [[1, 1], [0, 0.3]], np.c_[z[:, 0] + z[:, 2], z[:, 2] + z[:, 3]]
    )
    truth = np.log(3) / 2  # the second column of y reveals half of the variance of its noise
    assert result.estimate == pytest.approx(truth, abs=0.05)
    assert result.interval[0] < truth < result.interval[1]
    assert result.pvalue == 0.0005


def test_mutual_information_accepts_categories_and_missing_values(rng):
    is_member = rng.random(2000) < 0.5
    x = pd.Series(np.where(is_member, "member", "guest"))
    y = pd.DataFrame({"points": np.where(is_member, rng.normal(size=2000), np.nan)})
    result = ng.mutual_information(x, y)
    assert result.estimate == pytest.approx(np.log(2), abs=0.03)
    assert result.missing == (0, np.sum(~is_member))


def test_mutual_information_pvalue_is_uniform_under_independence(rng):
    pvalues = np.array(
        [ng.mutual_information(*rng.exponential(size=(2, 64))).pvalue for _ in range(30)]
    )
    assert np.sum(pvalues <= 0.1) <= 7
    assert 0.35 < pvalues.mean() < 0.7


def test_mutual_information_refuses_unpaired_rows():
    with pytest.raises(ValueError, match="x has 3 rows and y has 2"):
        ng.mutual_information([1, 2, 3], [1, 2])


@pytest.mark.parametrize("seed", range(3))
def test_mutual_information_finds_parity_of_three_among_ten_bits(seed):
    bits = np.random.default_rng(seed).integers(2, size=(3000, 10))
    result = ng.mutual_information(bits, bits[:, :3].sum(axis=1) % 2)
    assert result.estimate == pytest.approx(np.log(2), abs=0.05)
