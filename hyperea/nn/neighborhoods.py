"""Adjacency matrices of the convolutional baselines, built from rows of (head, relation, tail)."""

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch_geometric.utils import add_self_loops, remove_self_loops, to_undirected

from hyperea.nn.adjacency import Adjacency
from hyperea.nn.triples import find_counterparts

MIN_FUNCTIONALITY, EXCLUDED_RELATION_PAIRS = 0.3, 5


def build_symmetric_adjacency(pairs: Tensor, node_count: int) -> Adjacency:
    """Return D^−½·(A + I)·D^−½, where A contains `pairs` [2, n] in both directions."""
    rows, columns = add_self_loops(to_undirected(pairs, num_nodes=node_count), num_nodes=node_count)[0]
    return Adjacency(rows, columns, (node_count, node_count), torch.ones(len(rows))).normalize_symmetrically()


def build_triple_count_adjacency(triples: Tensor, node_count: int, *, self_loops: bool) -> Adjacency:
    """Return the matrix 1/√(D_i·D_j) over neighbors, where D is 1 + the number of non-loop `triples`."""
    pairs = remove_self_loops(triples[:, ::2].T)[0]
    edges = to_undirected(pairs, num_nodes=node_count)
    rows, columns = add_self_loops(edges, num_nodes=node_count)[0] if self_loops else edges
    return Adjacency(rows, columns, (node_count, node_count)).normalize_symmetrically(
        1 + pairs.flatten().bincount(minlength=node_count)
    )


def build_functionality_adjacency(triples: Tensor, node_count: int) -> Adjacency:
    """Return the normalized adjacency of `triples`, weighted by functionality (Wang et al. 2018)."""
    triple_counts, endpoints = triples[:, 1].bincount(), build_relation_endpoints(triples, node_count)
    functionality = (endpoints.edges.row_starts.diff().view(-1, 2) / triple_counts[:, None]).clamp_min(
        MIN_FUNCTIONALITY
    )
    heads, relations, tails = triples[triples[:, 0] != triples[:, 2]].T
    self_indices = torch.arange(node_count)
    weights = torch.cat([functionality[relations, 1], functionality[relations, 0], torch.ones(node_count)])
    return Adjacency(
        torch.cat([heads, tails, self_indices]),
        torch.cat([tails, heads, self_indices]),
        (node_count, node_count),
        weights,
    ).normalize_symmetrically()


def build_relation_endpoints(triples: Tensor, node_count: int) -> Adjacency:
    """Return an incidence matrix with the heads of relation r in row 2r, and its tails in row 2r + 1."""
    rows = 2 * triples[:, 1:2] + torch.arange(2)
    return Adjacency(rows.flatten(), triples[:, ::2].flatten(), (int(rows.max()) + 1, node_count))


def build_relation_overlaps(triples: Tensor, node_count: int) -> Adjacency:
    """Return for each pair of relations the Jaccard index of their heads plus that of their tails."""
    relation_count, parts = int(triples[:, 1].max()) + 1, []
    for end in (0, 2):
        members = build_incidence_matrix(triples[:, 1], triples[:, end], (relation_count, node_count))
        shared, sizes = (members @ members.T).tocoo(), members.sum(axis=1)
        parts.append((*shared.coords, shared.data / (sizes[shared.row] + sizes[shared.col] - shared.data)))
    rows, columns, overlaps = (torch.tensor(np.concatenate(part)) for part in zip(*parts, strict=True))
    return Adjacency(rows.long(), columns.long(), (relation_count, relation_count), overlaps.float())


def complete_triples(triples: Tensor, links: Tensor, node_count: int) -> Tensor:
    """Return `triples`, plus copies between the endpoints' counterparts where no triple joins those."""
    copies = triples.clone()
    copies[:, ::2] = find_counterparts(node_count, links)[triples[:, ::2]]
    copies = copies[(copies >= 0).all(1)]
    is_duplicate = torch.isin(
        copies[:, 0] * node_count + copies[:, 2], triples[:, 0] * node_count + triples[:, 2]
    )
    return torch.cat([triples, copies[~is_duplicate]])


def find_two_hop_pairs(triples: Tensor, node_count: int) -> Tensor:
    """Return the node pairs [2, n] that a path of two `triples` joins, but no single triple.

    Paths over the five most frequent relation pairs are excluded without being materialized.
    """
    relations, relation_count = triples[:, 1], int(triples[:, 1].max()) + 1

    def build_matrix(rows: Tensor, columns: Tensor, row_count: int) -> sp.csr_array:
        return sp.csr_array((np.ones(len(rows)), (rows, columns)), (row_count, node_count))

    def build_hop_matrix(mask: Tensor) -> sp.csr_array:
        return build_matrix(triples[mask, 0], triples[mask, 2], node_count)

    chains = (
        build_matrix(relations, triples[:, 2], relation_count)
        @ build_matrix(relations, triples[:, 0], relation_count).T
    ).tocoo()
    most_frequent = np.argsort(-chains.data, kind="stable")[:EXCLUDED_RELATION_PAIRS]
    firsts, seconds = (torch.tensor(part[most_frequent]).long() for part in chains.coords)
    direct = build_hop_matrix(relations >= 0)
    reached = build_hop_matrix(~torch.isin(relations, firsts)) @ direct
    for first in firsts.unique():
        reached += build_hop_matrix(relations == first) @ build_hop_matrix(
            ~torch.isin(relations, seconds[firsts == first])
        )
    return torch.tensor(np.stack((reached.sign() > direct.sign()).nonzero())).long()


def build_incidence_matrix(rows: Tensor, columns: Tensor, shape: tuple[int, int]) -> sp.csr_array:
    """Return a matrix of `shape` with a 1 at each distinct pair of `rows` and `columns`."""
    return sp.csr_array((np.ones(len(rows), int), (rows, columns)), shape).sign()
