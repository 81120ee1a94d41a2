import numpy as np
import pytest

import nongauss as ng
from nongauss.problems.families import FAMILIES


def compute_interval(x, y):
    return ng.kl_divergence(x, y).interval


@pytest.mark.parametrize("family", ["no difference", "shift 0.5", "exponential scale"])
def test_interval_covers_truth_and_is_narrow(family):
    pair = FAMILIES[family](2)
    low, high = np.transpose([compute_interval(*pair.sample(300, 300, seed)) for seed in range(12)])
    assert np.sum((low <= pair.truth) & (pair.truth <= high)) >= 10
    assert np.median(high - low) < 0.45


@pytest.mark.parametrize("shift", [0.3, 2])
def test_interval_is_unbounded_where_x_leaves_support_of_y(shift, rng):
    x, y = rng.random((2, 400, 3))
    x[:, 1] += shift
    low, high = compute_interval(x, y)
    assert low > 0.3
    assert high == np.inf


def test_interval_is_unbounded_for_concentric_rings(rng):
    angles, widths = rng.random((2, 2, 400))
    x, y = (
        (radius + w / 10)[:, None] * np.c_[np.cos(7 * a), np.sin(7 * a)]
        for radius, a, w in zip((1, 2), angles, widths, strict=True)
    )
    assert compute_interval(x, y)[1] == np.inf


@pytest.mark.parametrize("seed", range(4))
def test_interval_is_unbounded_for_outliers_that_y_lacks(seed):
    x, y = np.random.default_rng(seed).normal(size=(2, 1000, 4))
    x[:40] *= 3
    assert compute_interval(x, y)[1] == np.inf
    assert compute_interval(y, x)[1] < 0.3


@pytest.mark.parametrize("level", ["c", None])
def test_interval_is_unbounded_for_level_that_y_lacks(level):
    common, extra = ["a", "b"] * 100, [level] * 30
    assert compute_interval(common + extra, common)[1] == np.inf
    assert compute_interval(common, common + extra)[1] < 1


def test_interval_is_bounded_where_y_lacks_rare_levels_by_chance(rng):
    x, y = (rng.zipf(1.5, (2, 2000)).clip(max=300)).astype(str).astype(object) + "th"
    assert set(x) - set(y)
    assert compute_interval(x, y)[1] < 0.2


def test_interval_is_bounded_where_x_lies_within_y():
    pair = FAMILIES["nested uniforms"](3)
    assert pair.truth < compute_interval(*pair.sample(500, 500, 0))[1] < pair.truth + 0.6


def test_interval_covers_rare_segment(rng):
    x, y = rng.normal(size=(2, 50_000, 3))
    x[:100, :2] = 2.5 + 0.1 * rng.normal(size=(100, 2))
    low, high = compute_interval(x, y)
    assert 0 < low < 0.0057 < high  # the truth, by simulation from the densities
