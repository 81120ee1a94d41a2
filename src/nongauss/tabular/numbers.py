"""Parse numbers as people write them: either decimal mark, grouped digits, signs and units."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nongauss.tabular.text import DIGIT_SYMBOLS, is_full_match, match_cells

# By decimal mark. Commas may group in the Indian way, as in 1,23,456.
_GROUP_SEPARATORS = {".": "[, '’]", ",": "[. '’]"}
_DIGITS = {
    mark: rf"(?:(?:[1-9]\d{{0,2}}(?:,\d\d)*(?:{group}\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][-+]?\d+)?"
    for mark, group in _GROUP_SEPARATORS.items()
}
_MAGNITUDE = f"{_DIGITS['.']}|{_DIGITS[',']}|(?i:inf|infinity)"
_CURRENCY = r"[A-Z]{0,2}[$¢£¥฿₠-₿]|USD|EUR|GBP|JPY|CHF|CNY|INR|CAD|AUD"
_UNIT = rf"(?:[^-)\d .,{DIGIT_SYMBOLS}][^-)\d ]{{0,6}})?"
_NUMBER_WITH_UNIT = (
    rf"^(?P<sign>[-+(]?) ?(?P<currency>{_CURRENCY}|) ?(?P<inner_sign>-?)"
    rf"(?P<digits>{_MAGNITUDE}) ?(?P<unit>{_UNIT})(?P<end>[-)]?)$"
)
_AMBIGUOUS = r"[-+]?([1-9]\d{0,2}[.,]\d{3}|\d{1,3})"  # 1.234 and 1,234 may have either mark

# A cell that is meant as a number, including forms such as "<0.5" that have no single value.
NUMBER = rf"(?:[-+−(<>≤≥~▲△' ]|{_CURRENCY})*(?:{_MAGNITUDE}) ?{_UNIT}[-)]?"
# As in "[1.5]" or "1.5 ± 0.1", but not a code such as "E11.9".
DECIMAL_IN_TEXT = r"([\w .]{0,12}\(-?|\D{0,12}[^\w.,/])?\d+[.,]\d+([^\d.,].{0,15})?"


def parse_numbers(text: pa.Array, choose_mark: Callable[[str], str]) -> tuple[pa.Array | None, str]:
    """Return the numbers, or None if a cell is not one, and the unit that they all have.

    `choose_mark` gives the decimal mark for an example cell, if `text` allows either mark.
    """
    if (values := _parse_digits(text, choose_mark)) is not None:
        return values, ""
    parts = pc.extract_regex(text, _NUMBER_WITH_UNIT)
    sign, currency, inner_sign, digits, unit, end = (p.cast(pa.string()) for p in parts.flatten())
    units = pc.unique(pc.binary_join_element_wise(currency, unit, "").drop_null())
    if parts.null_count > text.null_count or len(units) > 1:
        return None, ""
    if (values := _parse_digits(digits, choose_mark)) is None:
        return None, ""
    signs = pc.binary_join_element_wise(sign, inner_sign, end, "")
    values = values.cast(pa.float64(), safe=False)
    return pc.if_else(match_cells(signs, ".*[-)].*"), pc.negate(values), values), units[0].as_py()


def is_number_text(cell: str) -> bool:
    """Return whether one cell is meant as a number."""
    return bool(re.fullmatch(NUMBER, cell.strip()[:100]))


def cast_numbers(text: pa.Array) -> pa.Array | None:
    """Return 64-bit integers or floats if each cell is a number as programs write it, or None."""
    is_integer = is_full_match(text[:100], r"-?\d+")
    for number_type in [pa.int64(), pa.uint64()] * is_integer + [pa.float64()]:
        with suppress(pa.ArrowInvalid):
            text[:100].cast(number_type)  # a failing cast is slow
            return text.cast(number_type)
    return None


def find_ambiguous_cell(text: pa.Array) -> str | None:
    """Return a cell whose value depends on the decimal mark, if either mark fits every cell."""
    for mark in _DIGITS:
        if is_full_match(text[:100], _AMBIGUOUS) and len(
            cells := text.filter(pc.match_substring(text, mark))
        ):
            return cells[0].as_py() if is_full_match(text, _AMBIGUOUS) else None
    return None


def find_required_marks(text: pa.Array) -> set[str]:
    """Return the decimal mark with which alone every cell is a number, if there is one."""
    marks = {mark for mark, digits in _DIGITS.items() if is_full_match(text, f"[-+]?{digits}")}
    return marks if len(marks) == 1 else set()


def match_usual_form(text: pa.Array) -> np.ndarray:
    """Return whether each cell is a number with the most common unit and decimal mark."""
    candidates = []
    for digits in _DIGITS.values():
        forms = pc.replace_substring_regex(
            text, rf"^[-+(]?(\D*?)-?{digits} ?({_UNIT})[-)]?$", r"\1#\2#"
        )
        is_number = match_cells(forms, r"\D*#\D*#") & match_cells(text, NUMBER)
        if len(counts := pc.value_counts(forms.filter(is_number))):
            usual = counts.field("values")[int(np.argmax(counts.field("counts")))]
            candidates.append(np.asarray(pc.equal(forms, usual).fill_null(False)))
    return max(candidates, key=np.sum, default=np.zeros(len(text), bool))


def _parse_digits(text: pa.Array, choose_mark: Callable[[str], str]) -> pa.Array | None:
    example = find_ambiguous_cell(text)
    for mark in choose_mark(example) if example else _DIGITS:
        is_ungrouped = mark == "." or not pc.any(pc.match_substring(text, ".")).as_py()
        if is_ungrouped and (values := cast_numbers(pc.replace_substring(text, mark, "."))):
            return values
        if is_full_match(text, f"[-+]?{_DIGITS[mark]}"):
            ungrouped = pc.replace_substring_regex(text, _GROUP_SEPARATORS[mark], "")
            return cast_numbers(pc.replace_substring(ungrouped, mark, "."))
    return None
