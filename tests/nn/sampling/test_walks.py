import pytest
import torch

from hyperea.nn.sampling.walks import RandomWalkSampler


def test_walks_follow_edges_and_cross_at_links(generator):
    triples, links = (
        torch.tensor([[0, 0, 1], [1, 0, 2], [3, 1, 4], [4, 1, 5]]),
        torch.tensor([[0, 3], [1, 4]]),
    )
    walker = RandomWalkSampler(triples, links, 6, 0.7, 0.7)
    edges = set(map(tuple, walker.edges.tolist()))
    assert {
        (1, 2, 0),
        (3, 0, 1),
        (0, 0, 4),
        (3, 0, 4),
    } < edges  # The inverse, and either end or both swapped.
    walks = walker(torch.tensor([[2, 2, 1]]).repeat(4000, 1), 4, generator)
    assert set(map(tuple, walks.unfold(1, 3, 2).flatten(0, 1).tolist())) <= edges
    # Node 1 has four edges to linked nodes and two to others, including those of its counterpart.
    assert torch.isin(walks[:, 4], links).float().mean() == pytest.approx(2.8 / 3.4, abs=0.02)


def test_walks_avoid_the_edges_of_their_first_node(generator):
    star = torch.tensor([[0, 0, 1], [0, 0, 2], [3, 0, 1], [3, 0, 4], [5, 1, 6]])
    walker = RandomWalkSampler(star, torch.empty(0, 2, dtype=torch.long), 7, 0.7, 0.8)
    walks = walker(torch.tensor([[0, 0, 1]]).repeat(6000, 1), 3, generator)
    assert (walks[walks[:, 4] == 3, 6] == 4).float().mean() == pytest.approx(0.8, abs=0.03)
