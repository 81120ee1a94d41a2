"""`compare` under default settings."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter

import nongauss as ng
from nongauss.problems import tables
from nongauss.problems.nulls import sample_metropolis_chain


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def halves():
    return tables.split_rows(tables.load_breast_cancer_table()[0], 284, 5)


@pytest.fixture(scope="module")
def shifted():
    """Two samples whose divergence is 0.5, and their comparison."""
    x, y = np.random.default_rng(1).normal(size=(2, 2000, 3))
    y[:, 0] += 1
    return x, y, ng.compare(x, y)


def contains_truth(result, truth):
    return result.interval[0] <= truth <= result.interval[1]


def test_compare_measures_detects_and_locates_shift(shifted):
    x, y, result = shifted
    assert result.estimate == ng.kl_divergence(x, y).estimate == pytest.approx(0.5, abs=0.15)
    assert contains_truth(result, 0.5)
    assert result.pvalue < 0.001
    assert result.columns["changed"].to_dict() == {0: True, 1: False, 2: False}
    assert result.independent
    assert not result.dependence_changed
    assert not result.notes


def test_compare_is_deterministic_and_leaves_input_unchanged(rng):
    x, y = rng.normal(size=(2, 200, 3))
    x.flags.writeable = y.flags.writeable = False
    first, second = ng.compare(x, y), ng.compare(x, y)
    for field in "estimate", "interval", "pvalue", "dependence_pvalue":
        assert getattr(first, field) == getattr(second, field)
    pd.testing.assert_frame_equal(first.columns, second.columns)
    assert 0 < abs(ng.compare(x, y, rng=1).pvalue - first.pvalue) < 0.15


@pytest.mark.parametrize("rows", [[1, 1, 1], np.random.default_rng(0).normal(size=(50, 3))])
def test_compare_of_permuted_rows_is_zero(rows):
    result = ng.compare(rows, rows[::-1])
    assert (result.estimate, result.pvalue, result.interval[0]) == (0, 1, 0)


def test_compare_is_invariant_to_row_order(shifted, rng):
    x, y, expected = shifted
    result = ng.compare(rng.permutation(x), rng.permutation(y))
    assert result.estimate == pytest.approx(expected.estimate, abs=1e-9)
    pd.testing.assert_frame_equal(result.columns, expected.columns)


def test_compare_of_resample_matches_original(shifted, rng):
    assert np.isfinite(ng.compare([0, 0, 1, 2], [0.5, 1.5, 2.5]).estimate)
    x, y, expected = shifted
    result = ng.compare(rng.choice(x, len(x)), y)
    assert result.estimate == pytest.approx(expected.estimate, abs=0.15)
    assert result.resampled
    assert result.independent


def compute_bernoulli_kl(p, q):
    return stats.entropy([p, 1 - p], [q, 1 - q])


def compute_rounded_probabilities(mean):
    return np.diff(stats.norm.cdf(np.arange(-6.5, 7), mean))


@pytest.mark.parametrize(
    ("sample", "settings", "truth"),
    [
        (
            lambda rng, n, mean: rng.normal(mean, 1, n).round(),
            (0, 1),
            stats.entropy(compute_rounded_probabilities(0), compute_rounded_probabilities(1)),
        ),
        (lambda rng, n, mean: rng.poisson(mean, n), (3, 5), 3 * np.log(3 / 5) + 2),
        (
            lambda rng, n, fraction: rng.exponential(size=n) * (rng.random(n) < fraction),
            (0.3, 0.7),
            compute_bernoulli_kl(0.3, 0.7),
        ),
        (
            lambda rng, n, fractions: rng.choice(["a", "b", "c"], n, p=fractions),
            ([0.6, 0.3, 0.1], [0.2, 0.3, 0.5]),
            stats.entropy([0.6, 0.3, 0.1], [0.2, 0.3, 0.5]),
        ),
        (
            lambda rng, n, fraction: rng.random(n) < fraction,
            (0.2, 0.6),
            compute_bernoulli_kl(0.2, 0.6),
        ),
    ],
    ids=["rounded", "counts", "spike at zero", "text", "yes or no"],
)
def test_compare_estimates_divergence_of_discrete_columns(sample, settings, truth, rng):
    result = ng.compare(*(sample(rng, 4000, setting) for setting in settings))
    assert result.estimate == pytest.approx(truth, abs=0.08)
    assert result.pvalue < 0.001
    assert result.independent


def test_compare_accepts_correct_chain_and_rejects_scaled_chain(rng):
    chain, draws = sample_metropolis_chain(4000, 3, 1, rng), rng.normal(size=(2000, 3))
    result = ng.compare(chain, draws)
    assert abs(result.estimate) < 0.1
    assert contains_truth(result, 0)
    assert result.pvalue > 0.05
    assert result.independent
    assert "as in a chain" in str(result)
    assert ng.compare(chain * 1.4, draws).pvalue < 0.01


def test_compare_is_invariant_to_units_and_offsets(shifted):
    x, y, expected = shifted
    units, offsets = np.array([1e-3, 1, 1e3]), np.array([5, -1e4, 0])
    result = ng.compare(x * units + offsets, y * units + offsets)
    assert result.estimate == pytest.approx(expected.estimate, abs=1e-4)
    fields = ["pvalue", "size"]
    pd.testing.assert_frame_equal(result.columns[fields], expected.columns[fields])


@pytest.mark.parametrize(
    "extra", [lambda rows: np.ones((len(rows), 5)), lambda rows: rows[:, 1:].sum(axis=1)]
)
def test_compare_is_unaffected_by_redundant_columns(shifted, extra):
    x, y, expected = shifted
    result = ng.compare(*(np.column_stack([rows, extra(rows)]) for rows in (x, y)))
    assert result.estimate == pytest.approx(expected.estimate, abs=0.02)
    assert list(result.columns.query("changed").index) == [0]


@pytest.mark.parametrize("order", [1, -1])
def test_compare_accepts_unequal_split_of_real_table(order):
    result = ng.compare(*tables.split_rows(tables.load_breast_cancer_table()[0], 100, 0)[::order])
    assert abs(result.estimate) < 0.3
    assert contains_truth(result, 0)
    assert result.pvalue > 0.05


def test_compare_ranks_shifted_column_first(halves):
    x, y = halves
    name = "fractal dimension error"
    result = ng.compare(x, y.assign(**{name: y[name] + 2 * x[name].std()}))
    assert result.pvalue < 0.001
    assert list(result.columns.query("changed").index) == [name] == [result.columns.index[0]]
    assert not result.dependence_changed


def test_compare_reports_shuffled_columns_as_dependence_change(halves, rng):
    x, y = halves
    result = ng.compare(x, y.apply(lambda column: rng.permutation(column.to_numpy())))
    assert result.pvalue < 0.001
    assert result.dependence_changed
    assert not result.columns["changed"].any()
    assert x[list(result.dependence_pair)].corr().min(axis=None) > 0.9
    assert "dependence between columns changed" in str(result)


def test_compare_reports_copied_rows(halves, rng):
    x = halves[0]
    result = ng.compare(x, x + 1e-3 * x.std().to_numpy() * rng.normal(size=x.shape))
    assert not result.independent
    assert abs(result.estimate) < 0.3
    assert "not independent of each other" in str(result)


@pytest.mark.parametrize(
    "sample",
    [
        lambda rng: (rng.random((300, 2)), rng.random((300, 2)) + 2),
        lambda rng: (rng.choice(list("abc"), 300), rng.choice(list("ab"), 300)),
    ],
    ids=["disjoint supports", "a category that y lacks"],
)
def test_interval_is_unbounded_when_supports_differ(sample, rng):
    result = ng.compare(*sample(rng))
    assert result.interval[1] == np.inf
    assert result.pvalue < 0.001
    assert "may be infinite" in str(result)


def test_interval_is_wide_for_few_rows_of_many_columns(rng):
    result = ng.compare(*rng.normal(size=(2, 30, 100)))
    assert result.interval[0] <= 0
    assert result.interval[1] > 5


def test_compare_reads_flat_list_as_one_column(shifted):
    x, y, _ = shifted
    result = ng.compare(list(x[:, 0]), list(y[:, 0]))
    assert len(result.columns) == 1
    assert result.estimate == ng.compare(x[:, :1], y[:, :1]).estimate


def test_compare_matches_columns_by_name(shifted):
    x, y = (pd.DataFrame(rows, columns=list("abc")) for rows in shifted[:2])
    result = ng.compare(x, y[["c", "a", "b"]])
    assert result.estimate == shifted[2].estimate
    assert result.columns.index[0] == "a"
    with pytest.raises(ValueError, match="only x has 'c'; only y has 'z'"):
        ng.compare(x, y.rename(columns={"c": "z"}))


def test_compare_counts_and_tests_missing_values(rng):
    x, y = rng.normal(size=(2, 2000, 2))
    x[rng.permutation(2000)[:200], 1] = y[rng.permutation(2000)[:800], 1] = np.nan
    result = ng.compare(x, y)
    assert (result.missing, result.rows) == ((200, 800), (2000, 2000))
    assert result.estimate == pytest.approx(compute_bernoulli_kl(0.1, 0.4), abs=0.05)
    first = result.columns.iloc[0]
    assert (first.name, first["change"], first["missing_y"]) == (1, "more often missing", 800)


def test_compare_error_names_empty_or_infinite_input():
    table = pd.DataFrame({"age": [1.0, 2.0], "pay": [1.0, 2.0]})
    with pytest.raises(ValueError, match="y is empty"):
        ng.compare(table, table[:0])
    with pytest.raises(ValueError, match="y has an infinite value in column 'pay'"):
        ng.compare(table, table.assign(pay=[1, np.inf]))


def test_compare_locates_one_column_in_wide_table(rng):
    x, y = rng.normal(size=(2, 150, 300))
    y[:, 217] += 1
    assert list(ng.compare(x, y).columns.query("changed").index) == [217]


def test_compare_tests_many_categories_and_excludes_identifier(rng):
    def sample(first):
        shops = rng.integers(first, first + 2000, 5000)
        return pd.DataFrame({"shop": shops, "order": rng.integers(10**12, size=5000)}).map(hex)

    same = ng.compare(sample(0), sample(0))
    assert same.pvalue > 0.05
    assert abs(same.estimate) < 0.05
    assert list(same.left_out) == ["order"]
    assert ng.compare(sample(0), sample(400)).pvalue < 0.001


def test_compare_shows_progress_only_on_request(shifted, capsys):
    x, y, _ = shifted
    ng.compare(x[:50], y[:50])
    assert capsys.readouterr() == ("", "")
    ng.compare(x[:50], y[:50], progress=True)
    assert "estimating" in capsys.readouterr().err


def test_compare_marks_shift_within_random_walk_as_doubtful(rng):
    x, y = rng.normal(size=(2, 1000, 1)).cumsum(axis=1)
    result = ng.compare(x - x.mean(), y - y.mean() + 2)
    assert (result.pvalue > 0.05, result.doubtful) == (True, (0,))
    assert "Independent rows would show a clear change in '0'" in str(result)


def test_contributions_sum_to_estimate_and_credit_broken_relation(rng):
    def sample(shift):
        a, shared, noise = rng.normal(size=(3, 1500))
        columns = {"a": a + 0.5 * shift, "broken": shared + 0.1 * shift}
        return pd.DataFrame(columns | {"twin": shared + 0.05 * noise})

    result = ng.compare(sample(0), sample(1))
    contributions = result.columns["contribution"]
    assert contributions.sum() == pytest.approx(result.estimate)
    assert contributions.is_monotonic_decreasing
    assert set(contributions.index[:2]) == {"broken", "twin"}


def test_log_ratios_follow_order_and_index_of_x(shifted):
    x, y, _ = shifted
    frame = pd.DataFrame(x, index=np.arange(len(x))[::-1] // 2)  # with repeated labels
    result = ng.compare(frame, pd.DataFrame(y))
    assert result.log_ratios.index.equals(frame.index)
    assert np.corrcoef(result.log_ratios, 0.5 - x[:, 0])[0, 1] > 0.95
    expected = frame.iloc[np.argsort(-result.log_ratios.to_numpy(), kind="stable")[:10]]
    pd.testing.assert_series_equal(result.affected_rows[0], expected[0], check_names=False)


def test_compare_uses_repeating_identifier_as_groups(rng):
    def sample(prefix):
        values = np.repeat(rng.normal(size=10), 50) + rng.normal(size=500)
        patients = np.repeat([f"{prefix}{k}" for k in range(10)], 50)
        table = pd.DataFrame({"value": values, "patient_id": patients})
        return table.sample(frac=1, random_state=0)

    x, y = sample("a"), sample("b")
    result = ng.compare(x, y)
    assert (result.unit, result.group_column) == ("group", "patient_id")
    assert result.pvalue > 0.05
    assert result.interval[0] <= 0
    assert 10 <= min(result.rows_tested) <= max(result.rows_tested) < 100
    assert "Rows with the same 'patient_id' are one group" in str(result)
    assert ng.compare(x, y, groups=False).unit == "row"


@pytest.mark.parametrize("row_counts", [(50, 5000), (5000, 50), (200, 20_000)])
def test_compare_accepts_small_batch_beside_large_reference(row_counts, rng):
    x, y = (rng.normal(size=(count, 3)) for count in row_counts)
    result = ng.compare(x + np.eye(3)[1], y)
    assert result.pvalue < 0.01
    assert result.columns.index[0] == 1
    assert result.interval[0] < 0.5 < result.interval[1]


@pytest.mark.parametrize("patient_ids", [np.full(60, 1000), np.arange(1000, 1060)])
def test_compare_groups_by_identifier_that_repeats_in_one_sample(patient_ids, rng):
    x, y = (
        pd.DataFrame(
            {"patient_id": ids, "v": rng.normal(size=2000)[ids] + rng.normal(size=len(ids))}
        )
        for ids in (patient_ids, np.repeat(np.arange(50), 60))
    )
    result = ng.compare(x, y)
    assert (result.unit, result.group_column) == ("group", "patient_id")
    assert result.pvalue > 0.05


def test_interval_is_bounded_for_doubled_column_of_slow_series(rng):
    x, y = lfilter([0.14], [1, -0.99], rng.normal(size=(2, 10_000, 3)), axis=1)
    low, high = ng.compare(x * [2, 1, 1], y).interval
    assert 0 < low < high < 2
