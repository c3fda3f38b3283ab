from hyperea.features.descriptions import encode_first_words, get_descriptions
from hyperea.graphs import read_graph
from tests.helpers import write_file


def test_description_falls_back_to_name():
    graph = read_graph(
        write_file("a.tsv", "Bonn\tnear\tBad_Ems\n"),
        write_file("b.csv", "id,description\nBonn,A city. On the Rhine\n"),
    )
    vocabulary, table = encode_first_words(get_descriptions(graph), 4)
    words = [[vocabulary[code].as_py() for code in row if code >= 0] for row in table]
    assert words == [["Bad", "Ems"], ["A", "city", "On", "the"]]
