"""Features of several columns at once: products of pairs, principal axes and neighbourhoods."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from nongauss._kernels.threads import map_chunks
from nongauss.two_sample.designs import Design
from nongauss.two_sample.families import Family, FamilyType
from nongauss.two_sample.level_scores import LEVEL_COUNT, MISSING_LEVEL
from nongauss.two_sample.levels import Levels

# Limits on cost. Products grow as the square of the scores: 128 give 8,128 features.
_MAX_LINEAR_SCORES, _MAX_SCORES = 128, 100
_MAX_ROWS = 2**18
_ROWS_PER_CHUNK = 1024  # their distances to the landmarks fit in a 1 MB cache
_MAX_LANDMARKS, _ROWS_PER_LANDMARK = 256, 4
_BANDWIDTH_NEIGHBORS = 12  # a kernel spans about this many landmarks
_CATEGORY_CONTRAST_COUNT = 6  # as many scores as a number has cosines


class _Degree(IntEnum):
    """The sets of scores, in the order in which a wide table keeps them."""

    LINEAR = 0
    SCALE = 1
    TAIL = 2
    STEP = 3
    SHAPE = 4


@dataclass(frozen=True)
class RowSample:
    """The rows of each cell that joint features read, and the number of rows each stands for.

    Both arrays have the shape (n_cells, rows per cell). Padding has the weight 0.
    """

    rows: np.ndarray
    weights: np.ndarray


def sample_cell_rows(design: Design, order: np.ndarray) -> RowSample:
    """Take every row, or in a large table the first rows of each cell in the random `order`."""
    sizes = design.cell_sizes[:, None]
    by_cell = order[np.argsort(design.cells.astype(np.uint16)[order], kind="stable")]
    positions = np.arange(min(sizes.max(), _MAX_ROWS // len(sizes)))
    indices = np.cumsum(sizes, axis=0) - sizes + np.minimum(positions, sizes - 1)
    weights = (positions < sizes) * np.maximum(sizes / len(positions), 1)
    return RowSample(by_cell[indices], weights.astype(np.float32))


def select_joint_columns(columns: list[Levels], sample: RowSample) -> list[int]:
    """The columns that vary or, if they are too many, those most correlated with another."""
    varying = [j for j, column in enumerate(columns) if column.counts.max() < len(column.codes)]
    if len(varying) <= _MAX_LINEAR_SCORES:
        return varying
    rows = sample.rows.T[sample.weights.T > 0][:_ROWS_PER_CHUNK]
    scores = np.array([columns[j].scores.cosines[columns[j].codes[rows], 0] for j in varying])
    scores -= scores.mean(axis=1, keepdims=True)
    scores /= np.linalg.norm(scores, axis=1, keepdims=True) + 1e-9

    def find_strongest_correlations(start: int, stop: int) -> np.ndarray:
        correlations = np.abs(scores[start:stop] @ scores.T)
        np.fill_diagonal(correlations[:, start:], 0)
        return correlations.max(axis=1)

    strongest = np.concatenate(map_chunks(find_strongest_correlations, len(scores), LEVEL_COUNT))
    ranking = np.argsort(-strongest.round(4), kind="stable")
    return [varying[index] for index in ranking[:_MAX_LINEAR_SCORES]]


def compute_joint_families(
    columns: dict[int, Levels], weights: np.ndarray, design: Design, rng: np.random.Generator
) -> list[Family]:
    """The families whose features read several columns.

    Parameters
    ----------
    columns : dict
        By column index, the levels of the rows of a `RowSample`, flattened.
    weights : ndarray of shape (n_cells, rows per cell)
        The weights of that `RowSample`.
    """
    owners, degrees, scores = _compute_scores(columns, weights.ravel())
    if len(set(owners)) < 2:
        return []
    scores = scores.reshape(len(owners), *weights.shape).transpose(1, 0, 2)
    linear = scores[:, : np.count_nonzero(degrees == _Degree.LINEAR)]

    def multiply_scores(start: int, stop: int) -> np.ndarray:
        return scores[start:stop] * weights[start:stop, None] @ scores[start:stop].mT

    cells_per_chunk = max(1, _ROWS_PER_CHUNK // weights.shape[1])
    products = np.concatenate(map_chunks(multiply_scores, len(weights), cells_per_chunk))
    families = _compute_pair_families(products, owners, degrees, design)
    count = linear.shape[1]
    feature_sums = _sum_axis_features(np.matvec(linear, weights), products[:, :count, :count])
    feature_sums |= _sum_local_features(linear, weights, cells_per_chunk, rng)
    for kind, sums in feature_sums.items():
        sizes = np.ones(sums.shape[1], dtype=int)
        families.append(
            Family(kind, design.standardize_sums(sums), sizes, np.empty((len(sizes), 0)))
        )
    return families


def _compute_scores(columns: dict[int, Levels], weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each score's column and degree, and the standardised scores, of shape (n_scores, n_rows)."""
    candidates = []
    for j, column in columns.items():
        fractions = np.bincount(column.codes, weights, LEVEL_COUNT) / weights.sum(dtype=float)
        for degree, tables in _tabulate_scores(column).items():
            tables = tables - fractions @ tables
            deviations = np.sqrt(fractions @ tables**2)
            varies = deviations > 1e-6
            tables = (tables[:, varies] / deviations[varies]).astype(np.float32)
            candidates += [(degree, index, j, table) for index, table in enumerate(tables.T)]
    candidates.sort(key=lambda candidate: candidate[:2])
    totals = np.cumsum(np.bincount([degree for degree, *_ in candidates], minlength=1))
    count = totals[totals <= _MAX_SCORES].max(initial=min(totals[0], _MAX_LINEAR_SCORES))
    scores = np.empty((count, len(weights)), dtype=np.float32)
    for row, (_, _, j, table) in zip(scores, candidates, strict=False):
        table.take(columns[j].codes, out=row, mode="clip")
    keys = np.array([(j, degree) for degree, _, j, _ in candidates[:count]]).reshape(-1, 2)
    return keys[:, 0], keys[:, 1], scores


def _tabulate_scores(column: Levels) -> dict[_Degree, np.ndarray]:
    """A column's scores of each degree, as arrays of shape (LEVEL_COUNT, n_scores)."""
    is_missing = np.arange(LEVEL_COUNT) == MISSING_LEVEL
    if column.is_categorical or np.count_nonzero(column.counts[:MISSING_LEVEL]) <= 2:
        contrasts = column.scores.cosines[:, :_CATEGORY_CONTRAST_COUNT]
        return {_Degree.LINEAR: np.column_stack([contrasts, is_missing])}
    return {
        _Degree.LINEAR: np.column_stack([column.scores.polynomials[:, 0], is_missing]),
        _Degree.SCALE: column.scores.cosines[:, 1:2],
        _Degree.TAIL: column.scores.steps[:, 2:4],
        _Degree.STEP: column.scores.steps[:, :2],
        _Degree.SHAPE: column.scores.cosines[:, 2:6],
    }


def _compute_pair_families(
    products: np.ndarray, owners: np.ndarray, degrees: np.ndarray, design: Design
) -> list[Family]:
    """Families whose members are pairs of columns, from each cell's sums of products of scores."""
    first, second = np.nonzero(owners[:, None] < owners)
    pair_degrees = np.stack([degrees[first], degrees[second]])
    # Tails and wavelets are multiplied only by their own kind, and each kind is one member.
    step_kinds = pair_degrees * np.isin(pair_degrees, [_Degree.TAIL, _Degree.STEP])
    members = (owners[first] * (owners.max() + 1) + owners[second]) * len(_Degree) + step_kinds[0]
    selections = {
        FamilyType.CORRELATION: ~pair_degrees.any(axis=0),
        FamilyType.JOINT_SHAPE: pair_degrees.any(axis=0) & ~step_kinds.any(axis=0),
        FamilyType.JOINT_STEP: step_kinds.all(axis=0) & (step_kinds[0] == step_kinds[1]),
    }
    squares = np.diagonal(products, axis1=1, axis2=2)
    families = []
    for kind, selected in selections.items():
        if not selected.any():
            continue
        indices = np.flatnonzero(selected)[np.argsort(members[selected], kind="stable")]
        a, b = first[indices], second[indices]
        crossed = products[:, a, b]
        correlations = crossed.sum(axis=0) / np.float32(design.cell_sizes.sum())
        # The influence function of a correlation, on which a change of scale has no effect.
        crossed -= correlations / 2 * (squares[:, a] + squares[:, b])
        _, starts, sizes = np.unique(members[indices], return_index=True, return_counts=True)
        pairs = np.column_stack([owners[a[starts]], owners[b[starts]]])
        families.append(Family(kind, design.standardize_sums(crossed), sizes, pairs))
    return families


def _sum_axis_features(sums: np.ndarray, products: np.ndarray) -> dict[FamilyType, np.ndarray]:
    """Cell sums of the whitened scores, and of totals over all scores.

    Whitening shows a small change against a strong correlation, and totals one in every column.
    """
    correlations = products.sum(axis=0, dtype=float)
    correlations /= correlations[0, 0]
    variances, axes = np.linalg.eigh(correlations)
    kept = variances > 1e-5 * variances[-1]  # above float32 rounding
    whitening = (axes[:, kept] / np.sqrt(variances[kept])).astype(np.float32)
    distances = np.tensordot(products, whitening @ whitening.T)
    totals = np.column_stack([sums.sum(axis=1), distances, np.einsum("ckk->c", products)])
    # Scale each to a variance of about 1 over rows: exactly for the first, if normal for the rest.
    total_variances = [correlations.sum(), 2 * kept.sum(), 2 * np.sum(variances**2)]
    return {
        FamilyType.AXIS: sums @ whitening,
        FamilyType.TOTAL: totals / np.sqrt(np.maximum(total_variances, 1e-6)),
    }


def _sum_local_features(
    scores: np.ndarray, weights: np.ndarray, cells_per_chunk: int, rng: np.random.Generator
) -> dict[FamilyType, np.ndarray]:
    """Cell sums of each row's soft assignment to landmarks, which are random rows."""
    cells, positions = np.nonzero(weights)
    chosen = rng.choice(len(cells), min(_MAX_LANDMARKS, len(cells) // _ROWS_PER_LANDMARK), False)
    landmarks = np.unique(scores[cells[chosen], :, positions[chosen]], axis=0)
    if len(landmarks) <= _BANDWIDTH_NEIGHBORS:
        return {}
    half_norms = np.vecdot(landmarks, landmarks) / 2
    distances = np.sort(half_norms - landmarks @ landmarks.T, axis=1)
    bandwidth = np.mean(distances[:, _BANDWIDTH_NEIGHBORS] - distances[:, 1]) / 2 + 1e-3

    def assign_rows(start: int, stop: int) -> np.ndarray:
        affinities = landmarks @ scores[start:stop].transpose(1, 0, 2).reshape(scores.shape[1], -1)
        affinities -= half_norms[:, None]
        affinities -= affinities.max(axis=0)
        kernel = np.exp(np.maximum(affinities / bandwidth, np.float32(-30)))
        row_weights = weights[start:stop] / kernel.sum(axis=0).reshape(stop - start, -1)
        return np.einsum("lcr,cr->cl", kernel.reshape(-1, *row_weights.shape), row_weights)

    sums = np.concatenate(map_chunks(assign_rows, len(weights), cells_per_chunk))
    return {FamilyType.NEIGHBORHOOD: sums / np.sqrt(sums.sum(axis=0))}  # about equal variances
