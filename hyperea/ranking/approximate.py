"""Approximate nearest neighbors from an inverted file index, for negatives only, never for metrics."""

import torch
from torch import Tensor
lazy import faiss

MAX_CELLS, SEARCHED_CELLS, POINTS_PER_CELL = 1024, 8, 40


def search_approximate_neighbors(queries: Tensor, keys: Tensor, k: int, exclude: Tensor) -> Tensor:
    """Return `k` approximate Euclidean neighbors in `keys` per query, without `exclude[i]` for query i."""
    points, width = keys.detach().float().numpy(), keys.shape[1]
    cells = min(MAX_CELLS, max(len(keys) // (POINTS_PER_CELL + k), 1))
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(width), width, cells)
    index.cp.max_points_per_centroid, index.cp.niter, index.nprobe = POINTS_PER_CELL, 4, SEARCHED_CELLS
    index.train(points)
    index.add(points)
    neighbors = torch.from_numpy(index.search(queries.detach().float().numpy(), k + 1)[1])
    # Where the searched cells hold too few keys, faiss pads with -1. Any other key is a valid substitute.
    neighbors = neighbors.where(neighbors >= 0, (exclude[:, None] + 1 + torch.arange(k + 1)) % len(keys))
    return neighbors.gather(1, (neighbors == exclude[:, None]).argsort(dim=1, stable=True)[:, :k])
