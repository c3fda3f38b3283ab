import numpy as np
import pytest

from hyperea.graphs import split_links
from tests.graphs.helpers import load_pair, summarize_pair
from tests.helpers import copy_with_edit


def test_links_to_unknown_entities_are_logged_and_dropped(small_pair):
    pair = load_pair(
        copy_with_edit(small_pair, "copy", lambda lines: [*lines, "x\ty", "z\ty"], "train_links")
    )
    assert summarize_pair(pair) == summarize_pair(load_pair(small_pair))
    assert "2 links to unknown entities" in pair.source.log.notes[0]


@pytest.mark.parametrize("train_fraction", [None, 0.3, 0.95])
def test_split_is_a_seeded_partition(train_fraction):
    links = np.column_stack([np.arange(200), np.arange(200)[::-1]])
    split = split_links(links, 1, train_fraction)
    assert len(split.train) == 200 * (train_fraction or 0.2) and len(split.valid) and len(split.test)
    assert sorted(np.concatenate(list(vars(split).values())).tolist()) == links.tolist()
    assert np.array_equal(split.train, split_links(links, 1, train_fraction).train)
    assert not np.array_equal(split.train, split_links(links, 2, train_fraction).train)
