"""The functions of a column's ranks that the test uses, tabulated at 256 levels."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

LEVEL_COUNT = 256
MISSING_LEVEL = LEVEL_COUNT - 1
# The quantiles between levels are equally spaced normal scores. A level then holds from 1.3% of
# the rows at the median down to 1 row in 30,000 at the ends.
LEVEL_EDGES = ndtr(np.linspace(-4, 4, MISSING_LEVEL - 1))
COSINE_COUNT = 14  # the last has 11 levels a period at the median
_TAIL_PROBABILITIES = np.array([0.02, 0.002, 0.0002])  # a decade apart, down to the last levels


@dataclass(frozen=True, eq=False)
class LevelScores:
    """Functions of the mid-rank u, each an array of shape (LEVEL_COUNT, n_functions).

    Each has a variance of about 1 over the rows, or is 0 if the column has too few distinct
    values for it. A missing value scores 0, except in its own indicator.

    Attributes
    ----------
    polynomials
        The normal score and its square, orthonormalised.
    cosines
        cos(k π u) for k = 1 to 14, orthonormalised.
    steps
        The Haar wavelets of the lower and the upper half. Then indicators: of each tail, the two of
        2% first, of a missing value and of the largest tie.
    """

    polynomials: np.ndarray
    cosines: np.ndarray
    steps: np.ndarray


@lru_cache(maxsize=256)  # all columns without ties have the same counts
def tabulate_scores(count_bytes: bytes) -> LevelScores:
    """The scores of a column. `count_bytes` is the buffer of the number of rows at each level."""
    counts = np.frombuffer(count_bytes, dtype=np.intp)
    observed = counts[:MISSING_LEVEL]
    total = max(int(observed.sum()), 1)
    ranks = np.append(np.clip(np.cumsum(observed) - observed / 2, 0.5, total - 0.5) / total, 0.5)
    ranks = ranks[:, None]
    halves, offsets = np.divmod(2 * ranks, 1)
    wavelets = np.sqrt(2) * (halves == [0, 1]) * np.sign(offsets * (0.5 - offsets))
    # The rows of a tie share one level, which then has more rows than it would without ties.
    tie = np.argmax(observed - total * np.diff(LEVEL_EDGES, prepend=0, append=1))
    tails = np.hstack([ranks, 1 - ranks])[:, None] < _TAIL_PROBABILITIES[:, None]
    is_level = np.arange(LEVEL_COUNT)[:, None] == [MISSING_LEVEL, tie]
    indicators = np.hstack([tails.reshape(LEVEL_COUNT, -1), is_level])
    hits = counts @ indicators
    variances = hits / counts.sum() * (1 - hits / counts.sum())
    variances[(hits <= 2) | (variances == 0)] = np.inf  # two rows cannot be significant
    return LevelScores(
        _orthonormalize_functions(ndtri(ranks) ** np.arange(3), counts),
        _orthonormalize_functions(np.cos(np.pi * ranks * np.arange(COSINE_COUNT + 1)), counts),
        np.hstack([wavelets, indicators / np.sqrt(variances)], dtype=np.float32),
    )


def _orthonormalize_functions(functions: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Gram-Schmidt over the observed rows, less the first function, which is the constant."""
    occupied = np.flatnonzero(counts[:MISSING_LEVEL])
    basis = np.zeros((LEVEL_COUNT, functions.shape[1] - 1), dtype=np.float32)
    if len(occupied) > 1:
        weights = np.sqrt(counts[occupied] / counts.sum())[:, None]
        q, r = np.linalg.qr(functions[occupied, : len(occupied)] * weights)
        basis[occupied, : q.shape[1] - 1] = (q * np.sign(np.diag(r)) / weights)[:, 1:]
    return basis
