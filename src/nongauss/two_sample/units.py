"""The exchangeable unit of two samples: a row, a group, a block, or the copies of a row."""

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np
from scipy.special import bdtrc

from nongauss.tabular.table import EncodedTable
from nongauss.two_sample.designs import Design, PairedDesign, PermutationDesign
from nongauss.two_sample.level_scores import LEVEL_COUNT
from nongauss.two_sample.levels import Levels
from nongauss.two_sample.repeated_rows import RepeatedRows
from nongauss.two_sample.serial import BLOCK_COUNT, detect_serial_dependence

# Units are merged into about this many. A t-test with 200 degrees of freedom is as powerful as a
# z-test, and the cost of the permutations stops growing with the rows.
_TARGET_UNIT_COUNT = 200
_MIN_UNITS_PER_SAMPLE = 32  # merging stops here, so that the smaller sample keeps its power
_MAX_UNITS_PER_SAMPLE = 512  # 16 times that; more would lower the standard error by under 3%
_MAX_CELLS_PER_BLOCK = 8  # a series of 128 cells is enough to fit the two-parameter spectrum
# A resample of twice its source's size draws 1 row in 100,000 more often than this. A row with
# more copies is an atom of the distribution, such as a default value or a collapsed generator.
_MAX_COPIES = 10
_RESAMPLE_DETECTION_LEVEL = 0.001


class UnitType(StrEnum):
    """What is assumed to be independent."""

    ROW = auto()
    GROUP = auto()  # the rows with one group label
    BLOCK = auto()  # consecutive rows of a series
    COPIES = auto()  # the copies of a row in a resample


@dataclass(frozen=True, eq=False)
class Units:
    """The units of two samples.

    Attributes
    ----------
    type : UnitType
    design : Design
    labels : ndarray of shape (n_rows,) or None
        An integer code for the unit of each row; None if rows are the units.
    is_dependent : tuple of bool
        Whether x, and y, has rows that depend on each other.
    """

    type: UnitType
    design: Design
    labels: np.ndarray | None = None
    is_dependent: tuple[bool, ...] = (False, False)


def find_units(
    table: EncodedTable,
    columns: list[Levels],
    repeated: RepeatedRows,
    order: np.ndarray,
    rng: np.random.Generator,
) -> Units:
    """Choose the unit: groups if the table has them, else blocks, copies or rows.

    `order` is the result of `shuffle_rows`.
    """
    n, m = table.row_counts
    if table.groups is not None:
        design = _assign_labelled_units(table.groups, order, n, rng)
        return Units(UnitType.GROUP, design, table.groups, (True, True))
    if any(is_serial := detect_serial_dependence(table, columns)):
        design = _assign_blocks(n, m)
        blocks = design.cells % design.cell_counts[0] // design.pairs_per_unit
        return Units(UnitType.BLOCK, design, blocks, is_serial)
    labels, is_resample = _label_copies(repeated, n, m)
    if any(is_resample):
        design = _assign_labelled_units(labels, order, n, rng)
        return Units(UnitType.COPIES, design, labels, is_resample)
    return Units(UnitType.ROW, assign_independent_rows(order, n))


def shuffle_rows(columns: list[Levels], n: int, rng: np.random.Generator) -> np.ndarray:
    """The rows of x, then those of y, in a random order that depends only on their levels."""
    keys = np.zeros(len(columns[0].codes), dtype=np.uint64)
    for column in columns:  # tabulation hashing
        keys += rng.integers(2**64, size=LEVEL_COUNT, dtype=np.uint64)[column.codes]
    # Stable, because the default sort orders equal keys differently on each instruction set.
    order = np.append(np.argsort(keys[:n], stable=True), n + np.argsort(keys[n:], stable=True))
    rng = np.random.default_rng(keys.sum())  # equal rows are adjacent, so shuffle again
    rng.shuffle(order[:n])
    rng.shuffle(order[n:])
    return order


def assign_independent_rows(order: np.ndarray, n: int) -> PermutationDesign:
    """Merge independent rows into equal cells. `order` is the result of `shuffle_rows`."""
    cells = np.empty_like(order)
    cells[order], cell_counts = _merge_units(n, len(order) - n)
    return PermutationDesign(cells, cell_counts)


def _merge_units(x_count: int, y_count: int) -> tuple[np.ndarray, tuple[int, int]]:
    """The cell of each unit, with as many units in a cell of x as in one of y; the cell counts."""
    size = -(-(x_count + y_count) // _TARGET_UNIT_COUNT)
    size = max(1, min(size, min(x_count, y_count) // _MIN_UNITS_PER_SAMPLE))
    counts = [round(count / size) for count in (x_count, y_count)]
    used_x, used_y = (min(count, _MAX_UNITS_PER_SAMPLE) for count in counts)
    x, y = np.arange(x_count) % counts[0], np.arange(y_count) % counts[1]
    x[x >= used_x] = used_x + used_y
    return np.append(x, used_x + np.minimum(y, used_y)), (used_x, used_y)


def _assign_labelled_units(
    labels: np.ndarray, order: np.ndarray, n: int, rng: np.random.Generator
) -> Design:
    """Permute the units if each lies in one sample. Otherwise pair their parts in x and y."""
    _, first_positions, inverse = np.unique(labels[order], return_index=True, return_inverse=True)
    unit_count, x_count = len(first_positions), int(np.count_nonzero(first_positions < n))
    # Large units come early in `order`, so number the units of each sample at random.
    numbers = np.append(rng.permutation(x_count), x_count + rng.permutation(unit_count - x_count))
    units = np.empty_like(order)
    units[order] = numbers[np.argsort(np.argsort(first_positions))][inverse]
    if units[n:].min() >= x_count:
        cells, cell_counts = _merge_units(x_count, unit_count - x_count)
        ratio = _bound_variance_ratio(*np.split(np.bincount(units), [x_count]))
        return PermutationDesign(cells[units], cell_counts, ratio)
    pair_count = min(unit_count, _TARGET_UNIT_COUNT)
    cells = units % pair_count
    cells[n:] += pair_count
    return PairedDesign(cells, (pair_count, pair_count))


def _bound_variance_ratio(x_sizes: np.ndarray, y_sizes: np.ndarray) -> float:
    """Welch's variance over the pooled one, for units of these sizes, at its worst.

    The worst case is at an extreme: the rows of a unit are independent, or they are identical.
    """
    counts, ratios = np.array([len(x_sizes), len(y_sizes)], dtype=float), [1.0]
    for power in (1, 2):
        variances = np.array(
            [np.sum(sizes**power) / sizes.sum() ** 2 for sizes in (x_sizes, y_sizes)]
        )
        ratios.append(float(variances.sum() * counts.prod() / (counts**2 @ variances)))
    return max(ratios)


def _assign_blocks(n: int, m: int) -> PairedDesign:
    """Pair the k-th block of x with the k-th block of y, which cancels a trend that they share."""
    cells_per_block = min(min(n, m) // BLOCK_COUNT, _MAX_CELLS_PER_BLOCK)
    count = BLOCK_COUNT * cells_per_block
    cells = np.append(np.arange(n) * count // n, count + np.arange(m) * count // m)
    return PairedDesign(cells, (count, count), is_series=True, pairs_per_unit=cells_per_block)


def _label_copies(repeated: RepeatedRows, n: int, m: int) -> tuple[np.ndarray, tuple[bool, ...]]:
    """A label that the copies of a row share, and whether x, and y, is a resample.

    The ties of discrete data fall across the samples. A sample is a resample if most of its
    repeated rows are absent from the other sample, and that is more than chance.
    """
    counts = repeated.counts
    are_copies = (counts[::-1] == 0) & (counts <= _MAX_COPIES)
    copied_counts, chances = are_copies.sum(axis=1), (np.array([n, m]) / (n + m)) ** 2
    is_resample = bdtrc(copied_counts - 1, counts.shape[1], chances) < _RESAMPLE_DETECTION_LEVEL
    is_resample &= 2 * copied_counts > np.sum(counts > 1, axis=1)
    labels, is_copy = np.arange(n + m), are_copies.any(axis=0)[repeated.codes]
    labels[repeated.rows[is_copy]] = n + m + repeated.codes[is_copy]
    return labels, tuple(is_resample.tolist())
