import numpy as np
import pytest

from nongauss.problems.applied_families import APPLIED_FAMILIES
from nongauss.problems.held_out_families import HELD_OUT_FAMILIES
from nongauss.problems.table_families import TABLE_FAMILIES

PROBLEMS = TABLE_FAMILIES | APPLIED_FAMILIES | HELD_OUT_FAMILIES


@pytest.mark.parametrize("name", PROBLEMS)
def test_problem_returns_its_row_counts_and_column_types(name):
    problem = PROBLEMS[name]
    x, y = problem.sample(0)
    assert (len(x), len(y)) == (problem.n, problem.m)
    assert list(x) == list(y)
    for frame in (x, y):
        text_columns = list(frame.select_dtypes(exclude="number"))
        assert text_columns == [f"x{i}" for i in problem.text_columns]
        assert not np.isinf(frame.drop(columns=text_columns).to_numpy(float)).any()
    assert 0 <= problem.truth < 10
