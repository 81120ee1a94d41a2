"""Gradient-boosted trees of fixed depth on binned columns, for the logistic loss.

A tree is a heap: the root is node 1, and node i has the children 2i and 2i + 1. `columns`
(trees, leaves) holds each inner node's column, `masks` (trees, leaves, bins) whether a bin goes to
its second child, and `values` (trees, 2 * leaves) each node's output. `bins` is (columns, rows).
A complex number holds a gradient and a Hessian, so that one instruction adds both.
"""

import numpy as np

from nongauss._kernels.compilation import compile_kernel

# A categorical split separates the levels whose z-score exceeds a threshold t. By chance, each
# level adds φ(t)² / (Φ(t) Φ(−t)) to its χ² statistic.
_THRESHOLDS, _CHANCE_GAINS = (-2.0, 0.0, 2.0), (0.131, 0.637, 0.131)


@compile_kernel(internal=True)
def _compute_z_score(cell: complex, mean: float) -> float:
    return (cell.real - mean * cell.imag) / np.sqrt(cell.imag) if cell.imag > 1e-9 else -np.inf


@compile_kernel(internal=True)
def _find_split(
    histogram: np.ndarray, categorical: bool, total: complex, mask: np.ndarray, best_gain: float
) -> float:
    """Return the best χ² gain so far, and overwrite `mask` if this column attains it."""
    mean, side, choice = total.real / (total.imag + 1e-9), 0j, -1
    for candidate in range(3 if categorical else len(histogram) - 1):
        chance = 0.0
        if categorical:
            side, chance = 0j, -_CHANCE_GAINS[candidate]
            for cell in histogram:
                chance += _CHANCE_GAINS[candidate] * (cell.imag > 1e-9)
                if _compute_z_score(cell, mean) > _THRESHOLDS[candidate]:
                    side += cell
        else:
            side += histogram[candidate]
        excess = (side.real - mean * side.imag) ** 2 * (total.imag + 2)
        variance = (side.imag + 1) * (total.imag - side.imag + 1)
        if excess > (best_gain + chance) * variance:
            best_gain, choice = excess / variance - chance, candidate
    for level in range(len(mask) if choice >= 0 else 0):
        mask[level] = level > choice
        if categorical and level < len(histogram):
            mask[level] = _compute_z_score(histogram[level], mean) > _THRESHOLDS[choice]
    return best_gain


@compile_kernel
def grow_tree(
    bins: np.ndarray,
    bin_counts: np.ndarray,
    candidates: np.ndarray,
    signs: np.ndarray,
    log_odds: np.ndarray,
    rate: float,
    penalty: float,
    tree: tuple[np.ndarray, np.ndarray, np.ndarray],
    workspace: tuple,
) -> None:
    """Take one boosting step, and add it to the `log_odds` (rows,).

    Each node splits on the best of the `candidates` columns if its χ² gain exceeds `penalty`, and
    its step is scaled by `rate` * (1 − penalty / gain). Any other node keeps the split that `tree`
    has on entry, and takes no step. `bin_counts` is negative for a categorical column. `signs` is
    1 for a training row of x, −1 for one of y, and 0 for a held-out row.
    """
    (columns, masks, values), (derivatives, nodes, visited, gains, totals, histograms) = (
        tree,
        workspace,
    )
    for node in range(len(totals)):
        totals[node], gains[node] = 0, penalty
    for row in range(len(nodes)):
        error = 1 / (1 + np.exp(signs[row] * log_odds[row]))
        derivatives[row] = complex(signs[row] * error, abs(signs[row]) * error * (1 - error))
        nodes[row] = 1
        totals[1] += derivatives[row]
    values[1], width = rate * totals[1].real / (totals[1].imag + 1), 1
    while width < len(columns):
        # Only the lighter of two siblings is summed. The other is their parent less that one.
        summed, visit_count = 2, 0
        for node in range(max(width, 2), 2 * width, 2):
            summed |= 1 << node + (totals[node + 1].imag < totals[node].imag)
        for row in range(len(nodes)):
            visited[visit_count] = row
            visit_count += (summed >> nodes[row]) & signs[row] & 1
        for index, column in enumerate(candidates):
            count, levels, cells = abs(bin_counts[column]), bins[column], histograms[index]
            for node in range(width, 2 * width):
                for level in range(count):
                    cells[node, level] = 0
            for row in visited[:visit_count]:
                cells[nodes[row], levels[row]] += derivatives[row]
            for node in range(width, 2 * width):
                for level in range(0 if summed >> node & 1 else count):
                    cells[node, level] = cells[node >> 1, level] - cells[node ^ 1, level]
                histogram, categorical = cells[node][:count], bin_counts[column] < 0
                gain = _find_split(histogram, categorical, totals[node], masks[node], gains[node])
                if gain > gains[node]:
                    gains[node], columns[node] = gain, column
        for row in range(len(nodes)):
            nodes[row] = 2 * nodes[row] + masks[nodes[row], bins[columns[nodes[row]], row]]
            totals[nodes[row]] += derivatives[row]
        width *= 2
        for node in range(width, 2 * width):
            parent, child = totals[node >> 1], totals[node]
            step = (child.real - parent.real / (parent.imag + 1e-9) * child.imag) / (child.imag + 1)
            values[node] = values[node >> 1] + rate * (1 - penalty / gains[node >> 1]) * step
    for row in range(len(nodes)):
        log_odds[row] += values[nodes[row]]


@compile_kernel
def predict_trees(
    bins: np.ndarray, columns: np.ndarray, masks: np.ndarray, values: np.ndarray, out: np.ndarray
) -> None:
    """Add the outputs of all trees to `out` (rows,)."""
    for tree in range(len(columns)):
        for row in range(len(out)):
            node = 1
            while node < columns.shape[1]:
                node = 2 * node + masks[tree, node, bins[columns[tree, node], row]]
            out[row] += values[tree, node]
