"""Recognise columns that say which row this is, or when it was recorded, and measure nothing."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from nongauss.tabular.inference import FEW_LEVELS, TypedColumn
from nongauss.tabular.table import ColumnType, ExclusionReason

# Patterns for a name in lower case, with one space between its words.
_SUBJECT = "subject|patient|participant|respondent|customer|employee"
_RECORD = f"{_SUBJECT}|account|invoice|serial|ticket|record|row"
_KEYED = f"{_RECORD}|order|phone|case|sample|user|item|product|transaction|primary"
_IDENTIFIER = re.compile(
    rf"(.*[^a-z])?(id|uuid|guid|identifier)|id .*|(.* )?({_KEYED}) ?(number|num|no|nr|id|key)"
    rf"|{_RECORD}|sku|obs|key|index|idx|row ?names?|.*番号"
)
_POSSIBLE_IDENTIFIER = re.compile(
    rf"(.* )?(no|nr|num|number|code|key|ref|reference|seq|sequence)|{_KEYED}|entry|line|.*コード"
)
_SAMPLING_UNIT = re.compile(rf"({_SUBJECT}|subj|user|person|animal|顧客|患者|被験者) ?\w*$")
_TIME = re.compile(
    r".*(time|date|stamp|epoch|created|updated|日時|日付|時刻).*|(.* )?(t|ts|at|day|dt)"
)
_CALENDAR = re.compile(r"year|quarter|month|week|day|date|date ?time|time ?stamp.*|年|年度|年月|月")
_POSITIONAL = re.compile(r"(column|col|unnamed|var|v|x)? ?\d+")
_EPOCH_UNITS = (1, 1e3, 1e6, 1e9)  # seconds to nanoseconds
_MIN_ROWS = 8  # in fewer, an order is often chance


def find_exclusion_reason(
    name: Hashable, columns: Sequence[TypedColumn], is_row_label: bool
) -> ExclusionReason | None:
    """Return why a column, given as each sample has it, is not a variable, or None if it is one.

    `is_row_label` says that it is the first column, with no name, of a table that has names.
    """
    words, parts = _split_name(name), [column.observed for column in columns]
    has_error = any(column.error for column in columns)
    if not all(map(len, parts)):  # a column that lost all its values has changed
        return None if any(map(len, parts)) else ExclusionReason.EMPTY
    types = {column.type for column in columns}
    is_numeric = types == {ColumnType.NUMBER} and not has_error
    is_integer = is_numeric and all(map(_is_whole, parts))
    is_key = is_integer or not is_numeric
    if is_row_label and (is_key or any(map(_is_sorted, parts))):
        return ExclusionReason.ROW_LABELS
    if is_key and has_identifier_name(name):
        if _is_shared_category(columns) and not _SAMPLING_UNIT.search(words):
            return None
        is_grouping = any(1 < _count_distinct(part) <= 0.9 * len(part) for part in parts)
        return ExclusionReason.GROUPS if is_grouping else ExclusionReason.IDENTIFIER
    if is_integer and _POSSIBLE_IDENTIFIER.fullmatch(words) and all(map(_is_issued, parts)):
        return ExclusionReason.IDENTIFIER
    if types == {ColumnType.CATEGORY} and not has_error:
        fractions = [len(column.levels) / len(column.observed) for column in columns]
        is_unique = max(fractions) > 0.9 and min(fractions) > 0.5 and min(map(len, parts)) > 4
        return ExclusionReason.FREE_TEXT if is_unique else None
    reason = _find_time_reason(words if is_numeric else "", parts, types)
    if not reason and is_integer and _are_running_numbers(parts):
        return ExclusionReason.RUNNING_NUMBERS
    return reason


def has_identifier_name(name: Hashable) -> bool:
    """Return whether a column's name is one such as id, customerID or subject."""
    return bool(_IDENTIFIER.fullmatch(_split_name(name)))


def rank_grouping(name: Hashable, column: TypedColumn) -> tuple[bool, int]:
    """Return a sort key for repeating identifiers: individuals first, then the largest groups."""
    return not _SAMPLING_UNIT.search(_split_name(name)), _count_distinct(column.observed)


def _split_name(name: Hashable) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower()


def _find_time_reason(
    words: str, parts: list[np.ndarray], types: set[ColumnType]
) -> ExclusionReason | None:
    """A date of birth or a reaction time is a measurement, but the time of recording is not."""
    is_duration, has_time_name = types == {ColumnType.DURATION}, _TIME.fullmatch(words)
    is_instant = (has_time_name or _POSITIONAL.fullmatch(words)) and all(map(_is_instant, parts))
    if types == {ColumnType.DATETIME} or is_instant or _CALENDAR.fullmatch(words):
        if any(map(_is_sorted, parts)):
            return ExclusionReason.SORTED_TIMESTAMP
        if _are_disjoint(parts):
            return ExclusionReason.DISJOINT_TIMESTAMP
    if (is_duration or has_time_name) and all(map(_has_regular_steps, parts)):
        return ExclusionReason.REGULAR_CLOCK
    if (is_duration or words == "time") and any(map(_is_sorted, parts)) and _are_disjoint(parts):
        return ExclusionReason.CONTINUED_CLOCK
    return None


def _are_running_numbers(parts: list[np.ndarray]) -> bool:
    """Return whether integers were issued one by one, even if rows were shuffled or removed."""
    if any(_count_distinct(part[:1000]) < 0.5 * len(part[:1000]) for part in parts):
        return False
    if any(map(_is_sequence, parts)):  # the other sample may be too sparse to show it
        return all(_count_distinct(part) > 0.9 * len(part) for part in parts)
    return len(parts) > 1 and _is_sequence(np.concatenate(parts))


def _is_sequence(values: np.ndarray) -> bool:
    """Measurements that are often 1 apart are equal about half as often; a sequence never is."""
    steps, sorted_steps = np.diff(values), np.diff(np.sort(values))
    adjacent_count, tie_count = np.sum(sorted_steps == 1), np.sum(sorted_steps == 0)
    if adjacent_count == len(steps) >= (3 if (steps == 1).all() else 11):
        return True
    if len(steps) >= 11 and steps[0] > 0 and (steps == steps[0]).all():  # 10, 20, 30 and so on
        return True
    is_dense = (steps >= 0).all() or adjacent_count > 0.4 * len(steps)
    return bool(is_dense and adjacent_count >= max(30, 20 * tie_count))


def _is_issued(values: np.ndarray) -> bool:
    """Return whether integers only increase, or are long and never repeat."""
    steps = np.diff(np.sort(values) if values.min() >= 1e5 else values)
    return len(values) >= _MIN_ROWS and bool((steps > 0).all())


def _is_shared_category(columns: Sequence[TypedColumn]) -> bool:
    """Return whether an identifier has a few values, some of which every sample has."""
    if any(_count_distinct(c.observed) > min(FEW_LEVELS, len(c.observed) / 2) for c in columns):
        return False
    return bool(
        set.intersection(*(set(c.levels.to_pylist() or pd.unique(c.observed)) for c in columns))
    )


def _is_instant(values: np.ndarray) -> bool:
    """Return whether numbers are Unix times from 2001 to 2033, or dates written as 20240131."""
    low, high = values.min(), values.max()
    if low >= 19000101 and high <= 21001231:
        return bool(np.all((values % 100 <= 31) & (values % 10000 <= 1231)))
    return any(1e9 * unit <= low and high <= 2e9 * unit for unit in _EPOCH_UNITS)


def _is_sorted(values: np.ndarray) -> bool:
    """Return whether rows are sorted by `values`: wholly, within groups, or roughly as in a log."""
    rise_count, fall_count = np.sum(values[1:] > values[:-1]), np.sum(values[1:] < values[:-1])
    if len(values) < _MIN_ROWS or rise_count == fall_count:
        return False
    ranks = pd.Series(values[:: len(values) // 1000 + 1]).rank()
    has_trend = ranks.nunique() > FEW_LEVELS and abs(ranks.corr(ranks.index.to_series())) > 0.95
    return bool(has_trend or min(rise_count, fall_count) <= 0.1 * (rise_count + fall_count))


def _are_disjoint(parts: list[np.ndarray]) -> bool:
    """Return whether nearly all of one sample precedes nearly all of the other."""
    ranges = [np.quantile(part, [0.05, 0.95], method="nearest").tolist() for part in parts]
    return len(ranges) > 1 and min(ranges)[1] < max(ranges)[0]


def _has_regular_steps(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return len(steps) > 3 and steps.min() > 0.9 * np.median(steps) > 0.8 * np.quantile(steps, 0.9)


def _is_whole(values: np.ndarray) -> bool:
    return all((np.floor(part) == part).all() for part in (values[:100], values))


def _count_distinct(values: np.ndarray) -> int:
    return len(pd.unique(values))
