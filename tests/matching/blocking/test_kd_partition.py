import numpy as np
import pytest

from hyperea.matching.blocking import kd_partition
from hyperea.matching.blocking.base import BlockingContext
from hyperea.matching.comparators.cca import PROFILE
from hyperea.matching.pairs import PairSet
from hyperea.utils.similarity import DenseCosine


@pytest.mark.parametrize("deviation", [1, 0])
def test_the_search_finds_copies_and_gives_equal_points_candidates(deviation, monkeypatch):
    monkeypatch.setattr(kd_partition, "MAX_LEAF_SIZE", 100)
    points = 1 + deviation * np.random.default_rng(0).normal(size=(400, 16)).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    masks = (np.arange(400) % 4 > 0,) * 2
    context = BlockingContext({PROFILE: DenseCosine(points, points)}, None, False, masks, masks, masks)
    pairs = PairSet.union(
        *(job() for job in kd_partition.KdPartitionBlocker(PROFILE, 2).create_jobs(context))
    )
    assert set(pairs.sources) == set(pairs.targets) == set(np.flatnonzero(masks[0]))
    assert not deviation or (pairs.sources == pairs.targets).sum() > 290
