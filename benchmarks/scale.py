"""The aligner's time, memory and F1 against size, and on graph shapes that risk quadratic cost.

Run from the checkout: python -m benchmarks.scale [ENTITIES ...]
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import hyperea
from benchmarks.timing import run_command

SIZES = (15_000, 150_000, 1_000_000)
SHAPED_SIZE, GROUP_SIZE, PREDICATE_COUNT = 150_000, 100_000, 20_000

# A shape edits one side's relation and attribute triples. It gets that side's linked entities in link order.
Triples = tuple[pd.DataFrame, pd.DataFrame]
Shape = Callable[[pd.DataFrame, pd.DataFrame, pd.Series], Triples]


def add_hub(edges: pd.DataFrame, attributes: pd.DataFrame, linked: pd.Series) -> Triples:
    hub_edges = pd.DataFrame({"s": linked[1 : GROUP_SIZE + 1], "p": edges.p[0], "o": linked[0]})
    return pd.concat([edges, hub_edges], ignore_index=True), attributes


def add_homonyms(edges: pd.DataFrame, attributes: pd.DataFrame, linked: pd.Series) -> Triples:
    renamed = attributes.p.str.endswith("/name") & attributes.s.isin(linked[:GROUP_SIZE])
    return edges, attributes.assign(o=attributes.o.mask(renamed, "Unknown"))


def split_predicates(edges: pd.DataFrame, attributes: pd.DataFrame, linked: pd.Series) -> Triples:
    """Split each predicate by subject, in the same way in both graphs."""

    def split_by_subject(triples: pd.DataFrame) -> pd.DataFrame:
        numbers = pd.Index(linked).get_indexer(triples.s) % (PREDICATE_COUNT // triples.p.nunique())
        return triples.assign(p=triples.p + "_" + numbers.astype(str))

    is_name = attributes.p.str.endswith("/name")
    return split_by_subject(edges), pd.concat([attributes[is_name], split_by_subject(attributes[~is_name])])


def apply_all_shapes(edges: pd.DataFrame, attributes: pd.DataFrame, linked: pd.Series) -> Triples:
    edges, attributes = split_predicates(*add_homonyms(edges, attributes, linked), linked)
    hub_edges = add_hub(edges, attributes, linked)[0][len(edges) :]
    hub_edges = hub_edges.assign(p="to_hub_" + (hub_edges.index % PREDICATE_COUNT).astype(str))
    return pd.concat([edges, hub_edges]), attributes


SHAPES: dict[str, Shape] = {
    f"a node with {GROUP_SIZE:,} neighbors": add_hub,
    f"{GROUP_SIZE:,} entities with one name": add_homonyms,
    f"{PREDICATE_COUNT:,} relations and as many attributes": split_predicates,
    f"all three, with {PREDICATE_COUNT:,} relations to that node": apply_all_shapes,
}


def generate_dataset(directory: Path, entities: int, shape: Shape | None = None) -> Path:
    run_command("generate", directory, "--entities", entities, "--overlap", 0.7)
    if shape:
        links = pd.read_table(directory / "ent_links", header=None)
        for side in (0, 1):
            paths = [directory / f"{kind}_triples_{side + 1}" for kind in ("rel", "attr")]
            tables = (pd.read_table(path, names=list("spo"), dtype=str, na_filter=False) for path in paths)
            for path, table in zip(paths, shape(*tables, links[side]), strict=True):
                table.to_csv(path, sep="\t", header=False, index=False)
    return directory


def measure_run(label: str, entities: int, shape: Shape | None, base: tuple[float, float] | None) -> tuple:
    with tempfile.TemporaryDirectory() as temporary_directory:
        pair = generate_dataset(Path(temporary_directory) / "pair", entities, shape)
        output = Path(temporary_directory) / "links.tsv"
        cost = run_command("align", "--dataset", pair, "-o", output)
        f1 = hyperea.Alignment.load(output).evaluate(pair / "ent_links", complete=True)["f1"]
    time, memory = (value / baseline for value, baseline in zip(cost, base or cost, strict=True))
    print(
        f"{label:<50} F1 {f1:.3f} {cost[0]:6.1f} s ({time:.1f}x) {cost[1]:5.2f} GiB ({memory:.1f}x)",
        flush=True,
    )
    return cost


def main(sizes: list[int]) -> None:
    costs: dict[int, tuple[float, float]] = {}
    for size in sizes:
        costs[size] = measure_run(f"{size:,} entities", size, None, costs.get(sizes[0]))
    if SHAPED_SIZE in costs:
        for label, shape in SHAPES.items():
            measure_run(label, SHAPED_SIZE, shape, costs[SHAPED_SIZE])


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or list(SIZES))
