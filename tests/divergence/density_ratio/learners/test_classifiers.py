import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from nongauss._kernels.density.network import INPUT_START, UNIT_COUNT, run_network
from nongauss.divergence.density_ratio.fit import LEARNERS
from nongauss.divergence.density_ratio.learners.base import compute_log_loss, compute_shrinkage


def test_trees_match_scikit_learn_on_a_segment(encode_features, rng):
    x, y = rng.random((2, 2000, 4))
    x[:800, :2] *= 0.3
    features, labels, values = encode_features(x, y)
    peer = HistGradientBoostingClassifier(max_depth=3, max_iter=40)
    expected = cross_val_predict(
        peer, values, labels, cv=PredefinedSplit(features.folds), method="decision_function"
    )
    actual = LEARNERS["trees"](features, labels).predict(features)
    assert compute_log_loss(actual, labels) < compute_log_loss(expected, labels) + 5
    assert np.corrcoef(actual, expected)[0, 1] > 0.95


def test_trees_find_a_three_way_interaction(encode_features, rng):
    x, y = rng.normal(size=(2, 2000, 6))
    x[:, 0] *= np.sign(x[:, :3].prod(axis=1)) * np.where(rng.random(2000) < 0.9, 1, -1)
    features, labels, values = encode_features(x, y)
    log_ratios = LEARNERS["trees"](features, labels).predict(features)
    assert np.corrcoef(log_ratios, np.sign(values[:, :3].prod(axis=1)))[0, 1] > 0.85


def test_trees_split_unordered_levels(encode_features, rng):
    ratios = np.tile([0.4, 1.6], 15)
    x, y = (
        pd.Series(rng.choice(30, 4000, p=w / 30) + 10, dtype="category")
        for w in (ratios, np.ones(30))
    )
    features, labels, values = encode_features(x, y)
    log_ratios = LEARNERS["trees"](features, labels).predict(features)
    assert np.mean(np.abs(log_ratios - np.log(ratios)[values[:, 0].astype(int)])) < 0.15


def test_network_matches_a_linear_log_ratio(encode_features, rng):
    x, y = rng.normal(size=(2, 3000, 8))
    features, labels, values = encode_features(x + 0.3, y)
    log_ratios = LEARNERS["network"](features, labels).predict(features)
    assert np.mean(np.abs(log_ratios - (0.3 * values.sum(axis=1) - 0.36))) < 0.2


def test_network_matches_a_change_of_scale_in_many_columns(encode_features, rng):
    x, y = rng.normal(size=(2, 3000, 12))
    features, labels, values = encode_features(0.85 * x, y)
    log_ratios = LEARNERS["network"](features, labels).predict(features)
    assert np.corrcoef(log_ratios, np.sum(values**2, axis=1))[0, 1] < -0.9


def test_network_step_follows_the_numerical_gradient(rng):
    weights = rng.normal(0, 0.3, (INPUT_START + 3, UNIT_COUNT)).astype("f4")
    inputs, indices = rng.normal(size=(1, 3)).astype("f4"), INPUT_START + np.uint32([[0, 1, 2]])

    def compute_loss(w):
        first = np.maximum(inputs[0] @ w[INPUT_START:], 0)
        second = np.maximum(w[2] + first @ w[3:INPUT_START], 0)
        return np.logaddexp(0, -0.2 - first @ w[0] - second @ w[1])

    steps = 1e-6 * np.eye(weights.size).reshape(-1, *weights.shape)
    gradient = [(compute_loss(weights + h) - compute_loss(weights - h)) / 2e-6 for h in steps]
    updated, workspace = weights.copy(), np.empty((2, UNIT_COUNT), "f4")
    labels, rows = np.array([True]), np.array([0])
    run_network(indices, inputs, labels, rows, updated, 0.2, (0.1, 0.1), workspace, np.empty(1))
    assert np.abs(gradient).max() > 0.1
    np.testing.assert_allclose((weights - updated).ravel() / 0.1, gradient, atol=1e-4)


@pytest.mark.parametrize("name", list(LEARNERS))
def test_learner_has_no_held_out_signal_without_a_difference(name, encode_features, rng):
    x, y = (
        np.c_[rng.normal(size=(1000, 4)) + 5 * kind, kind]
        for kind in rng.random((2, 1000, 1)) < 0.4
    )
    features, labels, _ = encode_features(x, y)
    log_ratios = LEARNERS[name](features, labels).predict(features)
    assert log_ratios[labels].mean() - log_ratios[~labels].mean() < 0.03


def test_shrinkage_adapts_to_dense_and_sparse_signals(rng):
    means = rng.normal(scale=3**0.5, size=2000)
    z = rng.normal(means)
    bayes_risk = np.mean((3 / 4 * z - means) ** 2)
    assert np.mean((compute_shrinkage(z**2) * z - means) ** 2) < 1.15 * bayes_risk
    sparse = compute_shrinkage(np.r_[100, rng.normal(size=2000) ** 2])
    assert sparse[0] > 0.9
    assert np.median(sparse) < 0.15
