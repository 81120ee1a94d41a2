import numpy as np
import pytest
from scipy import stats

from nongauss.problems.table_families import TABLE_FAMILIES


def compute_regression_log_ratios(x):
    residuals = x[:, 7] - 2 * np.tanh(x[:, 1]) - x[:, 2] * x[:, 3]
    scales = np.exp(x[:, 0] / 2 - 0.4)
    return stats.norm.logpdf(residuals, scale=scales) - stats.norm.logpdf(residuals)


LOG_RATIOS = {
    "heteroscedastic regression": compute_regression_log_ratios,
    "sign parity": lambda x: np.log(np.where(x[:, :3].prod(axis=1) > 0, 1.8, 0.2)),
    "categorical Markov chain": lambda x: np.log(np.where(np.diff(x), 14 / 22, 58 / 34)).sum(1),
    "overdispersed counts": lambda x: (
        stats.poisson.logpmf(x, 4) - stats.nbinom.logpmf(x, 3, 3 / 7)
    ).sum(1),
    "distant incomplete columns": lambda x: np.nansum(
        stats.norm.logpdf(x, 68, 7) - stats.norm.logpdf(x, 50, 10), axis=1
    ),
}


@pytest.mark.parametrize("name", LOG_RATIOS)
def test_truth_matches_the_mean_of_an_independent_log_ratio(name):
    pair = TABLE_FAMILIES[name].pair
    log_ratios = LOG_RATIOS[name](pair.sample(100_000, 1, 0)[0])
    assert log_ratios.mean() == pytest.approx(pair.truth, abs=4 * stats.sem(log_ratios))
