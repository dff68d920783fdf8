"""PageRank, for the order of a crawl and for ranking."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

DAMPING = 0.85
_MAX_ROUNDS = 200


def pagerank(
    sources: NDArray[np.integer], targets: NDArray[np.integer], size: int, tolerance: float = 1e-6
) -> NDArray[np.float64]:
    """The ranks of nodes 0 to `size` - 1, which sum to 1. A node with no links shares its rank among all."""
    rank = np.full(size, 1 / max(1, size))
    if not len(sources):
        return rank
    degree = np.bincount(sources, minlength=size)
    follow = coo_array((DAMPING / degree[sources], (targets, sources)), shape=(size, size))
    for _ in range(_MAX_ROUNDS):
        previous, rank = rank, follow @ rank
        rank += (1 - rank.sum()) / size
        if np.abs(rank - previous).sum() < tolerance:
            break
    return rank
