"""Statements: the table that every reader returns and from which a graph is built.

The first four columns are `subject`, `predicate`, `object` and `literal`. These dictionary-encoded, nullable
columns follow only if some row has a value for them:

- `datatype`, `language`: The datatype and the lowercase language tag of a literal.
- `qualifiers`: The extra cells of the row, as a list of (`name`, `value`) structs.
"""

import numpy as np
import pyarrow as pa

from hyperea.utils.arrays import Mask, Strings, to_numpy, to_strings

type Statements = pa.Table


def build_statements(
    subjects: Strings,
    predicates: Strings,
    objects: Strings,
    literal: Mask | bool,
    qualifiers: pa.LargeListArray | None = None,
) -> Statements:
    literal = np.broadcast_to(literal, len(subjects))
    table = pa.table({"subject": subjects, "predicate": predicates, "object": objects, "literal": literal})
    return table if qualifiers is None else table.append_column("qualifiers", qualifiers)


def concatenate_statements(parts: list[Statements]) -> Statements:
    """Return the rows of all `parts`, with nulls where a part lacks an optional column."""
    if not parts:
        return build_statements(to_strings([]), to_strings([]), to_strings([]), False)
    return pa.concat_tables(parts, promote_options="default")


def get_columns(table: Statements) -> tuple[Strings, Strings, Strings, Mask]:
    """Return the subjects, predicates, objects and literal mask of `table`."""
    subjects, predicates, objects, literal = (
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns[:4]
    )
    return subjects, predicates, objects, to_numpy(literal)
