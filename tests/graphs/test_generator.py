from pathlib import Path

import numpy as np
import pytest

from hyperea.graphs import generate, open_dataset
from tests.helpers import write_file


@pytest.mark.parametrize(("entities", "overlap"), [(200, 0.0), (5000, 0.7), (300, 1.0)])
def test_generated_pair_has_the_requested_size_and_overlap(entities, overlap, run_cli):
    run_cli("generate", "set", "--entities", entities, "--overlap", overlap)
    graphs = [open_dataset("set").read_graph(side) for side in (1, 2)]
    assert [len(graph) for graph in graphs] == [entities, entities]
    assert len(Path("set/ent_links").read_text().splitlines()) == round(entities * overlap)
    degrees = np.bincount(graphs[0].relation_triples[:, [0, 2]].ravel())
    assert degrees.max() > 5 * np.median(degrees)


def test_generator_is_seeded_and_overwrites_nothing(run_failing_command):
    assert generate(100, seed=3).sides[1].equals(generate(100, seed=3).sides[1])
    assert not generate(100, seed=3).sides[1].equals(generate(100, seed=4).sides[1])
    write_file("set/mine", "kept")
    assert "not an empty directory" in run_failing_command("generate", "set")
