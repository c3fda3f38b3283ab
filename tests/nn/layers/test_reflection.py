import torch
from torch.nn.functional import normalize

from hyperea.nn.layers.reflection import RelationalGraph
from hyperea.nn.triples import add_inverse_triples
from tests.helpers import assert_same_with_gradients
from tests.nn.helpers import NODE_COUNT, RELATION_COUNT, create_leaf_tensor


def test_reflected_attention(triples):
    edges = add_inverse_triples(triples)
    x, relations, query = (
        create_leaf_tensor(NODE_COUNT, 5),
        create_leaf_tensor(2 * RELATION_COUNT, 5),
        create_leaf_tensor(5),
    )
    joins = torch.zeros(NODE_COUNT, NODE_COUNT, 2 * RELATION_COUNT, dtype=torch.float64)
    joins[edges[:, 0], edges[:, 2], edges[:, 1]] = 1
    u, is_pair = normalize(joins @ relations, dim=2), joins.any(2)
    attention_weights = (u @ query).masked_fill(~is_pair, -1e9).softmax(1) * is_pair
    expected = (attention_weights[..., None] * (x - 2 * (u * x).sum(2, keepdim=True) * u)).sum(1)
    graph = RelationalGraph(edges, NODE_COUNT).double()
    assert_same_with_gradients(
        graph.apply_attention(x, graph.compute_directions(relations), query), expected, [x, relations, query]
    )
