"""Hand-written kernels against the library calls that could replace them, as ratios of time.

Run from the checkout: python -m benchmarks.libraries
"""

import faiss
import numpy as np
import torch
from scipy.optimize import minimize
from torch.nn import functional

from benchmarks.timing import measure_min_times
from hyperea.geometry.products import linear
from hyperea.matching.blocking.base import BlockingContext
from hyperea.matching.blocking.kd_partition import KdPartitionBlocker
from hyperea.matching.comparators.cca import PROFILE
from hyperea.matching.scoring.residual_mlp import ResidualMlp, run_adam
from hyperea.nn.edges import compute_squared_norms
from hyperea.nn.layers.dropout import dropout
from hyperea.nn.layers.tables import normalize_rows
from hyperea.training.allocator import reuse_large_blocks
from hyperea.utils.similarity import DenseCosine
from hyperea.utils.sparse import build_matrix, get_values

RNG = np.random.default_rng(0)


def print_ratio(label, custom, library):
    times = measure_min_times(3, custom=custom, library=library)
    ratio = times["library"] / times["custom"]
    print(f"{label:<48} {times['custom']:.3f} s; the library takes {ratio:.2f} times as long")


def compare_torch_kernels():
    x, weight, generator = (
        torch.randn(30_000, 300, requires_grad=True),
        torch.randn(200, 300),
        torch.Generator(),
    )

    def differentiate(function):
        gradient = torch.ones_like(function())
        return lambda: torch.autograd.grad(function(), x, gradient)

    for label, custom, library in (
        ("dropout", lambda: dropout(x, 0.2, generator), lambda: functional.dropout(x, 0.2)),
        ("normalize", lambda: normalize_rows(x), lambda: functional.normalize(x)),
        ("squared norms", lambda: compute_squared_norms(x), lambda: x.square().sum(1)),
        ("linear", lambda: linear(x, weight), lambda: functional.linear(x, weight)),
    ):
        print_ratio(f"torch: {label}", differentiate(custom), differentiate(library))


def compare_sparse_indexing():
    size = 100_000
    rows = np.concatenate([np.zeros(size, int), RNG.integers(size, size=5 * size)])
    matrix = build_matrix(rows, np.arange(len(rows)) % size, (size, size))
    queries = np.zeros(20_000, int), RNG.integers(size, size=20_000)
    print_ratio("SciPy: values in a hub's row", lambda: get_values(matrix, *queries), lambda: matrix[queries])


def compare_dense_search(size=8000, dim=96, k=20):
    centers = RNG.normal(size=(200, dim))
    source, target = (centers[RNG.integers(200, size=size)] + RNG.normal(size=(size, dim)) for _ in range(2))
    source, target = (
        np.float32(rows / np.linalg.norm(rows, axis=1, keepdims=True)) for rows in (source, target)
    )
    cosine, entities, masks = DenseCosine(source, target), np.arange(size), (np.ones(size, bool),) * 2
    print_ratio(
        "faiss: exact top k",
        lambda: cosine.search_top_k(0, entities, entities, k),
        lambda: faiss.knn(source, target, k, faiss.METRIC_INNER_PRODUCT),
    )

    def search_inverted_file():
        for queries, keys in ((source, target), (target, source)):
            index = faiss.index_factory(dim, "IVF64,Flat", faiss.METRIC_INNER_PRODUCT)
            index.train(keys)
            index.add(keys)
            index.nprobe = 16  # A quarter of the keys, as in one leaf of the k-d partition.
            index.search(queries, k)

    context = BlockingContext({PROFILE: cosine}, None, False, masks, masks, masks)
    blocker = KdPartitionBlocker(PROFILE, k)
    print_ratio(
        "faiss: approximate top k",
        lambda: [job() for job in blocker.create_jobs(context)],
        search_inverted_file,
    )


def compare_optimizers(example_count=50_000, input_count=60):
    x = RNG.random((example_count, input_count), np.float32)
    labels, offsets = x[:, 0] * x[:, 1] > 0.5, np.zeros(example_count, np.float32)
    start, weights = ResidualMlp.create_zero_function(input_count, RNG), np.ones(example_count, np.float32)
    bounds = np.cumsum([parameter.size for parameter in start])[:-1]

    def compute_loss(network):
        outputs = network.forward(x)[0]
        return float((np.logaddexp(0, outputs) - labels * outputs).sum())

    def fit_with_adam():
        batches = RNG.integers(example_count, size=(150, 512))
        return run_adam(
            start, lambda net, i: net.compute_gradients(x[i], offsets[i], labels[i], weights[i]), batches, 0
        )

    def evaluate(vector):
        parts = np.split(np.float32(vector), bounds)
        network = ResidualMlp(*(part.reshape(like.shape) for part, like in zip(parts, start, strict=True)))
        gradients = network.compute_gradients(x, offsets, labels, weights)
        return compute_loss(network), np.concatenate([np.ravel(gradient) for gradient in gradients])

    def stop_at_adams_loss(intermediate_result):
        if intermediate_result.fun < adams_loss:
            raise StopIteration

    adams_loss, initial = (
        compute_loss(fit_with_adam()),
        np.concatenate([parameter.ravel() for parameter in start]),
    )
    print_ratio(
        "SciPy: L-BFGS to the loss of the scorer's Adam",
        fit_with_adam,
        lambda: minimize(evaluate, initial, jac=True, method="L-BFGS-B", callback=stop_at_adams_loss),
    )


if __name__ == "__main__":
    reuse_large_blocks()
    compare_torch_kernels()
    compare_sparse_indexing()
    compare_dense_search()
    compare_optimizers()
