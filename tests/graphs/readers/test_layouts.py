import pytest

from hyperea import InputError
from hyperea.graphs import read_graph
from tests.helpers import write_file


def test_three_column_layout_is_inferred_or_rejected():
    rows = "".join(f"k{index},{'xy'[index % 2]},v{index}\n" for index in range(8))
    assert read_graph(None, write_file("a.csv", rows)).attributes.to_pylist() == ["x", "y"]
    assert read_graph(None, write_file("a.csv", "id,town,name\n" + rows)).attributes.to_pylist() == [
        "name",
        "town",
    ]
    with pytest.raises(InputError, match="could contain triples or an entity table"):
        read_graph(None, write_file("a.csv", "firm,town,name\n" + rows))
    assert read_graph(None, "a.csv", layout="entities").attributes.to_pylist() == ["name", "town"]
