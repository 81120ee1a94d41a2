import numpy as np
import pandas as pd
from scipy import stats

from nongauss.divergence.density_ratio.learners.regressions import _select_terms, fit_regressions


def predict_held_out(encode_features, x, y):
    features, labels, values = encode_features(x, y)
    return fit_regressions(features, labels).predict(features)[labels], values[labels]


def test_selection_matches_ridge_regression_on_the_true_terms(rng):
    terms, sides = np.c_[np.ones(4000), rng.normal(size=(4000, 5))], np.arange(4000) % 2
    terms[:, 2] += terms[:, 1]
    contrasts = np.array([[1, -0.5], [1, 0.5]])
    candidates = np.c_[terms, terms * contrasts[sides, 1:]]
    support = [1, 2, 6 + 4]
    target = candidates[:, support] @ [1, -2, 0.7] + rng.normal(size=4000)
    grams = np.array([[terms[side::2].T @ terms[side::2] for side in (0, 1)]])
    products = np.array([[target[side::2] @ terms[side::2] for side in (0, 1)]])
    actual = _select_terms(grams, products, np.array([target @ target]), contrasts, np.full(12, 15))
    expected, design = np.zeros(12), candidates[:, support]
    expected[support] = np.linalg.solve(design.T @ design + np.eye(3), design.T @ target)
    np.testing.assert_allclose(actual[0], contrasts @ expected.reshape(2, 6), atol=1e-9)


def test_regressions_match_a_change_in_the_noise_of_a_nonlinear_relation(encode_features, rng):
    x, y = rng.normal(size=(2, 3000, 6))
    x[:, 0] *= 0.5
    for rows in (x, y):
        rows[:, 0] += 2 * np.sin(rows[:, 1]) + rows[:, 2] * rows[:, 3]
    log_ratios, z = predict_held_out(encode_features, x, y)
    residuals = z[:, 0] - 2 * np.sin(z[:, 1]) - z[:, 2] * z[:, 3]
    expected = stats.norm.logpdf(residuals, scale=0.5) - stats.norm.logpdf(residuals)
    assert np.corrcoef(log_ratios, expected)[0, 1] > 0.8
    assert abs(log_ratios.mean() - expected.mean()) < 0.07


def test_regressions_match_a_slope_that_changes_at_one_level(encode_features, rng):
    def sample_table(slope):
        level, (cause, noise) = rng.integers(4, size=4000), rng.normal(size=(2, 4000))
        effect = np.where(level == 0, slope, 0.6) * cause + 0.8 * noise
        return pd.DataFrame({"level": pd.Categorical(level), "cause": cause, "effect": effect})

    log_ratios, z = predict_held_out(encode_features, sample_table(-0.6), sample_table(0.6))
    expected = (z[:, 0] == 0) * -1.2 * z[:, 1] * z[:, 2] / 0.64
    assert np.mean(np.abs(log_ratios - expected)) < 0.12


def test_regressions_find_a_sparse_shift_among_many_correlated_columns(encode_features, rng):
    covariance, shift = 0.6 ** np.abs(np.subtract.outer(*[np.arange(150)] * 2)), np.eye(150)[70] / 2
    x, y = rng.multivariate_normal(0 * shift, covariance, (2, 2000), method="cholesky")
    log_ratios, z = predict_held_out(encode_features, x + shift, y)
    expected = (z - shift / 2) @ np.linalg.solve(covariance, shift)
    assert np.corrcoef(log_ratios, expected)[0, 1] > 0.9


def test_regressions_are_bounded_where_one_row_breaks_an_exact_relation(encode_features, rng):
    x, y = rng.normal(size=(2, 1500, 3))
    x[:, 1], y[:, 1] = x[:, 0] + 0.3 * x[:, 1], y[:, 0] + 1e-3 * y[:, 1]
    log_ratios, _ = predict_held_out(encode_features, x, y)
    assert 2 < log_ratios.mean() < log_ratios.max() <= np.log(3000)
