import torch
from torch.nn.functional import normalize
from torch.testing import assert_close

from hyperea.nn.layers.label_propagation import LabelPropagation
from hyperea.nn.triples import add_inverse_triples
from tests.nn.helpers import NODE_COUNT, RELATION_COUNT


def test_the_label_sketch_preserves_the_cosines_of_the_full_tensor_product(triples):
    links, edges = torch.tensor([[0, 1], [2, 3], [4, 5]]), add_inverse_triples(triples)
    joins = torch.zeros(NODE_COUNT, NODE_COUNT, 2 * RELATION_COUNT)
    joins[edges[:, 0], edges[:, 2], edges[:, 1]] = 1
    counts, leaving, entering = joins.sum(2), joins.amax(1).T, joins.amax(0)
    x, y = [torch.zeros(NODE_COUNT, 3)], [torch.zeros(2 * RELATION_COUNT, 3)]
    x[0][links] = torch.eye(3)[:, None]
    for hop in range(2):
        x.append(normalize((counts + 2 * counts.sum(1).diag()) @ x[hop] + entering @ y[hop]))
        y.append(normalize(leaving @ x[hop]))
    x, y = (normalize(torch.cat(layers, 1)) for layers in (x, y))
    expected = normalize(torch.einsum("ijr,rc,jd->icd", joins, y, x).flatten(1))
    sketch = LabelPropagation(triples, NODE_COUNT)(links, 2048, 2, 24_000, torch.Generator().manual_seed(0))
    assert_close(sketch @ sketch.T, expected @ expected.T, atol=0.06, rtol=0)
