"""A neural network with two hidden layers of rectified linear units, for the logistic loss.

All weights are rows of one float32 array with `UNIT_COUNT` columns. It starts with the output
weights of the first layer and of the second, the second layer's bias, and its weights from each
unit of the first. The rows from `INPUT_START` on are the weights of the inputs.
"""

import numpy as np

from nongauss._kernels import simd
from nongauss._kernels.compilation import compile_kernel

UNIT_COUNT = 32  # per layer; 64 doubled the time, and gained 2% at most
INPUT_START = 3 + UNIT_COUNT


@compile_kernel(internal=True)
def _load_row(weights: np.ndarray, index: int) -> simd.Vector:
    return simd.load_vector(weights, index * UNIT_COUNT, UNIT_COUNT)


@compile_kernel(internal=True)
def _scale_vector(factor: float, vector: simd.Vector) -> simd.Vector:
    return simd.splat_scalar(np.float32(factor), UNIT_COUNT) * vector


@compile_kernel(internal=True)
def _add_to_row(weights: np.ndarray, index: int, factor: float, vector: simd.Vector) -> None:
    row = _load_row(weights, index) + _scale_vector(factor, vector)
    simd.store_vector(weights, index * UNIT_COUNT, row)


@compile_kernel
def run_network(
    indices: np.ndarray,
    inputs: np.ndarray,
    labels: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    offset: float,
    rates: tuple[float, float],
    workspace: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the output for each of `rows` to `out`, each followed by one SGD step.

    Input (i, j) has the value ``inputs[i, j]`` and the weights ``weights[indices[i, j]]``. `offset`
    is the labels' prior log odds. `rates` are the step sizes of the inputs' weights and of the
    others, and 0 only predicts. `workspace` has the shape (2, `UNIT_COUNT`).
    """
    zero = simd.splat_scalar(np.float32(0), UNIT_COUNT)
    for index, row in enumerate(rows):
        first, second = zero, _load_row(weights, 2)
        for column in range(inputs.shape[1]):
            first += _scale_vector(inputs[row, column], _load_row(weights, indices[row, column]))
        first = simd.maximum(first, zero)
        simd.store_vector(workspace, 0, first)
        remaining = active = simd.compare_less(zero, first)
        while remaining:
            unit, remaining = simd.find_first_lane(remaining), remaining & (remaining - 1)
            second += _scale_vector(workspace[0, unit], _load_row(weights, 3 + unit))
        second = simd.maximum(second, zero)
        out[index] = simd.reduce_sum(first * _load_row(weights, 0) + second * _load_row(weights, 1))
        if not rates[0]:
            continue
        error = labels[row] - 1 / (1 + np.exp(-offset - out[index]))
        step, gradient = (
            rates[1] * error,
            simd.select_less(zero, second, _load_row(weights, 1), zero),
        )
        simd.store_vector(workspace, UNIT_COUNT, zero)
        while active:
            unit, active = simd.find_first_lane(active), active & (active - 1)
            through_second = simd.reduce_sum(_load_row(weights, 3 + unit) * gradient)
            workspace[1, unit] = weights[0, unit] + through_second
            _add_to_row(weights, 3 + unit, step * workspace[0, unit], gradient)
        _add_to_row(weights, 0, step, first)
        _add_to_row(weights, 1, step, second)
        _add_to_row(weights, 2, step, gradient)
        gradient = _scale_vector(rates[0] * error, _load_row(workspace, 1))
        for column in range(inputs.shape[1]):
            _add_to_row(weights, indices[row, column], inputs[row, column], gradient)
