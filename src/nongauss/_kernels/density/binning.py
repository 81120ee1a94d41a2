"""The position of each value among its column's quantiles."""

import numpy as np

from nongauss._kernels.compilation import compile_kernel


@compile_kernel
def locate_values(values: np.ndarray, edges: np.ndarray, positions: np.ndarray) -> None:
    """Set `positions` (n, d) to the fractional index of `values` (n, d) in `edges` (d, 257).

    A value that equals several edges gets their mean index. NaN stays NaN.
    """
    for start in range(0, len(values), 64):  # so that a column's edges stay in the cache
        for column in range(values.shape[1]):
            bounds = edges[column]
            for row in range(start, min(start + 64, len(values))):
                value, below = values[row, column], 0
                for level in range(7, -1, -1):
                    below += (bounds[np.uint64(below + (1 << level))] < value) << level
                lower, upper, above = bounds[below], bounds[below + 1], below
                position = below + min(max((value - lower) / (upper - lower + 1e-300), 0.0), 0.999)
                while above < 255 and bounds[above + 1] == value:
                    above += 1
                    position = (below + above + 1) / 2
                positions[row, column] = position if value == value else value
