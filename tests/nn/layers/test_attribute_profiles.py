import torch

from hyperea.nn.layers.attribute_profiles import AttributeProfiles


def test_profiles_of_linked_attributes_become_similar(generator):
    # Nodes 0 to 39 have attributes (0, 1) or (2, 3); their counterparts (4, 5) or (6, 7). Half are linked.
    nodes = torch.arange(80)
    first = 4 * (nodes // 40) + 2 * (nodes % 2)
    attribute_triples = torch.cat([torch.stack([nodes, first + shift, nodes], 1) for shift in (0, 1)])
    profiles = AttributeProfiles(
        nodes.where((nodes < 40) | (nodes >= 60), nodes - 40), attribute_triples, 4, 8
    )
    optimizer = torch.optim.Adam(profiles.parameters(), 0.05)
    for _ in range(200):
        optimizer.zero_grad()
        profiles.compute_loss(100, generator).backward()
        optimizer.step()
    vectors = profiles()
    assert vectors[38] @ vectors[78] > vectors[38] @ vectors[79] + 0.5
