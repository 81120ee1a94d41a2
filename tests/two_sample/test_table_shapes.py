"""Properties of `compare` that hold for any row counts and any mix of column types."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nongauss as ng

COLUMN_TRANSFORMS = {
    "normal": lambda z: z,
    "heavy-tailed": lambda z: np.sinh(3 * z),
    "count": lambda z: np.exp(z).astype(int),
    "rare flag": lambda z: z > 2.5,
    "category": lambda z: np.where(z > 0, "a", "b"),
    "zero-inflated": lambda z: np.maximum(z, 0),
    "missing": lambda z: np.where(z > 0.5, np.nan, z),
    "constant": np.ones_like,
}
ROW_COUNTS = st.sampled_from([2, 9, 40, 300, 2500])


@settings(max_examples=40)
@given(n=ROW_COUNTS, m=ROW_COUNTS, names=st.sets(st.sampled_from(list(COLUMN_TRANSFORMS))))
def test_compare_returns_consistent_result(n, m, names):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"first": rng.normal(size=n + m)})
    for name in sorted(names):
        table[name] = COLUMN_TRANSFORMS[name](rng.normal(size=n + m))
    result = ng.compare(table[:n], table[n:])
    assert 0 <= result.interval[0] <= max(result.estimate, 0) <= result.interval[1]
    assert result.columns["contribution"].sum() == pytest.approx(result.estimate)
    assert np.isfinite(result.log_ratios).sum() == n
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["rows"] == [n, m]
