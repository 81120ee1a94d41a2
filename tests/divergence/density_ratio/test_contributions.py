import numpy as np
import pytest

from nongauss.divergence.density_ratio.fit import fit_density_ratio
from nongauss.tabular.encoding import encode_samples


def compute_contributions(x, y):
    ratio = fit_density_ratio(encode_samples({"x": x, "y": y}))
    contributions = ratio.compute_contributions()
    assert contributions.sum() == pytest.approx(ratio.estimate)
    return contributions


def test_contributions_of_independent_columns_are_their_divergences(rng):
    x, y = rng.normal(size=(2, 4000, 4))
    shifts = np.array([1, 0.6, 0, 0])
    np.testing.assert_allclose(compute_contributions(x + shifts, y), shifts**2 / 2, atol=0.06)


@pytest.mark.parametrize(("correlation", "limit"), [(0.9, 0.05), (0.98, 0.2)])
def test_contribution_of_correlated_proxy_is_small(correlation, limit, rng):
    x, y = rng.normal(size=(2, 3000, 2))
    x[:, 0] += 1
    mixing = [[1, correlation], [0, np.sqrt(1 - correlation**2)]]
    cause, proxy = compute_contributions(x @ mixing, y @ mixing)
    assert proxy < limit * cause


def test_broken_relation_is_credited_to_both_columns(rng):
    x, y = rng.normal(size=(2, 3000, 3)) @ [[1, 1, 0], [0, 0.05, 0], [0, 0, 1]]
    first, second, other = compute_contributions(x + np.array([0.1, 0, 0.5]), y)
    assert first == pytest.approx(second, rel=0.2)
    assert other < 0.3 * first


def test_contributions_rank_the_cause_first_in_a_wide_table(rng):
    x, y = rng.normal(size=(2, 400, 150))
    x[:, 17] += 1.5
    assert compute_contributions(x, y).argmax() == 17
