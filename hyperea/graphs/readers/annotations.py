"""RDF 1.2 annotations as edge qualifiers."""

import numpy as np
import pyarrow as pa

from hyperea.graphs.side_tables import build_qualifier_lists
from hyperea.graphs.statements import Statements, build_statements, concatenate_statements, get_columns
from hyperea.utils.arrays import Mask, Strings, is_in, join_strings, matches_pattern, to_strings

# A reifier, then the subject, predicate and object of the triple that it reifies.
type Reification = tuple[str, str, str, str]


def convert_annotations(table: Statements, reifications: list[Reification]) -> tuple[Statements, int]:
    """Return `table` with the reifiers' statements as qualifiers, and the number of statements dropped.

    Blank reifiers are removed. A reifier with an IRI is an entity too, and keeps its statements.
    A reification does not assert its triple, so only edges in `table` get qualifiers.
    """
    subjects, predicates, objects, literal = get_columns(table)
    reifiers, *terms = (to_strings(column) for column in zip(*reifications, strict=True))
    edge_keys = _join_terms(subjects, predicates, objects).filter(~literal)
    edges = pa.table([reifiers, *terms], ["reifier", "head", "relation", "tail"]).filter(
        is_in(_join_terms(*terms), edge_keys)
    )
    annotations = pa.table({"reifier": subjects, "name": predicates, "value": objects})
    joined = annotations.filter(is_in(subjects, reifiers)).join(edges, "reifier", join_type="inner")
    used_reifiers, heads, relations, tails, names, values = (
        joined[name].combine_chunks() for name in ("reifier", "head", "relation", "tail", "name", "value")
    )
    is_kept = ~matches_pattern(values, "^_:")
    rows = np.flatnonzero(is_kept)
    qualifiers = build_qualifier_lists(len(joined), rows, names.take(rows), values.take(rows))
    is_removed = _mark_blank_reifier_rows(table, reifiers)
    is_converted = is_in(subjects, used_reifiers) & ~matches_pattern(objects, "^_:")
    parts = [table.filter(~is_removed), build_statements(heads, relations, tails, False, qualifiers)]
    return concatenate_statements(parts[: 1 + bool(len(joined))]), int((is_removed & ~is_converted).sum())


def _mark_blank_reifier_rows(table: Statements, reifiers: Strings) -> Mask:
    """Return a mask of the statements with a blank reifier, or a blank node that only those lead to."""
    subjects, _, objects, literal = get_columns(table)
    removed = set(reifiers.filter(matches_pattern(reifiers, "^_:")).to_pylist())
    has_blank_object = ~literal & matches_pattern(objects, "^_:")
    children: dict[str, list[str]] = {}
    parent_counts: dict[str, int] = {}
    parents, blank_objects = (column.filter(has_blank_object).to_pylist() for column in (subjects, objects))
    for parent, child in zip(parents, blank_objects, strict=True):
        children.setdefault(parent, []).append(child)
        parent_counts[child] = parent_counts.get(child, 0) + 1
    pending = list(removed)
    while pending:
        for child in children.get(pending.pop(), ()):
            parent_counts[child] -= 1
            if not parent_counts[child] and child not in removed:
                removed.add(child)
                pending.append(child)
    nodes = to_strings(list(removed))
    return is_in(subjects, nodes) | (has_blank_object & is_in(objects, nodes))


def _join_terms(*terms: Strings) -> Strings:
    return join_strings(terms[0], "\0", terms[1], "\0", terms[2])
