import random
import shutil
from pathlib import Path

import torch
from torch.testing import assert_close

ROOT = Path(__file__).parent.parent


def write_file(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def get_triples(graph):
    """Return the relation triples and the attribute triples of `graph`, as two sets of string tuples."""
    entities = graph.entities.to_pylist()
    return tuple(
        {(entities[s], predicates[p].as_py(), objects[o].as_py()) for s, p, o in rows.tolist()}
        for rows, predicates, objects in (
            (graph.relation_triples, graph.relations, graph.entities),
            (graph.attribute_triples, graph.attributes, graph.values),
        )
    )


def copy_with_edit(directory, name, edit, only="*"):
    """Copy `directory` to `name`, apply `edit` to the lines of files matching `only`, and return it."""
    copy = Path(shutil.copytree(directory, name))
    for path in copy.rglob(only):
        if path.is_file():
            path.write_text("".join(line + "\n" for line in edit(path.read_text().splitlines())))
    return copy


def shuffle_lines(lines):
    return random.Random(0).sample(lines, len(lines))


def rotate_targets(lines):
    """Return the links in `lines` with the targets shifted by one, which makes every link incorrect."""
    sources, targets = zip(*(line.split("\t") for line in lines), strict=True)
    return [f"{source}\t{target}" for source, target in zip(sources, targets[1:] + targets[:1], strict=True)]


def assert_same_with_gradients(actual, reference, inputs, **tolerances):
    assert_close(actual, reference, **tolerances)
    output_gradient = torch.randn_like(reference)
    gradients = (
        torch.autograd.grad(result, inputs, output_gradient, retain_graph=True)
        for result in (actual, reference)
    )
    assert_close(*gradients, **tolerances)
