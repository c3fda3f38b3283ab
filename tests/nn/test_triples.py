import torch
from torch.testing import assert_close

from hyperea.models import Jape
from hyperea.nn.triples import find_counterparts, swap_counterparts
from hyperea.training import AlignmentData


def test_negatives_stay_in_their_graph_and_their_energies_match_reference(small_pair):
    model = Jape(dim=8)
    model.attach(AlignmentData(small_pair).task)
    batch = model.triples.triples
    corruption = model.triples.corrupt(batch, 3, torch.Generator().manual_seed(0))
    negatives = batch[:, None].repeat(1, 3, 1)
    negatives[corruption.replaces_head, :, 0] = corruption.nodes[corruption.replaces_head]
    negatives[~corruption.replaces_head, :, 2] = corruption.nodes[~corruption.replaces_head]
    assert torch.equal(negatives[..., 0] < 300, negatives[..., 2] < 300)
    assert len(set(map(tuple, negatives.flatten(0, 1).tolist())) & set(map(tuple, batch.tolist()))) <= 2
    assert_close(
        model.compute_contrastive_energies(batch, corruption),
        (model.compute_energy(batch), model.compute_energy(negatives.flatten(0, 1)).view(-1, 3)),
    )
    assert torch.equal(*model.get_entity_vectors(model.links.T))


def test_swapping_replaces_one_end_at_a_time():
    copies, _ = swap_counterparts(
        torch.tensor([[0, 0, 1], [5, 1, 4]]), find_counterparts(6, torch.tensor([[0, 3], [1, 4]]))
    )
    assert sorted(copies.tolist()) == [[0, 0, 4], [3, 0, 1], [5, 1, 1]]
