import shutil

from hyperea.graphs import open_dataset
from tests.graphs.helpers import load_pair, summarize_pair
from tests.helpers import copy_with_edit, get_triples, shuffle_lines, write_file


def test_zip_and_shuffled_lines_give_the_same_pair(small_pair):
    archive = shutil.make_archive("set", "zip", small_pair.parent, small_pair.name)
    assert (
        summarize_pair(load_pair(archive))
        == summarize_pair(load_pair(small_pair))
        == summarize_pair(load_pair(copy_with_edit(small_pair, "copy", shuffle_lines)))
    )


def test_openea_values_are_unquoted_and_may_contain_tabs():
    write_file("set/rel_triples_1", '"Heroes"\tby\tBowie\n')
    write_file(
        "set/attr_triples_1",
        'Low\tyear\t"1977"^^<http://x.example/y>\nLow\tnote\tA\tB\nLow\tin\tK\\u00F6ln\nLow\tname\t"Low"@en\n',
    )
    relations, attributes = get_triples(open_dataset("set").read_graph(1))
    assert relations == {('"Heroes"', "by", "Bowie")}
    assert {value for *_, value in attributes} == {"1977", "A B", "Köln", "Low"}


def test_id_coded_dataset_is_invariant_to_its_ids():
    def load_id_coded(name, codes):
        for side, offset in ((1, 0), (2, 20)):
            write_file(
                f"{name}/ent_ids_{side}", "".join(f"{codes[offset + i]}\tkg{side}/{i}\n" for i in range(20))
            )
            write_file(
                f"{name}/triples_{side}",
                "".join(f"{codes[offset + i]}\t0\t{codes[offset + i + 1]}\n" for i in range(19)),
            )
        write_file(f"{name}/ref_ent_ids", "".join(f"{codes[i]}\t{codes[20 + i]}\n" for i in range(15)))
        write_file(f"{name}/sup_ent_ids", "".join(f"{codes[i]}\t{codes[20 + i]}\n" for i in range(10, 20)))
        return load_pair(name)

    pair = load_id_coded("plain", range(40))
    assert summarize_pair(pair) == summarize_pair(load_id_coded("mixed", shuffle_lines(list(range(40)))))
    assert [len(links) for links in vars(pair.links).values()] == [4, 2, 14]
    assert pair.source.entities[0].as_py() == "kg1/0"


def test_real_counts_equal_the_published_ones(real_data):
    pair = load_pair(real_data / "EN_FR_15K_V1.zip")
    assert [(len(graph), len(graph.relation_triples)) for graph in (pair.source, pair.target)] == [
        (15000, 47334),
        (15000, 40864),
    ]
    assert [len(links) for links in vars(pair.links).values()] == [3000, 1500, 10500]
