import numpy as np
import pytest
from scipy import special, stats

from nongauss.problems import held_out_families as families
from nongauss.problems.held_out_families import HELD_OUT_FAMILIES

ROW_COUNT = 20_000
NETWORKS = {
    "stellar sequence": families._make_star_model,
    "daily rainfall": families._make_rainfall_model,
    "housing listings": families._make_housing_model,
    "longitudinal trial": families._make_trial_model,
    "variational posterior": families._make_posterior_model,
    "population cycles": families._make_population_model,
    "synthetic payroll": families._make_payroll_model,
    "network flows": families._make_flow_model,
    "subscriber drift": families._make_subscriber_model,
}


def assert_log_ratio_matches_pair(name, compute_log_ratio):
    pair = HELD_OUT_FAMILIES[name].pair
    under_p, under_q = map(compute_log_ratio, pair.sample(ROW_COUNT, ROW_COUNT, 1))
    assert under_p.mean() == pytest.approx(pair.truth, abs=4 * stats.sem(under_p))
    # Both terms estimate ∫ pq / (p + q). Unlike exp(−log ratio), they have finite variance.
    differences = special.expit(-under_p) - special.expit(under_q)
    assert differences.mean() == pytest.approx(0, abs=4 * stats.sem(differences))


@pytest.mark.parametrize("name", NETWORKS)
def test_network_log_densities_match_the_samplers(name):
    p, q = NETWORKS[name](1), NETWORKS[name](0)
    assert_log_ratio_matches_pair(name, lambda rows: p.log_density(rows) - q.log_density(rows))


@pytest.mark.parametrize("fill_value", [0, np.nan])
def test_hurdle_divergence_matches_the_chain_rule(fill_value):
    p = families._Hurdle(0.7, stats.expon(), fill_value)
    q = families._Hurdle(0.4, stats.expon(scale=2), fill_value)
    values = p.rvs(200_000, np.random.default_rng(0))
    expected = stats.entropy([0.7, 0.3], [0.4, 0.6]) + 0.7 * (np.log(2) - 0.5)
    assert np.mean(p.logpdf(values) - q.logpdf(values)) == pytest.approx(expected, abs=0.006)


def test_posterior_truth_matches_the_closed_form():
    scales = np.array([0.5, 0.45])  # relative to Q's
    hyperparameters = np.sum((scales**2 - 1) / 2 - np.log(scales))
    effect = ((0.9**2 + 0.45**2) * np.exp(2 * 0.3**2) - 1) / 2 - np.log(0.9)
    expected = hyperparameters + 6 * effect
    assert HELD_OUT_FAMILIES["variational posterior"].truth == pytest.approx(expected, abs=0.01)


def test_taxon_truth_matches_the_dirichlet_multinomial():
    def compute_log_ratio(rows):
        counts = np.c_[rows, 200 - rows.sum(axis=1)].astype(int)
        q = np.r_[12 / np.arange(2, 12), 8]
        p = q * np.r_[np.exp(0.45 * np.cos(np.arange(0, 20, 2))), 1]
        return np.subtract(*(stats.dirichlet_multinomial.logpmf(counts, a, 200) for a in (p, q)))

    assert_log_ratio_matches_pair("taxon counts", compute_log_ratio)


def test_arm_truth_matches_the_inverse_kinematics():
    def compute_log_ratio(rows):
        links = np.diff(rows[:, :3] + 1j * rows[:, 3:], prepend=0)
        angles = np.angle(links / np.c_[np.ones(len(rows)), links[:, :2]])
        cov = 0.16 * np.array([[1, -0.6, 0.36], [-0.6, 1, -0.6], [0.36, -0.6, 1]])
        log_p = stats.multivariate_normal([0.8, 0.9, 0.2], cov).logpdf(angles)
        return log_p - stats.multivariate_normal([0.7, 0.7, 0.3], 0.3).logpdf(angles)

    assert_log_ratio_matches_pair("arm positions", compute_log_ratio)


def test_screening_truth_is_the_negative_log_acceptance_rate():
    rates = stats.norm.cdf([1.5, 3, 1.2]) - stats.norm.cdf([-1.5, -0.8, -2])
    assert HELD_OUT_FAMILIES["screened parts"].truth == pytest.approx(-np.log(rates).sum())


def test_genotype_truth_matches_the_empirical_frequencies():
    pair = HELD_OUT_FAMILIES["linked genotypes"].pair
    x, y = ((3 * z[:, :60] + z[:, 60:]).astype(int).T for z in pair.sample(100_000, 100_000, 1))
    estimates = [
        stats.entropy(np.bincount(p, minlength=9) + 0.5, np.bincount(q, minlength=9) + 0.5)
        for p, q in zip(x, y, strict=True)
    ]
    assert sum(estimates) == pytest.approx(pair.truth, abs=0.03)


def test_problem_with_zero_truth_has_one_distribution():
    pair = HELD_OUT_FAMILIES["identical accounts"].pair
    assert pair.truth == 0
    np.testing.assert_array_equal(
        *(draw(50, np.random.default_rng(0)) for draw in (pair.p, pair.q))
    )


@pytest.mark.parametrize("name", HELD_OUT_FAMILIES)
def test_problem_has_at_least_two_rows_per_column(name):
    for frame in HELD_OUT_FAMILIES[name].sample(0):
        assert len(frame) >= 2 * frame.shape[1]
