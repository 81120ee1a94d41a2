"""Designs: how units of rows are relabelled under the null hypothesis.

A design sums each feature over *cells*, which are sets of rows of one sample. It turns these sums
into one score per unit, such that `contrasts @ scores` is the z-score of the difference between
the samples' means of the feature, under each relabelling.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nongauss.two_sample.serial import estimate_residual_inflation

# A feature is constant if its scores are this small beside its sums: float32 rounding.
_CONSTANT_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class Design(ABC):
    """The cells of the pooled rows.

    Attributes
    ----------
    cells : ndarray of shape (n_rows,)
        The cell of each row. The cells of x come first. A row in cell `sum(cell_counts)` is unused.
    cell_counts : tuple of int
        The number of cells of x and of y.
    """

    cells: np.ndarray
    cell_counts: tuple[int, int]

    @cached_property
    def cell_sizes(self) -> np.ndarray:
        """The number of rows in each cell, of shape (n_cells,)."""
        return np.bincount(self.cells, minlength=sum(self.cell_counts))[: sum(self.cell_counts)]

    @property
    @abstractmethod
    def unit_count(self) -> int:
        """The number of units that are relabelled."""

    @property
    def units_per_sample(self) -> int:
        """The number of units that have rows of the smaller sample."""
        samples = np.split(self.cell_sizes, self.cell_counts[:1])
        return min(self.unit_count, *(int(np.count_nonzero(sizes)) for sizes in samples))

    @abstractmethod
    def draw_contrasts(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draw relabellings, of shape (count, unit_count). Row 0 is the observed labelling."""

    @abstractmethod
    def _compute_unit_scores(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Unscaled scores, from each cell's contribution to the mean of x and to that of y."""

    def standardize_sums(self, sums: np.ndarray) -> np.ndarray:
        """Turn sums of shape (n_cells, n_features) into scores of shape (n_features, unit_count).

        The features should have equal variances over rows. A constant feature scores 0.
        """
        sums, sizes = sums.astype(np.float32, copy=False), self.cell_sizes.astype(np.float32)
        sample_sizes = np.add.reduceat(sizes, [0, self.cell_counts[0]])
        weights = 1 / np.repeat(sample_sizes, self.cell_counts)[:, None]
        centred = (sums - np.outer(sizes, sums.sum(axis=0) / sizes.sum())) * weights
        scores = self._compute_unit_scores(*np.split(centred, [self.cell_counts[0]]))
        norms = np.linalg.norm(scores, axis=0)
        is_constant = norms <= _CONSTANT_TOLERANCE * np.linalg.norm(sums * weights, axis=0)
        return (scores / np.where(is_constant, np.inf, norms)).T.astype(np.float32, copy=False)


@dataclass(frozen=True, eq=False)
class PermutationDesign(Design):
    """Each cell is a unit, and units are permuted between the samples.

    Permutations assume that all units have one variance. `variance_ratio`, at least 1, is the true
    variance of the difference over the assumed one, and the difference is shrunk accordingly.
    """

    variance_ratio: float = 1.0

    @property
    def unit_count(self) -> int:
        return sum(self.cell_counts)

    def draw_contrasts(self, count: int, rng: np.random.Generator) -> np.ndarray:
        observed = np.repeat([1 / self.cell_counts[0], -1 / self.cell_counts[1]], self.cell_counts)
        observed *= np.sqrt(self.unit_count - 1) / np.linalg.norm(observed)
        contrasts = np.tile(observed, (count, 1))
        rng.permuted(contrasts[1:], axis=1, out=contrasts[1:])
        return contrasts.astype(np.float32)

    def _compute_unit_scores(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        x, y = len(x) * x, len(y) * y
        x -= (x.mean(axis=0) - y.mean(axis=0)) * (1 - self.variance_ratio**-0.5)
        scores = np.vstack([x, y])
        return scores - scores.mean(axis=0)


@dataclass(frozen=True, eq=False)
class PairedDesign(Design):
    """Cell k of x and cell k of y are a pair, and the sign of a unit's difference is flipped.

    A unit is one pair or, in a series, `pairs_per_unit` consecutive pairs.
    """

    is_series: bool = False
    pairs_per_unit: int = 1

    @property
    def unit_count(self) -> int:
        return self.cell_counts[0] // self.pairs_per_unit

    def draw_contrasts(self, count: int, rng: np.random.Generator) -> np.ndarray:
        contrasts = rng.choice(np.array([-1, 1], dtype=np.float32), (count, self.unit_count))
        contrasts[0] = 1
        return contrasts

    def _compute_unit_scores(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        differences = x - y
        scores = differences.reshape(self.unit_count, self.pairs_per_unit, -1).sum(axis=1)
        assumed = required = scores.var(axis=0)
        if self.is_series:
            required = assumed * estimate_residual_inflation(differences, self.unit_count)
        # A rare event that one sample happens to lack has a steady difference, whose own variance
        # is far too low. So each is at least the mean over these related features.
        required = np.maximum(required, required.sum() / max(np.count_nonzero(required), 1))
        ratios = np.divide(assumed, required, np.ones_like(assumed), where=required > assumed)
        return scores - scores.mean(axis=0) * (1 - np.sqrt(ratios))
