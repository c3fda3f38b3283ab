"""The time to read a graph, against that of only parsing the same file.

Run from the checkout: python -m benchmarks.reading [ENTITIES]
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.compute as pc
import pyoxigraph

from benchmarks.timing import measure_min_times
from hyperea.graphs import generate, read_graph
from hyperea.graphs.statements import get_columns
from hyperea.utils.arrays import join_strings


def main(entities: int) -> None:
    subjects, predicates, objects, literal = get_columns(generate(entities).sides[0])
    terms = pc.if_else(literal, join_strings('"', objects, '"'), join_strings("<", objects, ">"))
    formats: dict[str, tuple[object, Callable[[Path], object]]] = {
        "tsv": (
            join_strings(subjects, "\t", predicates, "\t", objects, "\n"),
            partial(pd.read_table, dtype=str, header=None),
        ),
        "nt": (
            join_strings("<", subjects, "> <", predicates, "> ", terms, " .\n"),
            lambda path: sum(1 for _ in pyoxigraph.parse(path=path)),
        ),
    }
    with tempfile.TemporaryDirectory() as directory:
        for suffix, (lines, parse) in formats.items():
            path = Path(directory) / f"graph.{suffix}"
            path.write_text("".join(lines.to_pylist()), encoding="utf-8")
            times = measure_min_times(3, read_graph=partial(read_graph, path), parse=partial(parse, path))
            print(
                f"{suffix}: {len(lines):,} triples at {len(lines) / times['read_graph']:,.0f} a second, "
                f"{times['read_graph'] / times['parse']:.1f} times as long as parsing only"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200_000)
