"""One p-value from several families of features, under one set of relabellings.

Every array of statistics has an entry for each relabelling, and entry 0 is the observed labelling.

References
----------
Wilson (2019), "The harmonic mean p-value for combining dependent tests", PNAS 116(4).
Westfall and Young (1993), "Resampling-based multiple testing", Wiley.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from nongauss._kernels.threads import map_chunks
from nongauss.two_sample.designs import Design
from nongauss.two_sample.families import Family

PERMUTATION_COUNT = 2000  # the smallest p-value is 0.0005
# A p-value above the threshold after the first permutations is final. That leaves the test valid
# at every level up to the threshold, and makes most tests of equal samples ten times cheaper.
_PILOT_PERMUTATION_COUNT, _PILOT_THRESHOLD = 200, 0.25
_TAIL_COUNT = 20  # an exponential tail fitted to this many values has a 22% error in its rate
_TIE_TOLERANCE = 1e-5  # relative; about 100 times the float32 rounding of one operation
_Z_SCORES_PER_CHUNK = 2**20  # 4 MB


@dataclass(frozen=True, eq=False)
class Evidence:
    """A family's inverse p-values.

    Attributes
    ----------
    family : Family
    total, maximum : ndarray of shape (n_relabellings,)
        For the sum over the members, and for their maximum.
    members : ndarray of shape (n_members,)
        For each member under the observed labelling, on the scale of `maximum`.
    """

    family: Family
    total: np.ndarray
    maximum: np.ndarray
    members: np.ndarray


def run_permutations(
    families: list[Family], design: Design, rng: np.random.Generator
) -> tuple[float, list[Evidence]]:
    """Return the p-value of the families' harmonic mean p-value, and its terms."""
    for count in (_PILOT_PERMUTATION_COUNT, PERMUTATION_COUNT):
        contrasts = design.draw_contrasts(count, rng)
        evidence = [_compute_evidence(family, contrasts) for family in families]
        if (pvalue := combine_evidence(evidence)) > _PILOT_THRESHOLD:
            break
    return pvalue, evidence


def combine_evidence(evidence: list[Evidence]) -> float:
    """The fraction of relabellings with at least the observed evidence; 1 if there is none."""
    totals = sum((part.total + part.maximum for part in evidence), np.zeros(1))
    return float(compute_pvalues(totals[0], totals))


def _compute_evidence(family: Family, contrasts: np.ndarray) -> Evidence:
    """Reduce the z-scores of a family to a sum and a maximum over members, and rank them.

    A member's sum Q of k squared z-scores adds Q / sqrt(k) to the sum, and offers
    sqrt(Q) - sqrt(k) to the maximum. Both have about the same spread for every k.
    """
    starts = np.append(0, np.cumsum(family.sizes))

    def reduce_members(first: int, last: int) -> tuple[np.ndarray, ...]:
        squares = family.scores[starts[first] : starts[last]] @ contrasts.T
        squares *= squares
        if len(squares) > last - first:  # a sparse product is faster than `add.reduceat`
            ones, offsets = np.ones_like(squares[:, 0]), starts[first : last + 1] - starts[first]
            squares = csr_array((ones, np.arange(len(ones)), offsets)) @ squares
        roots = np.sqrt(family.sizes[first:last], dtype=np.float32)
        total = (1 / roots) @ squares
        np.sqrt(squares, out=squares)
        squares -= roots[:, None]
        return total, squares.max(axis=0), squares[:, 0].copy()

    chunk = 1 + _Z_SCORES_PER_CHUNK * len(family.sizes) // (int(starts[-1]) * len(contrasts))
    totals, maxima, members = zip(
        *map_chunks(reduce_members, len(family.sizes), chunk), strict=True
    )
    total, maximum = np.sum(totals, axis=0), np.max(maxima, axis=0)
    inverses = compute_inverse_pvalues(np.hstack([maximum, *members]), maximum)
    return Evidence(
        family, compute_inverse_pvalues(total, total), *np.split(inverses, [len(total)])
    )


def compute_pvalues(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The fraction of `reference` that is at least each of `values`, up to rounding."""
    thresholds = values - _TIE_TOLERANCE * (1 + np.abs(values))
    return (len(reference) - np.sort(reference).searchsorted(thresholds)) / len(reference)


def compute_inverse_pvalues(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """1 / p for each of `values`, with an exponential tail fitted to the top of `reference`.

    By ranks alone, the largest values of all statistics would tie however far they lead, and
    many statistics would rule out a small p-value.
    """
    threshold, *tail = np.sort(reference)[-_TAIL_COUNT - 1 :].astype(float)
    scale = np.mean(tail) - threshold + 100 * _TIE_TOLERANCE * (1 + abs(threshold))
    excess = np.maximum(values - threshold, 0)
    return np.exp(excess / scale) / compute_pvalues(np.minimum(values, threshold), reference)
