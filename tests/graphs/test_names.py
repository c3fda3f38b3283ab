import pytest

from hyperea import InputError
from hyperea.graphs import read_graph
from tests.helpers import write_file


def read_names(identifiers, labels=None, **options):
    write_file("r.tsv", "".join(f"{entity}\tnear\t{identifiers[0]}\n" for entity in identifiers))
    rows = [f"{entity}\t{predicate}\t{value}\n" for entity, predicate, value in labels or []]
    attributes = write_file("a.tsv", "entity\tattribute\tvalue\n" + "".join(rows)) if rows else None
    graph = read_graph("r.tsv", attributes, **options)
    names_by_entity = dict(zip(graph.entities.to_pylist(), graph.names.primary.to_pylist(), strict=True))
    return [names_by_entity[entity] for entity in identifiers]


def test_readable_identifiers_are_decoded():
    local_names = ["Caf%C3%A9_de_Flore", "AC/DC", "Apollo_11", "Star_Wars:_Andor", "東京"]
    expected = ["Café de Flore", "AC/DC", "Apollo 11", "Star Wars: Andor", "東京"]
    assert read_names([f"http://db.example/resource/{name}" for name in local_names]) == expected


@pytest.mark.parametrize(
    "identifiers",
    [
        ["wd:Q42", "wd:Q7", "wd:Q1234"],
        ["17", "007", "1.5"],
        [
            "urn:uuid:0b8e3f0a-52d1-4c8e-9d59-1f2a6c7e8b90",
            "urn:uuid:ffa1c2d3-0000-4abc-8def-123456789abc",
            "urn:uuid:deadbeef-dead-4eef-beef-deadbeefdead",
        ],
        ["http://x.example#Person1", "http://x.example#Person22", "http://x.example#Person333"],
    ],
)
def test_opaque_identifiers_take_the_best_label_or_no_name(identifiers):
    first, second, _ = identifiers
    labels = [
        (first, "skos:altLabel", "Alias"),
        (first, "rdfs:label", "Main"),
        (second, "Name", "Other"),
        (second, "town", "Bern"),
    ]
    assert read_names(identifiers, labels) == ["Main", "Other", ""]


def test_numeric_identifier_among_readable_ones_is_a_name():
    assert read_names(["1984", *(f"Book_{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")])[0] == "1984"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("auto", "Bern"),
        ("identifier", "Bern"),
        ("label", "Berne"),
        ("none", ""),
        ("code", "BE"),
        (["code", "label"], "BE"),
    ],
)
def test_name_rule_selects_the_name(rule, expected):
    assert (
        read_names(
            ["Bern", "Thun"],
            [("Bern", "label", "Berne"), ("Bern", "http://x.example/code", "BE")],
            names=rule,
        )[0]
        == expected
    )


def test_an_unknown_name_attribute_lists_the_known_ones():
    with pytest.raises(InputError, match=r"no attribute 'titel'.*label"):
        read_names(["Bern", "Thun"], [("Bern", "label", "Berne")], names="titel")
