"""Large matrix products and L1 distances, using the fastest available kernel."""

import torch
from torch import Tensor
from torch.nn import functional
lazy import faiss

# Below this many multiplications, oneDNN's set-up costs more than it saves.
MIN_ONEDNN_WORK = 2**27
# MKL does not use AVX-512 on AMD processors. Without AVX-512, MKL is at least as fast as oneDNN.
PREFER_ONEDNN = torch.backends.mkl.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
# faiss scans all keys for each query, so a block of keys should fit in the CPU cache.
L1_KEY_ELEMENTS = 2**17


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return `x` [n, d] times the transpose of `weight` [m, d], plus `bias`.

    Where oneDNN is faster, this runs as a 1 × 1 convolution: PyTorch dispatches convolutions to oneDNN, and
    matrix products to MKL.
    """
    is_large = x.dim() == 2 and x.numel() * len(weight) >= MIN_ONEDNN_WORK
    if not (PREFER_ONEDNN and is_large and x.is_cpu and x.dtype == torch.float32):
        return functional.linear(x, weight, bias)
    image = x.contiguous()[None, None].permute(0, 3, 1, 2)
    # The dilation changes no result. Without it, PyTorch skips oneDNN when it has one thread.
    product = functional.conv2d(image, weight[:, :, None, None], bias, dilation=(2, 1))
    return product.permute(0, 2, 3, 1).flatten(0, 2)


def compute_l1_distances(queries: Tensor, keys: Tensor) -> Tensor:
    """Return the L1 distances [n, m] between float32 `queries` and `keys`, without gradients.

    On a CPU, faiss is nine times as fast as `cdist`.
    """
    if not queries.is_cpu:
        return torch.cdist(queries, keys, p=1)
    parts = keys.split(max(L1_KEY_ELEMENTS // keys.shape[1], 1))
    blocks = (faiss.pairwise_distances(queries.numpy(), part.numpy(), faiss.METRIC_L1) for part in parts)
    return torch.cat([torch.from_numpy(block) for block in blocks], 1)
