"""Mutual information and total correlation: the divergence of rows from their shuffled copies."""

from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nongauss.divergence.density_ratio.design import get_row_limit
from nongauss.divergence.density_ratio.fit import DensityRatio, fit_density_ratio
from nongauss.divergence.density_ratio.parameters import MAX_TRAINING_ROWS
from nongauss.divergence.duplicates import hash_rows
from nongauss.divergence.result import Divergence
from nongauss.tabular.encoding import encode_samples
from nongauss.tabular.table import Column, EncodedTable

_MAX_SHUFFLES = 4  # the shuffled rows then add little to the variance of a small sample's estimate
_PERMUTATION_COUNT = 1999  # so the smallest p-value is 0.0005, as in `compare`
_BLOCK_ROWS = 8  # rows permuted together; the test keeps 7/8 of the information of a free shuffle
_MAX_TEST_ROWS = 20_000  # enough to detect a correlation of 0.03


def total_correlation(x: ArrayLike, *, keep: Collection[Hashable] = ()) -> Divergence:
    """Estimate KL(joint ‖ product of the marginals), in nats, from the rows of `x`.

    It is zero only for independent columns. For two columns it is their mutual information.

    Parameters
    ----------
    x : array, list or DataFrame of shape (n, d)
        One observation a row. Any units, ties, categories and missing values are accepted, as in
        `kl_divergence`.
    keep : collection of column names
        Columns to use although they look like identifiers.

    Returns
    -------
    Divergence
        With ``estimate`` and a 95% confidence ``interval``. Where a continuous column is a
        function of the others, the true value is infinite and the estimate is merely large.

    Examples
    --------
    A column and its square are uncorrelated, but far from independent.

    >>> import numpy as np
    >>> import nongauss as ng
    >>> a, b = np.random.default_rng(0).normal(size=(2, 5000))
    >>> abs(ng.total_correlation(np.c_[a, b]).estimate) < 0.01
    True
    >>> round(ng.total_correlation(np.c_[a, a**2 + b]).estimate, 1)
    0.4
    """
    table = encode_samples({"x": x}, keep=keep, groups=False)
    blocks = [slice(index, index + 1) for index in range(1, len(table.columns))]
    estimate, interval = _fit_shuffled_ratio(_shuffle_rows(table.values), table.columns, blocks).kl
    return Divergence(estimate, "auto", table.missing_counts, interval, left_out=table.left_out)


def mutual_information(
    x: ArrayLike, y: ArrayLike, *, keep: Collection[Hashable] = ()
) -> Divergence:
    """Estimate the mutual information between paired rows of `x` and `y`, in nats.

    Parameters
    ----------
    x, y : array, list, Series or DataFrame of shape (n, d) and (n, e)
        Row i of `x` is paired with row i of `y`, by position. The pairs must be independent of one
        another. Columns may have any type, as in `kl_divergence`.
    keep : collection of column names
        Columns to use although they look like identifiers.

    Returns
    -------
    Divergence
        With ``estimate``, a 95% confidence ``interval``, and the ``pvalue`` of independence.

    Notes
    -----
    The estimate is the KL divergence of the pairs from shuffled pairs. For the p-value, the log
    ratio is refitted on half of the pairs. Its sum over the other half is compared with its sums
    when their `y` rows are permuted, so the test is exact.

    Examples
    --------
    Normals with a correlation of 0.8 share −log(1 − 0.8²) / 2 = 0.51 nats.

    >>> import numpy as np
    >>> import nongauss as ng
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 3000))
    >>> result = ng.mutual_information(x, np.exp(0.8 * x + 0.6 * noise))
    >>> round(result.estimate, 1), result.pvalue
    (0.5, 0.0005)
    """
    names = [keep] if isinstance(keep, str) else keep
    first, second = (_encode_sample(*sample, names) for sample in (("x", x), ("y", y)))
    if first.row_counts != second.row_counts:
        raise ValueError(
            f"x has {first.row_counts[0]} rows and y has {second.row_counts[0]}; "
            "mutual information needs one row of y for each row of x"
        )
    values, columns = np.c_[first.values, second.values], first.columns + second.columns
    values, block = _shuffle_rows(values), slice(len(first.columns), None)
    estimate, interval = _fit_shuffled_ratio(values, columns, [block]).kl
    pvalue = _compute_independence_pvalue(values[: 2 * _MAX_TEST_ROWS], columns, block)
    missing, left_out = (
        first.missing_counts + second.missing_counts,
        first.left_out | second.left_out,
    )
    return Divergence(estimate, "auto", missing, interval, pvalue, left_out)


def _encode_sample(name: str, sample: Any, keep: Collection[Hashable]) -> EncodedTable:
    names = [column for column in keep if column in getattr(sample, "columns", ())]
    return encode_samples({name: sample}, keep=names, groups=False)


def _shuffle_rows(values: np.ndarray) -> np.ndarray:
    """Return as many rows as are fitted, in a random order that ignores their given one."""
    order = np.random.default_rng(0).permutation(np.argsort(hash_rows(values)))
    return values[order[: get_row_limit(values.shape[1])]]


def _fit_shuffled_ratio(
    values: np.ndarray, columns: tuple[Column, ...], blocks: list[slice]
) -> DensityRatio:
    """Fit the ratio of `values` to copies in which each block of columns is permuted apart."""
    rng, row_count = np.random.default_rng(1), len(values)
    shuffle_count = min(-(-MAX_TRAINING_ROWS // row_count), _MAX_SHUFFLES)
    stacked = np.tile(values, (1 + shuffle_count, 1))
    for block in blocks:
        for copy in np.split(stacked, 1 + shuffle_count)[1:]:
            copy[:, block] = values[rng.permutation(row_count), block]
    return fit_density_ratio(EncodedTable(stacked, (row_count, len(stacked) - row_count), columns))


def _compute_independence_pvalue(
    values: np.ndarray, columns: tuple[Column, ...], block: slice
) -> float:
    size = min(_BLOCK_ROWS, len(values) // 2)
    if size < 2:
        return 1.0
    test_count = len(values) // 2 // size * size
    ratio = _fit_shuffled_ratio(values[test_count:], columns, [block])
    batches = values[:test_count].reshape(-1, size, len(columns))
    pairs = np.repeat(batches[:, :, None], size, axis=2)  # (batch, row of x, row of y, column)
    pairs[..., block] = batches[:, None, :, block]
    scores = ratio.predict(pairs.reshape(-1, len(columns))).reshape(-1, size, size)
    rng, rows, differences = np.random.default_rng(0), np.arange(size), np.zeros(_PERMUTATION_COUNT)
    for score in scores:
        permutations = rng.random((_PERMUTATION_COUNT, size)).argsort(axis=1)
        differences += score[rows, permutations].sum(axis=1) - score.trace()
    return float((1 + np.sum(differences >= -1e-9)) / (1 + _PERMUTATION_COUNT))
