import torch

from hyperea.nn.proposals import select_one_to_one


def test_one_to_one_equals_the_greedy_loop():
    torch.manual_seed(0)
    pairs, scores = torch.randint(10, (60, 2)) + torch.tensor([0, 10]), torch.rand(60)
    expected, taken = [], set()
    for pair in pairs[scores.argsort(descending=True)].tolist():
        if not taken & set(pair):
            expected.append(pair)
            taken |= set(pair)
    assert sorted(select_one_to_one(pairs, scores).tolist()) == sorted(expected)
