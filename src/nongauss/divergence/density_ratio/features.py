"""One map from the rows of both samples to the learners' inputs."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from nongauss._kernels.density.binning import locate_values
from nongauss._numerics.whitening import compute_whitening_matrix
from nongauss.divergence.density_ratio.parameters import (
    ATOM_Z,
    BIN_COUNT,
    BIN_SPREAD,
    MAX_BLOCK_COLUMNS,
    MAX_CATEGORY_VALUES,
    MAX_MAGNITUDE,
    MIN_AXIS_VARIANCE,
    SCREENING_ROWS,
)

# The normal scores at the edges of the quantile bins. The bins hold less mass towards the tails.
EDGE_SCORES = BIN_SPREAD * ndtri((np.arange(BIN_COUNT + 1) + 0.5) / (BIN_COUNT + 1))
EDGE_LEVELS = np.r_[0, ndtr(EDGE_SCORES[1:-1]), 1]


@dataclass(frozen=True, eq=False)
class Features:
    """Encoded rows. NaN in `numbers` and `positions` is a missing value."""

    numbers: np.ndarray  # (n, numeric columns): standardized, with ties jittered
    positions: np.ndarray  # the same columns without jitter, then those that `Encoder` derives
    codes: np.ndarray  # (n, categorical columns and missing-value masks), by falling frequency
    folds: np.ndarray  # (n,): the fold whose model scores the row

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def compute_normal_scores(self) -> np.ndarray:
        """Return `positions` as pooled normal scores, with 0 for a missing value."""
        return _to_normal_scores(self.positions)


def _to_normal_scores(positions: np.ndarray) -> np.ndarray:
    return EDGE_SCORES[np.nan_to_num(positions + 0.5, nan=BIN_COUNT // 2).astype(int)]


def fit_edges(columns: np.ndarray) -> np.ndarray:
    """Return the bin edges of each column of an (n, d) array, of shape (d, BIN_COUNT + 1)."""
    ordered = np.sort(columns.T, axis=1)
    last = np.maximum(np.sum(~np.isnan(ordered), axis=1, keepdims=True) - 1, 0)
    lower, fraction = np.divmod(EDGE_LEVELS * last, 1)
    below, above = (
        np.take_along_axis(ordered, np.minimum(lower.astype(int) + step, last), 1)
        for step in (0, 1)
    )
    return np.nan_to_num(below + fraction * (above - below))


def compute_positions(columns: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return each value's bin index plus its fraction of that bin. Ties get their mean position."""
    positions = np.empty(columns.shape)
    locate_values(np.ascontiguousarray(columns), edges, positions)
    return positions


def _find_atoms(column: np.ndarray, levels: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Return the sorted distinct `levels` that clearly more units have than either neighbour."""
    pairs = np.unique(units * len(levels) + levels.searchsorted(column))
    counts = np.bincount(pairs % len(levels))[~np.isnan(levels)]
    neighbors = np.maximum(np.r_[counts[1:], 0], np.r_[0, counts[:-1]])
    return levels[: len(counts)][counts - neighbors > ATOM_Z * np.sqrt(counts + neighbors)]


class Encoder:
    """Fitted to pooled `values` of shape (n, d), with NaN for missing values.

    Numbers with few distinct values count as `categorical` too. Two kinds of column are derived,
    which a classifier would be slow to learn: whether a value is an atom, such as a round number,
    and the Mahalanobis radius of the normal scores. Rows with one code in `units` count once.
    """

    def __init__(self, values: np.ndarray, categorical: np.ndarray, units: np.ndarray) -> None:
        self.levels: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self.slots: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self.atoms: dict[int, np.ndarray] = {}
        self.numeric: list[int] = []
        centers, scales = [], []
        for index, column in enumerate(values.T):
            levels, counts = np.unique(column, return_counts=True)
            if categorical[index] or len(levels) <= MAX_CATEGORY_VALUES:
                self.levels[index] = levels, np.argsort(np.argsort(-counts, kind="stable"))
                continue
            observed = levels[~np.isnan(levels)] / 2  # halved, so that differences cannot overflow
            centers.append(observed[len(observed) // 2])
            scales.append(observed[len(observed) * 3 // 4] - observed[len(observed) // 4])
            if counts[: len(observed)].max() > 1:
                steps = np.pad(np.diff(observed), 1, constant_values=np.inf)
                widths = np.minimum(steps[:-1], steps[1:]) * (counts[: len(observed)] > 1)
                self.slots[len(self.numeric)] = observed, widths
                if len(atoms := _find_atoms(column, levels, units)):
                    self.atoms[index] = atoms
            self.numeric.append(index)
        self.center, self.scale = np.array(centers), np.maximum(scales, np.finfo(float).tiny)
        self.masked = [index for index in self.numeric if np.isnan(values[:, index]).any()]
        numbers = self._standardize_numbers(values[:, self.numeric] / 2)
        self.edges = fit_edges(numbers)
        z = _to_normal_scores(compute_positions(numbers[:SCREENING_ROWS], self.edges))
        z = z[:, :MAX_BLOCK_COLUMNS]
        self.whitening = compute_whitening_matrix(z.T @ z / len(z), min_variance=MIN_AXIS_VARIANCE)
        self.radius_edges = fit_edges(self._compute_radii(z))

    def encode_rows(self, values: np.ndarray, folds: np.ndarray, noise: np.ndarray) -> Features:
        """Encode `values`. `noise` is uniform on [0, 1), with their shape, and breaks ties."""
        numbers = values[:, self.numeric] / 2
        positions = compute_positions(self._standardize_numbers(numbers), self.edges)
        for index, (levels, widths) in self.slots.items():
            slots = levels[:-1].searchsorted(numbers[:, index])
            numbers[:, index] += (noise[:, self.numeric[index]] - 0.5) * widths[slots]
        codes = [np.isnan(values[:, index]) for index in self.masked]
        for index, (levels, ranks) in self.levels.items():
            codes.append(ranks[levels[:-1].searchsorted(values[:, index])])
        matrix = np.array(codes, dtype=np.int32).reshape(len(codes), len(values)).T
        atoms = [np.isin(values[:, index], atoms) for index, atoms in self.atoms.items()]
        derived = [(1 + 2 * is_atom) * BIN_COUNT / 4 for is_atom in atoms]
        if len(self.numeric) > 1:
            radii = self._compute_radii(_to_normal_scores(positions[:, :MAX_BLOCK_COLUMNS]))
            derived.append(compute_positions(radii, self.radius_edges))
        positions = np.column_stack([positions, *derived])
        return Features(self._standardize_numbers(numbers), positions, matrix, folds)

    def _compute_radii(self, z: np.ndarray) -> np.ndarray:
        return np.linalg.norm(z @ self.whitening, axis=1, keepdims=True).round(9)

    def _standardize_numbers(self, numbers: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            standardized = (numbers - self.center) / self.scale
        return standardized.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
