"""Links in RDF: the Alignment format, and equivalence triples such as owl:sameAs."""

from dataclasses import replace

import pyarrow.compute as pc

from hyperea.graphs.log import ReadLog, format_count
from hyperea.graphs.readers.link_list import EQUIVALENCE, LinkList, select_equivalences
from hyperea.graphs.readers.link_tables import parse_probabilities
from hyperea.graphs.readers.rdf import is_blank
from hyperea.graphs.statements import Statements, get_columns
from hyperea.utils.arrays import Strings, is_nonempty, matches_pattern
from hyperea.utils.errors import InputError

# Published files declare the namespace both with and without its final "#".
ALIGNMENT = r"heterogeneity/alignment[#/]?"


def parse_link_statements(statements: Statements, origin: str, log: ReadLog) -> LinkList:
    subjects, predicates, objects, literal = get_columns(statements)
    is_cell = matches_pattern(predicates, f"{ALIGNMENT}entity[12]$") | matches_pattern(
        objects, f"{ALIGNMENT}Cell$"
    )
    if is_cell.any():
        return _parse_cells(statements, pc.unique(subjects.filter(is_cell)), origin, log)
    is_link = matches_pattern(predicates, EQUIVALENCE) & ~literal
    is_empty_alignment = (
        matches_pattern(objects, f"{ALIGNMENT}Alignment$").any()
        and not matches_pattern(predicates, f"{ALIGNMENT}map$").any()
    )
    if len(statements) and not is_link.any() and not is_empty_alignment:
        raise InputError(f"{origin} contains no Alignment cells, and no owl:sameAs or skos:exactMatch links.")
    return LinkList.from_columns(origin, subjects.filter(is_link), objects.filter(is_link))


def _parse_cells(statements: Statements, cells: Strings, origin: str, log: ReadLog) -> LinkList:
    subjects, predicates, objects, _ = get_columns(statements)

    def get_property(name: str, default: str = "") -> Strings:
        rows = matches_pattern(predicates, f"{ALIGNMENT}{name}$")
        owners, values = subjects.filter(rows), pc.utf8_trim_whitespace(objects.filter(rows))
        if not values.take(pc.index_in(owners, owners)).equals(values):
            raise InputError(f"{origin}: a Cell has several values of {name}. Give each Cell its own IRI.")
        return values.take(pc.index_in(cells, owners)).fill_null(default)

    links = LinkList.from_columns(origin, get_property("entity1"), get_property("entity2"))
    if not (is_nonempty(links.sources) & is_nonempty(links.targets)).all():
        raise InputError(f"{origin}: a Cell lacks entity1 or entity2. Complete or remove it.")
    links = replace(links, probabilities=parse_probabilities(get_property("measure"), origin))
    relations = get_property("relation", "=")
    links = select_equivalences(links, matches_pattern(relations, EQUIVALENCE), relations, log)
    # An EDOAL expression, such as a union of classes, is a blank node.
    is_expression = is_blank(links.sources) | is_blank(links.targets)
    if is_expression.all():
        raise InputError(f"{origin}: no Cell links two named entities. EDOAL expressions are not supported.")
    if is_expression.any():
        log.add_note(
            f"{origin}: skipped {format_count(int(is_expression.sum()), 'cell')} with an EDOAL expression."
        )
    return links.select(~is_expression)
