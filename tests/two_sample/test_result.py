"""The summary, the record and the figure of a comparison."""

import io
import json
import re
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter

import nongauss as ng

UNSAFE_NAME = "$\\nope{$ <b>身長\x1b[2J"


def sample_table(rng, change):
    return pd.DataFrame(
        {
            UNSAFE_NAME: rng.normal(3 * change, 1, 400),
            "day": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(rng.integers(100, size=400) + 30 * change, unit="D"),
            "spread": rng.normal(0, 1 + change, 400),
            "kind": rng.choice(["$a", "_b$"], 400, p=[0.8 - 0.4 * change, 0.2 + 0.4 * change]),
            "steady": rng.normal(size=400),
        }
    )


@pytest.fixture(scope="module")
def result():
    rng = np.random.default_rng(0)
    return ng.compare(sample_table(rng, 0), sample_table(rng, 1))


def test_change_column_names_each_change(result):
    assert result.columns["change"].to_dict() == {
        UNSAFE_NAME: "higher",
        "day": "later",
        "spread": "more spread",
        "kind": "other shares",
        "steady": "",
    }
    assert result.columns.index[[0, -1]].tolist() == [UNSAFE_NAME, "steady"]
    assert result.columns.loc["kind", "size"] == pytest.approx(0.4, abs=0.07)


def test_summary_is_short_plain_text(result):
    text = str(result)
    assert text.startswith("x (400 rows) and y (400 rows) differ: p < 0.001.")
    assert "changed on their own: 4 of 5." in text
    assert re.search(r"day .* later in y \(median 2024-03-..\) than in x \(median 2024-02-", text)
    assert "steady" not in text
    assert "\x1b" not in text
    assert len(text.splitlines()) <= 10
    assert DisplayFormatter().format(result)[0] == {"text/plain": text}
    assert result.summary(names=("old", "new")).startswith("old (400 rows) and new (400 rows)")


def test_summary_truncates_long_column_list(result):
    repeated = replace(result, columns=pd.concat([result.columns] * 5))
    assert "and 12 more" in str(repeated)


def test_summary_shows_extremes_for_tail_change():
    x, y = np.random.default_rng(0).normal(size=(2, 5000))
    y[::150] = 50
    assert ng.compare(x, y).columns["y"].iloc[0].endswith(" to 50")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("pair", [(), ("spread", UNSAFE_NAME)])
def test_plot_keeps_names_as_text(result, pair):
    figure = replace(result, dependence_pair=pair).plot(names=("$old", "_new$"))
    figure.savefig(io.BytesIO(), dpi=40)  # raises if a name is read as mathematics
    widths = [bar.get_width() for bar in figure.axes[0].patches]
    assert widths == result.columns["contribution"].tolist()
    assert "身長" in figure.axes[0].get_yticklabels()[0].get_text()
    plt.close(figure)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("x", "y"),
    [([1, 1, 1], [1, 1]), (["$a", "b$"] * 9, ["$a", None] * 9), ([[1, 2]] * 9, [[np.nan, 3]] * 9)],
)
def test_plot_accepts_degenerate_columns(x, y):
    figure = ng.compare(x, y).plot()
    figure.savefig(io.BytesIO(), dpi=40)
    assert figure.axes[1].patches
    plt.close(figure)


def test_to_dict_is_serializable_and_has_contributions(result):
    record = json.loads(json.dumps(result.to_dict()))
    assert [column["column"] for column in record["columns"]] == list(result.columns.index)
    total = sum(column["contribution"] for column in record["columns"])
    assert total == pytest.approx(record["estimate"])


def test_to_dict_is_strict_json_for_unbounded_interval():
    x, y = np.random.default_rng(0).random((2, 500))
    record = ng.compare(2 * x, y).to_dict()
    assert record["interval"][1] is None
    assert json.loads(json.dumps(record, allow_nan=False)) == record
