from functools import partial

import numpy as np
import pytest
from scipy import fft, special, stats

from nongauss.problems.applied_families import APPLIED_FAMILIES

ROW_COUNT = 40_000


# Each model function takes the observed columns z and `change` (1 for P, 0 for Q). It returns the
# log density, up to terms that P and Q share.


def evaluate_wind_model(z, change):
    scale = 8 + 3 * np.cos(z[0] - 2 - change)
    return 1.2 * np.cos(z[0] - 2.4 - 0.5 * change) - 2.2 * np.log(scale) - (z[1] / scale) ** 2.2


def evaluate_experiment_model(z, change):
    odds = 2 + np.log1p(z[1]) / 4 + 1.5 * change * (z[0] == 0)
    views = z[2] * np.log(odds) - (z[2] + 2) * np.log1p(odds)
    duration = -((np.log(z[3] / 20 / (1 + z[2])) - 0.22 * change) ** 2) / 1.28
    logit = -3.5 + 0.7 * np.log1p(z[2]) + 0.35 * change
    return views + duration + z[4] * logit - special.softplus(logit)


def evaluate_survival_model(z, change):
    effect = np.where(z[2] > 1, 1.5, 0.3)
    event_time = stats.expon(scale=np.exp(2 - 0.03 * (z[0] - 62) - z[1] / 2 + change * effect))
    return np.where(z[4], event_time.logpdf(z[3]), event_time.logsf(z[3]))


def evaluate_trip_model(z, change):
    scale = z[2] ** 0.8 * (0.4 + 0.2 * change * np.exp(-((z[1] - 17) ** 2) / 6.25))
    fare = 3 + 1.5 * z[2] + 0.3 * z[3] + 1.7 * change * np.isin(z[1], [16, 17, 18, 19])
    return -10 * np.log(scale) - z[3] / scale - np.log(z[4] / fare) ** 2 / 0.0128


def evaluate_patient_model(z, change):
    odds = 0.5 + z[2] * (0.7 if change else 0.4)
    logit = 0.2 * z[2] - (1.5 if change else 3.5)
    return (
        stats.betabinom.logpmf(z[0], 5, 3 if change else 1, 2)
        + stats.beta.logpdf((z[1] - 18) / 80, *((6, 2.5) if change else (3, 3.5)))
        + change * (z[2] * np.log(2) - z[1] / 50)
        + (z[3] * np.log(odds) - (z[3] + 3) * np.log1p(odds))
        + stats.logistic.logpdf(z[4] - z[2], *((88, 9) if change else (72, 6)))
        - np.log(z[5] / (12 if change else 2)) ** 2 / 2
        - (z[6] + 1.5 * np.log(z[5]) - (41 if change else 44)) ** 2 / 18
        + stats.norm.logpdf(np.log(z[7] / (55 + 0.4 * z[1])), scale=0.4 if change else 0.25)
        + (z[8] * logit - special.softplus(logit))
    )


def evaluate_assay_model(z, change):
    logit = 0.8 + z[0] if change else 0.5
    return special.log_expit(np.where(np.isnan(z[1:]), -logit, logit)).sum(axis=0)


def evaluate_survey_model(z, change):
    traits = np.arange(-6, 7) / 2
    weights = stats.norm.pdf(traits, 0.4 * change)
    intercepts = np.linspace(-1, 1, 14)
    intercepts[[0, 5, 10]] -= 0.6 * change
    likelihoods = []
    for trait in traits:
        item_pmf = stats.binom.pmf(range(5), 4, special.expit(trait + intercepts[:, None]))
        likelihoods.append(np.take_along_axis(item_pmf, z.astype(int), axis=1).prod(axis=0))
    return np.log(np.average(likelihoods, axis=0, weights=weights))


def evaluate_epidemic_model(z, change):
    hazards = (1.25 if change else 1.5) * (z[3:-1] + 0.5) / 400
    susceptible_counts = 400 - z.cumsum(axis=0)[4:]
    return (z[4:] * np.log(1 - np.exp(-hazards)) - susceptible_counts * hazards).sum(axis=0)


def evaluate_resonance_model(z, change):
    log_mass = np.log(2 * z[0] * z[1] * (np.cosh(z[2] - z[3]) - np.cos(z[4]))) / 2
    background = stats.norm.pdf(log_mass, 4.3, 0.2**0.5)
    signal = stats.norm.pdf(log_mass, 4.8, 0.003**0.5)
    return np.log(background + 0.25 * change * (signal - background))


def evaluate_copula_model(z, change):
    lags = np.abs(np.subtract.outer(range(10), range(10)))
    correlation = np.where(lags, 0.25 + 0.6**lags / 2, 1)
    if change:
        return stats.multivariate_t(shape=correlation, df=4).logpdf(z.T)
    scores = stats.norm.ppf(stats.t.cdf(z, 4))
    log_jacobian = (stats.t.logpdf(z, 4) - stats.norm.logpdf(scores)).sum(axis=0)
    return stats.multivariate_normal(cov=correlation).logpdf(scores.T) + log_jacobian


def evaluate_intervention_model(z, change):
    first = z[6] - 2 * np.tanh(z[5]) + 0.6 * np.abs(z[2])
    second = z[13] - 2 * np.tanh(z[12]) + 0.6 * np.abs(z[5])
    scale = 0.2 if change else 0.5
    return stats.logistic.logpdf(first, change, 0.5) + stats.logistic.logpdf(second, 0, scale)


def evaluate_patch_model(z, change):
    basis = fft.dct(np.eye(10), axis=0, norm="ortho")
    coefficients = np.kron(basis, basis) @ special.logit(z)
    frequencies = np.hypot(*np.divmod(np.arange(100), 10))
    scales = np.exp(-change * frequencies**2 / 144) / (1 + frequencies)
    return -(1 / scales) @ np.abs(coefficients) - np.log(scales).sum()


def evaluate_word_model(z, change):
    weights = 1 / np.arange(3, 153)
    weights[2::5] *= np.exp(0.7 * change * np.cos(np.arange(2, 150, 5)))
    return np.log(weights / weights.sum()) @ z


def evaluate_heaping_model(z, change):
    density = stats.multivariate_normal([128, 80], [[256, 96], [96, 100]]).pdf
    rounded = sum(density(z.T + offset - 4) for offset in np.ndindex(10, 10))
    rate = 0.45 if change else 0.1
    return np.log((1 - rate) * density(z.T) + rate * rounded * (z % 10 == 0).all(axis=0))


def compute_model_log_ratios(evaluate_model, z):
    return evaluate_model(z, 1) - evaluate_model(z, 0)


def compute_approval_log_ratios(z):
    """The normalising constant is the mean approval rate in a separate sample of Q."""

    def compute_rates(z):
        return special.expit(2.5 + z[3] - 7 * z[6] / z[2] - 1.5 * z[5] - np.where(z[4] > 0.6, 2, 0))

    applicants = APPLIED_FAMILIES["approved applicants"].pair.sample(1, 400_000, 2)[1]
    return np.log(compute_rates(z) / compute_rates(applicants.T).mean())


def compute_basket_log_ratios(z):
    """The normalising constant is the mean importance weight in a separate sample of Q."""

    def compute_log_weights(z):
        return (1.8 * z[:5] * z[7:12] - 0.6 * z[:5] - 0.6 * z[7:12]).sum(axis=0)

    baskets = APPLIED_FAMILIES["market baskets"].pair.sample(1, 400_000, 2)[1]
    return compute_log_weights(z) - np.log(np.exp(compute_log_weights(baskets.T)).mean())


MODELS = {
    "heaped measurements": evaluate_heaping_model,
    "wind regimes": evaluate_wind_model,
    "online experiment": evaluate_experiment_model,
    "censored survival": evaluate_survival_model,
    "taxi tariff": evaluate_trip_model,
    "resonance": evaluate_resonance_model,
    "ordered assays": evaluate_assay_model,
    "distant cohorts": evaluate_patient_model,
    "epidemic simulator": evaluate_epidemic_model,
    "tail dependence": evaluate_copula_model,
    "survey waves": evaluate_survey_model,
    "soft intervention": evaluate_intervention_model,
    "blurred patches": evaluate_patch_model,
    "word counts": evaluate_word_model,
}
LOG_RATIOS = {name: partial(compute_model_log_ratios, model) for name, model in MODELS.items()} | {
    "approved applicants": compute_approval_log_ratios,
    "market baskets": compute_basket_log_ratios,
}


@pytest.mark.parametrize("name", LOG_RATIOS)
def test_truth_and_samplers_match_an_independent_log_ratio(name):
    pair = APPLIED_FAMILIES[name].pair
    under_p, under_q = (LOG_RATIOS[name](rows.T) for rows in pair.sample(ROW_COUNT, ROW_COUNT, 1))
    assert under_p.mean() == pytest.approx(pair.truth, abs=4 * stats.sem(under_p))
    # Both terms estimate ∫ pq / (p + q). Unlike exp(−log ratio), they have finite variance.
    differences = special.expit(-under_p) - special.expit(under_q)
    assert differences.mean() == pytest.approx(0, abs=4 * stats.sem(differences))


def test_census_truth_matches_the_empirical_entropy_difference():
    """Q has the adjacent pairs' marginals of P, so KL(P ‖ Q) = H(Q) − H(P)."""

    def estimate_entropy(rows):
        counts = np.bincount((rows @ 8 ** np.arange(7)).astype(int))
        return stats.entropy(counts) + (np.count_nonzero(counts) - 1) / (2 * len(rows))

    pair = APPLIED_FAMILIES["synthetic census"].pair
    x, y = pair.sample(1_000_000, 1_000_000, 1)
    assert estimate_entropy(y) - estimate_entropy(x) == pytest.approx(pair.truth, abs=0.008)


def test_problem_with_zero_truth_has_one_sampler():
    pair = APPLIED_FAMILIES["identical patients"].pair
    assert pair.truth == 0
    np.testing.assert_array_equal(
        *(draw(50, np.random.default_rng(0)) for draw in (pair.p, pair.q))
    )
