import torch
from torch.testing import assert_close

from hyperea.nn.adjacency import sort_edge_index
from hyperea.nn.sampling.blocks import Block


def test_sampled_neighbors_are_distinct_and_equally_likely():
    star = sort_edge_index(torch.stack([torch.arange(1, 8), torch.zeros(7, dtype=torch.long)]), 9)
    generator, drawn = torch.Generator().manual_seed(0), []
    for _ in range(500):
        block = Block.from_receivers(torch.tensor([8, 0]), star, 3, generator)
        assert block.nodes[:2].tolist() == [8, 0] and block.edge_index[1].tolist() == [1, 1, 1]
        drawn.append(block.nodes[block.edge_index.as_tensor()[0]])
    assert_close(torch.cat(drawn).bincount()[1:] / 500, torch.full((7,), 3 / 7), atol=0.07, rtol=0)
