import numpy as np
from scipy import stats

from nongauss.divergence.density_ratio.features import (
    EDGE_LEVELS,
    _find_atoms,
    compute_positions,
    fit_edges,
)


def test_edges_and_positions_match_numpy(rng):
    columns = np.where(rng.random((2000, 2)) < 0.1, np.nan, rng.lognormal(size=(2000, 2)))
    edges = fit_edges(columns)
    np.testing.assert_allclose(edges.T, np.nanquantile(columns, EDGE_LEVELS, axis=0))
    expected = np.interp(columns[:, 0], edges[0], np.arange(len(EDGE_LEVELS)))
    np.testing.assert_allclose(compute_positions(columns, edges)[:, 0], expected, atol=0.002)


def test_normal_scores_match_ranks(encode_features, rng):
    features, _, values = encode_features(*rng.exponential(size=(2, 2000)))
    expected = stats.norm.ppf((stats.rankdata(values) - 0.5) / len(values))
    assert np.mean(np.abs(features.compute_normal_scores()[:, 0] - expected)) < 0.01


def test_jitter_separates_ties_and_keeps_their_order(encode_features, rng):
    features, _, values = encode_features(*rng.poisson(3, size=(2, 500)) ** 2)
    assert len(np.unique(features.numbers)) == 1000
    assert np.all(np.diff(values[features.numbers[:, 0].argsort(), 0]) >= 0)


def test_atoms_are_round_numbers_and_not_the_copies_of_one_unit(rng):
    column = rng.normal(100, 15, 4000).round()
    column[::3] = column[::3].round(-1)
    column[:60], units = 101.5, np.maximum(np.arange(4000), 59)
    atoms = _find_atoms(column, np.unique(column), units)
    assert {80, 90, 100, 110, 120} <= set(atoms)
    assert np.all(atoms % 10 == 0)


def test_last_position_follows_the_mahalanobis_distance(encode_features, rng):
    covariance = 0.6 + 0.4 * np.eye(5)
    features, _, values = encode_features(*rng.multivariate_normal([0] * 5, covariance, (2, 2000)))
    distances = np.vecdot(values @ np.linalg.inv(covariance), values)
    assert np.corrcoef(features.positions[:, -1], distances.argsort().argsort())[0, 1] > 0.98
