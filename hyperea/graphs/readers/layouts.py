"""Detection of whether a table contains triples or entities."""

import pyarrow.compute as pc

from hyperea.graphs.names import IRI
from hyperea.graphs.options import Layout
from hyperea.graphs.readers.entity_tables import skip_to_header
from hyperea.graphs.readers.keys import find_id_columns, find_key_candidates, is_id_name, is_label_name
from hyperea.graphs.readers.table import Table
from hyperea.graphs.readers.triple_tables import find_triple_header
from hyperea.utils.arrays import Strings, is_in, matches_pattern, to_strings
from hyperea.utils.errors import InputError


def infer_layout(table: Table, attributes: bool) -> Layout:
    """Return the layout of `table`. `attributes` is true if it was passed as a graph's attributes."""
    if triple_header := find_triple_header(table):
        row, (subject, predicate, _) = triple_header
        names, subjects = table.get_row(row), table.select_after(row).get_column(subject)
        has_generic_names = is_id_name(names[subject]) and names[predicate].casefold() in ("type", "label")
        if has_generic_names and len(pc.unique(subjects)) == len(subjects):
            raise _make_ambiguity_error(table)
        return "triples"
    table = skip_to_header(table)
    first_row, body = table.get_row(0), table.select_after(0)
    subjects, predicates = body.get_column(0), body.get_column(1)
    predicate_recurs = _contains(predicates, first_row[1:2])
    id_columns = find_id_columns(first_row)
    if id_columns and not (predicate_recurs and len(first_row) == 3 and id_columns[0] > 0):
        return "entities"
    if len(first_row) < 3 or table.nonempty_counts.max() < 3:
        if attributes or table.has_header or any(map(is_label_name, first_row)):
            return "entities"
        raise InputError(
            f"{table.origin} has two columns, but triples need three. For an entity table, call its key "
            "column `id`, or pass `--source-layout entities` or `--target-layout entities`. For a list of "
            "names that contain commas, add the header `name`."
        )
    # The second cell of a triple may be `name` too, so only the others identify a header.
    has_header = table.has_header or any(map(is_label_name, first_row[:1] + first_row[2:]))
    has_header |= not predicate_recurs and bool(find_key_candidates(first_row))
    if not has_header and (
        predicate_recurs
        or not len(body)
        or _contains(subjects, [first_row[0], first_row[2]])
        or _contains(body.get_column(2), first_row[:1])
        or matches_pattern(to_strings(first_row[:1]), IRI)[0]
        or (len(first_row) == 3 and matches_pattern(table.get_column(0), r"\d").all())
    ):
        return "triples"
    predicates_repeat = 2 * len(pc.unique(predicates)) <= len(body)
    subjects_repeat = len(pc.unique(subjects)) < len(body)
    if len(first_row) > 3:
        is_ambiguous = False
    elif has_header:
        is_ambiguous = predicates_repeat and (subjects_repeat or not is_label_name(first_row[0]))
    else:
        is_ambiguous = predicates_repeat or (len(body) < 20 and not attributes)
    if is_ambiguous:
        raise _make_ambiguity_error(table)
    return "entities"


def _contains(cells: Strings, values: list[str]) -> bool:
    return bool(is_in(cells, to_strings([value for value in values if value])).any())


def _make_ambiguity_error(table: Table) -> InputError:
    return InputError(
        f"{table.origin} could contain triples or an entity table. Pass --source-layout or --target-layout "
        "with `triples` or `entities`."
    )
