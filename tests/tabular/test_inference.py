import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

MEASURED = [f"{value:.2f}" for value in np.random.default_rng(0).normal(50, 9, 40)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000.000"], [1234.5, 12, 1e6]),
        (["1'234.5", "1 234.5", "1,23,456"], [1234.5, 1234.5, 123456]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.250", "12"], [1.25, 12]),
        (["1,5E-3", "+2"], [0.0015, 2]),
        (["−1.5", "(2.5)", "3.5-", "４．５"], [-1.5, -2.5, -3.5, 4.5]),
        (["$1,200.50", "-$3", "$-4", "($5)"], [1200.5, -3, -4, -5]),
        (["12.5 kg", "3 kg"], [12.5, 3]),
        (["12,5 %", "3%"], [12.5, 3]),
        (["USD 1,200.50", "USD 3"], [1200.5, 3]),
        (["₹12.5", "▲₹3"], [12.5, -3]),
        (["'12.5", '="3"', "4"], [12.5, 3, 4]),
        (["1200円", "30円"], [1200, 30]),
        (["1", "#DIV/0!", "None", "–", "2"], [1, np.nan, np.nan, np.nan, 2]),
    ],
)
def test_formatted_numbers_are_parsed(cells, expected, read_column):
    np.testing.assert_array_equal(read_column(cells), expected)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=2, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_grouped_numbers_round_trip(read_column, cents, marks):
    cells = [f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in cents]
    assert read_column(cells, header=[1]).tolist() == [value / 100 for value in cents]


@pytest.mark.parametrize(("cell", "separator"), [("1.250", ";"), ("1,250", "\t")])
def test_ambiguous_decimal_mark_is_refused(cell, separator, read_column):
    with pytest.raises(ValueError, match=f"such as {cell}.*--decimal"):
        read_column([cell, "12"], separator)
    mark, other = ("point", "comma") if "." in cell else ("comma", "point")
    assert read_column([cell, "12"], separator, decimal=mark)[0] == 1.25
    assert read_column([cell, "12"], separator, decimal=other)[0] == 1250


def test_decimal_mark_is_inferred_from_other_columns(read_files):
    assert read_files("x;y\n1.250;0,5\n12;7,25\n").frames[0].x[0] == 1250
    assert read_files("x;y\n1.250;0.5\n12;7.25\n").frames[0].x[0] == 1.25


@pytest.mark.parametrize(
    "invalid", ["broken", "<0.5", "12,5", "3 kg", "1.2.3", "4O.5", "2024-01-31"]
)
@pytest.mark.parametrize("row", [0, 30])
def test_number_column_with_one_invalid_cell_is_refused(invalid, row, read_files):
    table = pd.DataFrame({"x": [*MEASURED[:row], invalid, *MEASURED[row:]]}).assign(y=1.5)
    with pytest.raises(
        ValueError, match=rf"'x' of .* holds numbers, but also '{invalid}' in data row {row + 1}"
    ):
        read_files(table, table)
    with pytest.raises(ValueError, match=r"'x' of .* holds numbers"):
        read_files(table, numbers_only=True)
    assert read_files(table, missing=[invalid]).frames[0].x.isna().sum() == 1
    assert list(read_files(table, exclude=["x"]).frames[0]) == ["y"]


def test_error_quotes_code_with_prefix_and_not_plain_number(read_column):
    codes = [f"S{1000 + 7 * index}" for index in range(60)]
    with pytest.raises(ValueError, match="also 'S1000'"):
        read_column([*MEASURED, *MEASURED, *codes])


def test_numbers_among_mostly_text_are_not_taken_for_categories(read_column):
    with pytest.raises(ValueError, match="also 'not measured'"):
        read_column(MEASURED + ["not measured"] * 90)
    with pytest.raises(ValueError, match="also '3 lb'"):
        read_column([f"{cell} kg" for cell in MEASURED] + ["3 lb"])


@pytest.mark.parametrize("form", ["[{}]", "{} ± 0.1", "np.float64({})", "{} kilograms", "{}D+00"])
def test_numbers_wrapped_in_text_are_not_taken_for_categories(form, read_files):
    with pytest.raises(ValueError, match=r"'x' of .* holds numbers with text, such as"):
        read_files(pd.DataFrame({"x": [form.format(cell) for cell in MEASURED * 3], "y": 1.5}))


def test_few_integers_with_text_are_categories_with_note(read_files):
    inputs = read_files("x\n" + "0\n1\n2\n3+\n" * 5, "x\n" + "0\n1\n2\n" * 5)
    assert [set(frame.x) for frame in inputs.frames] == [{"0", "1", "2", "3+"}, {"0", "1", "2"}]
    assert inputs.notes == ["Column 'x' is read as categories, since it has '3+' in data row 4."]


def test_typo_among_few_integers_is_refused(read_column):
    with pytest.raises(ValueError, match="also '3O' in data row 61"):
        read_column(["28", "29", "30"] * 20 + ["3O"])


def test_categories_and_missing_options_override_inference(read_column):
    assert read_column(["10115", "80331"], categories=["x"]).tolist() == ["10115", "80331"]
    assert read_column(["-999.0", "2", "inf"], missing=["-999", "inf"]).count() == 1
    with pytest.raises(ValueError, match=r"infinite.* in data row 2; --missing=-inf"):
        read_column(["1", "-Inf", "2"])


@pytest.mark.parametrize(
    "layout",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y"],
        *["%m/%d/%y", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%Y年%m月%d日"],
        *["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M"],
    ],
)
def test_date_formats_are_parsed(layout, read_column):
    dates = pd.to_datetime(["2024-02-01", "1999-12-31", "2024-05-06"], utc=True)
    assert read_column([date.strftime(layout) for date in dates]).tolist() == dates.tolist()


def test_time_zones_and_durations_are_converted_to_seconds(read_column):
    assert read_column(["2024-01-01T09:00+09:00", "2024-01-01 00:00"]).nunique() == 1
    seconds = read_column(["0:01:30", "12:30", "1 days 00:00:00"])
    assert seconds.tolist() == [90, 45000, 86400]


def test_ambiguous_or_invalid_dates_are_refused(read_column):
    with pytest.raises(ValueError, match=r"'01/02/2024'.*--dates dmy or --dates mdy"):
        read_column(["01/02/2024", "03/02/2024"])
    assert read_column(["01/02/2024", "03/02/2024"], dates="dmy").dt.month.tolist() == [2, 2]
    for invalid in ["soon", "a|b", "31/01/2024|", "30/02/2024", "02/29/2024"]:
        with pytest.raises(ValueError, match=re.escape(f"also '{invalid}' in data row 3")):
            read_column(["31/01/2024", "13/02/2024", invalid, "14/02/2024"])


@pytest.mark.parametrize(
    "labels",
    [
        ["18-24", "25-34"],
        ["May", "June"],
        ["A1", "B2"],
        ["1st", "2nd"],
        ["1.2.3", "1.4.0"],
        ["1.20.15", "1.21.14"],
        ["06.00.00", "07.00.00"],
        ["10.05.30", "18.45.00"],
        ["10²", "10³"],
        ["2½", "3½"],
        ["12-34-56", "20-45-77"],
        ["market-20", "market-21"],
        ["1.6 TDI", "2.0 TSI"],
    ],
)
def test_labels_with_digits_stay_labels(labels, read_column):
    assert read_column(labels * 5).tolist() == labels * 5


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-01-31 09:00 GMT+9", "2024-01-31 00:00"),
        ("2024-01-31 09:00:00 UTC-03:30", "2024-01-31 12:30"),
        ("31 Jan 2024 09:00:00 +0530", "2024-01-31 03:30"),
        ("Wed Jan 31 2024 09:00:00 GMT+0900 (Japan Standard Time)", "2024-01-31 00:00"),
        ("Wed Jan 31 09:00:00 +0100 2024", "2024-01-31 08:00"),
        ("January 31st, 2024 12:05 a.m.", "2024-01-31 00:05"),
        ("2024年1月31日 9時05分", "2024-01-31 09:05"),
        ("2024-01-31T09:00:00.250000000Z", "2024-01-31 09:00:00.25"),
        ("Jan-20", "2020-01-01"),
        ("August 1999", "1999-08-01"),
        ("03/2021", "2021-03-01"),
    ],
)
def test_date_text_gives_expected_instant(cell, expected, read_column):
    assert read_column([cell, cell]).tolist() == [pd.Timestamp(expected, tz="UTC")] * 2


@pytest.mark.parametrize("separator", "/-.")
def test_two_digit_year_needs_date_order(separator, read_column):
    cells = [cell.replace("/", separator) for cell in ("24/01/31", "23/12/15")]
    with pytest.raises(ValueError, match="--dates dmy or --dates ymd"):
        read_column(cells)
    assert read_column(cells, dates="ymd").dt.year.tolist() == [2024, 2023]
    assert read_column(cells, dates="dmy").dt.year.tolist() == [2031, 2015]


def test_invalid_day_does_not_select_year_first(read_column):
    with pytest.raises(ValueError, match="also '31/02/24'"):
        read_column(["31/02/24", "15/03/24"])


def test_time_zone_abbreviation_is_refused(read_column):
    with pytest.raises(ValueError, match="ambiguous time zone CST"):
        read_column(["2024-01-31 09:00 CST"] * 2)


def test_many_versions_and_seat_codes_stay_labels(read_column):
    versions = [f"1.{minor}.{patch}" for minor in range(10, 20) for patch in range(10, 15)]
    seats = [f"{row}{letter}" for row in range(1, 9) for letter in "ABCDF"]
    for labels in (versions, seats):
        assert read_column(labels * 2).tolist() == labels * 2
