"""Features of one column at a time."""

import numpy as np

from nongauss.two_sample.designs import Design
from nongauss.two_sample.families import Family, FamilyType
from nongauss.two_sample.level_scores import COSINE_COUNT, LEVEL_COUNT
from nongauss.two_sample.levels import Levels, map_columns

# Of cos(jπu) from j = 2: smooth changes are likelier. The exponent was chosen for power.
_COSINE_WEIGHTS = (np.arange(2, COSINE_COUNT + 1, dtype=np.float32)[:, None] / 7) ** -0.35


def compute_column_families(columns: list[Levels], design: Design) -> list[Family]:
    """The families whose members each read one column."""
    offsets, cell_count = design.cells * LEVEL_COUNT, sum(design.cell_counts)

    def score_column(j: int) -> dict[FamilyType, np.ndarray]:
        column = columns[j]
        size = cell_count * LEVEL_COUNT  # the unused rows are counted beyond it
        histograms = np.bincount(offsets + column.codes, minlength=size)[:size]
        histograms = histograms.reshape(-1, LEVEL_COUNT).astype(np.float32)
        if column.is_categorical:
            occupied = column.counts > 0
            scores = design.standardize_sums(
                histograms[:, occupied] / np.sqrt(column.counts[occupied])
            )
            return {FamilyType.MOMENT: scores, FamilyType.STEP: scores}
        tables = column.scores.polynomials, column.scores.cosines[:, 1:], column.scores.steps
        scores = design.standardize_sums(histograms @ np.hstack(tables))
        return {
            FamilyType.MOMENT: scores[:2],
            FamilyType.SHAPE: scores[2 : COSINE_COUNT + 1] * _COSINE_WEIGHTS,
            FamilyType.STEP: scores[COSINE_COUNT + 1 :],
        }

    by_column = map_columns(score_column, len(columns), len(offsets))
    families = []
    for kind in FamilyType:
        if not (parts := {j: scores[kind] for j, scores in enumerate(by_column) if kind in scores}):
            continue
        scores = np.vstack(list(parts.values()))
        varies = scores.any(axis=1)
        owners = np.repeat(list(parts), [len(part) for part in parts.values()])[varies]
        # A column's cosines are one member, and so are its levels as a whole.
        is_pooled = [kind is FamilyType.SHAPE or column.is_categorical for column in columns]
        continues = np.take(is_pooled, owners) & (np.diff(owners, prepend=-1) == 0)
        starts = np.flatnonzero(~continues | (kind is FamilyType.STEP))
        owners, sizes = owners[starts], np.diff(starts, append=len(owners))
        if len(owners):
            families.append(Family(kind, scores[varies], sizes, owners[:, None]))
    return families
