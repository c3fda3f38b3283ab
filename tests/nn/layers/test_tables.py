import torch
from torch.nn.functional import normalize
from torch.testing import assert_close

from hyperea.nn.layers.tables import NormalizedEmbedding, normalize_rows
from tests.helpers import assert_same_with_gradients
from tests.nn.helpers import create_leaf_tensor


def test_listed_products_equal_gathered_ones(generator):
    table, queries, lists = (
        NormalizedEmbedding(9, 4),
        torch.randn(5, 4, requires_grad=True),
        torch.randint(9, (5, 6)),
    )
    expected = (normalize(table.weight)[lists] * queries[:, None]).sum(2)
    assert_same_with_gradients(table.compute_products(queries, lists), expected, [queries, table.weight])


def test_unit_rows_of_any_length(triples):
    x = create_leaf_tensor(5, 3)
    assert_same_with_gradients(normalize_rows(x, 0.3), 0.3 * normalize(x), [x])


def test_unit_rows_match_reference_normalization():
    torch.manual_seed(0)
    table, indices, output_gradient = (
        NormalizedEmbedding(6, 4),
        torch.tensor([[0, 2], [2, 5]]),
        torch.randn(2, 2, 4),
    )
    results = table(indices), normalize(table.weight[indices], dim=-1)
    assert_close(*results)
    assert_close(*(torch.autograd.grad((rows * output_gradient).sum(), table.weight) for rows in results))
