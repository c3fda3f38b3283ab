import pytest

from hyperea import InputError
from hyperea.graphs import read_graph
from tests.helpers import write_file


@pytest.mark.parametrize(
    "text",
    [
        "country_id,customer_id,name\n1,k1,A\n1,k2,B\n",
        "book_id,name,subject\nk1,A,x\nk2,B,x\n",
        ",ref,name\n0,k1,A\n1,k2,B\n",
        "id,name,type,source,end\nk1,A,t,s,1\nk2,B,t,s,2\n",
        "Customers,March\nid,name,town\nk1,A,x\nk2,B,y\nid,name,town\n",
        "# id,name,town\nk1,A,x\nk2,B,y\n",
    ],
)
def test_id_column_is_detected(text):
    graph = read_graph(write_file("t.csv", text))
    assert (graph.entities.to_pylist(), graph.names.primary.to_pylist()) == (["k1", "k2"], ["A", "B"])


def read_rows(text, **options):
    return read_graph(write_file("t.csv", text.replace(" / ", "\n") + "\n"), **options)


def test_repeated_id_requires_an_explicit_key():
    text = "id,serial,name / 1,k1,A / 1,k2,B / 2,k3,C / 3,,"
    with pytest.raises(InputError, match=r"t\.csv.*'1'.*--source-id id"):
        read_rows(text)
    graph = read_rows(text, id_column="id")
    assert graph.entities.to_pylist() == ["1", "2"]
    assert "line 5: it has an identifier, but no values" in graph.log.notes[0]
    assert read_rows(text, id_column="Serial").entities.to_pylist() == ["k1", "k2", "k3"]


def test_missing_header_is_rejected():
    with pytest.raises(InputError, match="needs a header"):
        read_rows("k1,A,x,u / k2,B,y,v")


@pytest.mark.parametrize(
    ("text", "entities", "attributes"),
    [
        ("first,last,born,city / Jo,Li,1970,Ely / Jo,Wu,1981,York", "1 2", "born city first last"),
        ("name,country_id,city / Ann,1,Ely / Bo,1,York", "Ann Bo", "city country_id name"),
        ("name,soc_sec_id / Ann,4104314 / Bo,9921007", "4104314 9921007", "name soc_sec_id"),
        ("name,customer_id / Ann,1 / Bo,2", "1 2", "name"),
        ("tid,id,title / 1,x9k,A / 2,x9k,B / 3,,C", "1 2 3", "id title"),
        ("town,name,Customer No / Ely,Ann,k1 / Ely,Bo,k2", "k1 k2", "name town"),
        ("Unnamed: 0,id,name / 0,k1,Ann / 1,k2,Bo", "k1 k2", "name"),
        ("id,name / k1,Ann / k2,Bo / k1,Ann", "k1 k2", "name"),
        ("name,city,phone / Ann,Ely,0113 1 / Bo,York,01904 2", "Ann Bo", "city name phone"),
        ("name,dc:title,city,phone / Ann,Dr,Ely,1 / Bo,Mr,York,2", "Ann Bo", "city dc:title name phone"),
        ("id,title,start,end,type / v1,Fair,2020-03-01,2020-03-04,fair", "v1", "end start title type"),
        ("id,name,source,property,value / v1,A,web,size,3", "v1", "name property source value"),
        ("id,name,sales / k1,Ann,2 / k2,Bo,3 / Total,,5", "k1 k2", "name sales"),
        ("name,sales / Ann,2 / Bo,3 / Total,5", "Ann Bo", "name sales"),
        ("name,sales / Eni,2 / Shell,3 / Total,4", "Eni Shell Total", "name sales"),
        ("id,name,city,phone / k1,Ann,Ely,1 / k2,York,2 / k3,Cy,Bath", "k1 k3", "city name phone"),
    ],
)
def test_key_and_evidence_columns(text, entities, attributes):
    graph = read_rows(text)
    assert (graph.entities.to_pylist(), graph.attributes.to_pylist()) == (
        entities.split(),
        attributes.split(),
    )


@pytest.mark.parametrize(
    "codes", [("AAA", "AAB", "AAC"), ("cust-a", "cust-b", "cust-c"), ("qx", "wert", "z")]
)
def test_letter_codes_are_not_names(codes):
    rows = " / ".join(f"{code},{name}" for code, name in zip(codes, ("Elm", "Oak", "Yew"), strict=True))
    assert read_rows(f"id,name / {rows}").names.primary.to_pylist() == ["Elm", "Oak", "Yew"]
    assert read_rows(f"id,wood / {rows}").names.primary.to_pylist() == ["", "", ""]
    assert read_rows(rows.replace(",", ",label,")).names.primary.to_pylist() == ["Elm", "Oak", "Yew"]


@pytest.mark.parametrize("header", ["", "name / ", "Company / "])
@pytest.mark.parametrize(
    "names", [["AC/DC", "Abba"], ["Alder Mills", "Birch Foundry Ltd"], ["Alder", "Birch, Inc.", "Cedar"]]
)
def test_list_of_names(header, names):
    graph = read_rows(header + " / ".join(names))
    assert graph.entities.to_pylist() == graph.names.primary.to_pylist() == names


@pytest.mark.parametrize("header", ["id,name", "id,price", "product_id,price"])
def test_tables_that_both_count_from_one_are_not_merged(header):
    write_file("db/customers.csv", "id,name\n1,Ann\n2,Bo\n")
    write_file("db/products.csv", f"{header}\n1,Kettle\n2,Toaster\n")
    with pytest.raises(InputError, match=r"customers\.csv and .*products\.csv.*--source-id"):
        read_graph("db")


def test_tables_are_joined_on_an_explicit_key():
    paths = [write_file("a.csv", "id,name\n1,Ann\n"), write_file("b.csv", "id,city\n1,Ely\n")]
    assert len(read_graph(paths, id_column="id")) == 1


@pytest.mark.parametrize(
    "text", ["firm,town,boss / Elm,Ely,Ann / Oak,York,Bo", "id,type,value / a,x,1 / b,y,2"]
)
def test_ambiguous_layout_is_rejected(text):
    with pytest.raises(InputError, match="--source-layout"):
        read_rows(text)
    assert len(read_rows(text, layout="entities")) == 2
