import csv

import pandas as pd
import pytest

from hyperea.graphs import read_graph
from tests.graphs.readers.samples import TRIPLES, TSV
from tests.helpers import get_triples, write_file


@pytest.mark.parametrize(
    "text",
    [
        "Head\tRelation\tTail\n" + TSV,
        "My triples\n\n" + TSV.replace("\t", ";"),
        TSV.replace("\t", ", ").rstrip(),
        TSV.replace("\t", " "),
        "# exported today, by us\n" + TSV + TSV,
        "source,target,type\n" + "".join(f"{s},{o},{p}\n" for s, p, o in TRIPLES),
        pd.DataFrame(TRIPLES, columns=["subject", "predicate", "object"]).to_csv(),
        pd.DataFrame(TRIPLES).to_csv(index=False, header=False, sep="\t", quoting=csv.QUOTE_ALL),
    ],
)
def test_triple_table_variants_yield_the_same_triples(text):
    assert get_triples(read_graph(write_file("t.txt", text))) == (set(TRIPLES), set())


def test_mixed_table_separates_literals_from_entities():
    graph = read_graph(
        write_file("t.tsv", TSV + 'e1\tname\tBern\ne1\tsince\t1191-01-02\ne2\tmotto\t"Go"@en\n')
    )
    assert get_triples(graph) == (
        set(TRIPLES),
        {("e1", "name", "Bern"), ("e1", "since", "1191-01-02"), ("e2", "motto", "Go")},
    )


def test_extra_columns_are_logged_and_do_not_shift_cells():
    graph = read_graph(write_file("t.tsv", TSV.replace("\n", "\t2020\n")))
    assert get_triples(graph)[0] == set(TRIPLES) and "extra columns on 8 lines" in graph.log.notes[0]
    graph = read_graph(write_file("t.csv", TSV.replace("\t", ",") + "Washington, D.C.,near,e1\n"))
    assert get_triples(graph)[0] == set(TRIPLES) and "t.csv, line 9" in graph.log.notes[0]
