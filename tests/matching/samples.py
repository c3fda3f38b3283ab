"""Small inputs for the tests of the aligner."""

import pandas as pd

from hyperea.graphs import KnowledgeGraph, generate
from tests.helpers import ROOT

ATLAS, LEXIKON, GOLD = (ROOT / "examples" / name for name in ("atlas.ttl", "lexikon.ttl", "gold.tsv"))


def generate_graphs(entities, overlap, seed=2):
    pair = generate(entities, overlap, seed)
    gold = list(zip(pair.links.sources.to_pylist(), pair.links.targets.to_pylist(), strict=True))
    return [KnowledgeGraph.from_statements(side) for side in pair.sides], gold


def get_link_set(alignment):
    return set(alignment.to_frame()[["source", "target"]].itertuples(index=False, name=None))


def create_company_table(rows):
    return pd.DataFrame(rows, columns=["id", "name", "town"])


NAMES = ["Alder Mills", "Birch Foundry", "Cedar Optics", "Dogwood Press", "Elm Textiles", "Fir Logistics"]
TOWNS = ["Ashby", "Brill", "Cowes", "Deal", "Eton", "Frome"]
SOURCE_TABLE, TARGET_TABLE = (
    create_company_table(
        [(f"{side}{index}", *row) for index, row in enumerate(zip(NAMES, TOWNS, strict=True))]
    )
    for side in "ab"
)
TABLE_LINKS = {(f"a{index}", f"b{index}") for index in range(6)}
