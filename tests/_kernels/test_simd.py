import numpy as np
import pytest
from numba import njit

from nongauss._kernels import simd

LANES = 16


@njit
def apply_operations(a, b, out):
    u, v = simd.load_vector(a, 1, LANES), simd.load_vector(b, 0, LANES)
    simd.store_vector(out, 0, simd.multiply_add(u, v, simd.splat_scalar(a[0], LANES)) - u * v + u)
    simd.store_vector(out, LANES, simd.maximum(u, v) - simd.minimum(u, v))
    simd.store_vector(out, 2 * LANES, simd.select_less(u, v, simd.absolute(u) / (v - u), v))
    below = simd.compare_less(u, v)
    masks = below, simd.compare_equal(u, v)
    return (
        simd.reduce_max(u),
        simd.reduce_sum(u),
        masks,
        simd.find_first_lane(below),
        simd.count_lanes(below),
    )


@njit
def compute_pair_products(a, b, out):
    u, v = simd.load_vector(a, 0, LANES), simd.load_vector(b, 0, LANES)
    ones = simd.splat_scalar(np.int32(1), LANES)
    simd.store_vector(out, 0, simd.to_float32(simd.add_pair_products(u, v, ones)))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_vector_operations_match_numpy(dtype):
    a, b = np.random.default_rng(0).integers(-3, 4, (2, LANES + 1)).astype(dtype)
    u, v, out = a[1:], b[:-1], np.empty((3, LANES), dtype)
    maximum, total, masks, first, count = apply_operations(a, b, out)
    np.testing.assert_array_equal(
        out, [a[0] + u, abs(u - v), np.divide(abs(u), v - u, where=u < v, out=v.copy())]
    )
    assert (maximum, total, first, count) == (
        u.max(),
        u.sum(),
        np.argmax(u < v),
        np.sum(u < v),
    )
    assert masks == tuple(bits @ 2 ** np.arange(LANES) for bits in (u < v, u == v))


def test_add_pair_products_treats_int16_as_signed():
    a, b = np.random.default_rng(0).integers(-2000, 2000, (2, 2 * LANES)).astype(np.int16)
    out = np.empty(LANES, np.float32)
    compute_pair_products(a.view(np.int32), b.view(np.int32), out)
    np.testing.assert_array_equal(out, (a.astype(int) * b).reshape(-1, 2).sum(axis=1) + 1)
