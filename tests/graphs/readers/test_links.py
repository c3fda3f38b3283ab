import pytest

from hyperea import InputError
from hyperea.graphs import ReadLog, read_links
from tests.helpers import write_file


@pytest.mark.parametrize(
    "text",
    [
        "a1\tb1\na2\tb2\na3\tb3\n",
        "Checked links, March\n\nSOURCE;TARGET\r\na1;b1\r\n;\r\na2;b2\r\na3;b3",
        "target_id,source_id\nb1,a1\nb2,a2\nb3,a3\n",
        "mouse,human\na1,b1\na2,b2\na3,b3\n",
        "left,right,label\na1,b1,1\na1,b2,0\na2,b2,1\na3,b3,1\n",
        "a1\towl:sameAs\tb1\na2\towl:sameAs\tb2\na3\towl:sameAs\tb3\n",
    ],
)
def test_link_table_variants_yield_the_same_links(text):
    links = read_links(write_file("links.csv", text), ReadLog())
    assert (links.sources.to_pylist(), links.targets.to_pylist()) == (["a1", "a2", "a3"], ["b1", "b2", "b3"])


def test_undecided_rows_are_skipped():
    links = read_links(
        write_file("d.csv", "source,target,decision\na,1,Yes\nb,2,wrong\nc,3,\nd,4,unsure\n"),
        ReadLog(),
        include_rejected=True,
    )
    assert (links.sources.to_pylist(), links.labels.tolist()) == (["a", "b"], [1, -1])
    with pytest.raises(InputError, match="line 2: 'hmm' is not a valid decision"):
        read_links(write_file("d.csv", "source,target,decision\na,1,hmm\n"), ReadLog())
