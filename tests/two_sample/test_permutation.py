import numpy as np
import pytest
from scipy import stats

from nongauss.two_sample.designs import PairedDesign, PermutationDesign
from nongauss.two_sample.families import Family, FamilyType
from nongauss.two_sample.permutation import compute_inverse_pvalues, run_permutations


@pytest.mark.parametrize("is_paired", [False, True])
def test_pvalue_of_one_feature_matches_exact_permutation_test(is_paired):
    rng = np.random.default_rng(3)
    x, y = rng.normal(size=(2, 8))
    y += 1
    design = (PairedDesign if is_paired else PermutationDesign)(np.arange(16), (8, 8))
    scores = design.standardize_sums(np.append(x, y)[:, None])
    family = Family(FamilyType.MOMENT, scores, np.ones(1, int), np.zeros((1, 1), int))
    expected = stats.permutation_test(
        (x, y),
        lambda x, y, axis: abs(x.mean(axis) - y.mean(axis)),
        permutation_type="samples" if is_paired else "independent",
        alternative="greater",
        n_resamples=np.inf,
    ).pvalue
    assert run_permutations([family], design, rng)[0] == pytest.approx(expected, abs=0.02)


def test_inverse_pvalues_follow_ranks_and_extrapolate_exponential_tail():
    reference = stats.expon.ppf((np.arange(2000) + 0.5) / 2000)
    values = np.array([1.0, 3.0, 12.0])
    assert np.log(compute_inverse_pvalues(values, reference)) == pytest.approx(values, rel=0.03)
