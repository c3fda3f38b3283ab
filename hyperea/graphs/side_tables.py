"""Sparse annotations of triples, as Arrow tables keyed by triple index.

A side table has sorted, distinct rows: an int32 column `triple`, then dictionary-encoded string columns.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.statements import Statements
from hyperea.utils.arrays import TEXT, Ints, Mask, Strings, factorize, sort_unique, to_numpy

LITERAL_TYPE_COLUMNS = ("datatype", "language")
QUALIFIER_COLUMNS = ("name", "value")
ENCODED_TEXT = pa.dictionary(pa.int32(), TEXT)


def make_empty_side_table(column_names: tuple[str, ...]) -> pa.Table:
    return pa.schema([("triple", pa.int32()), *((name, ENCODED_TEXT) for name in column_names)]).empty_table()


def build_qualifier_lists(row_count: int, rows: Ints, names: Strings, values: Strings) -> pa.LargeListArray:
    """Return the `qualifiers` column of `row_count` statements. `rows` is sorted, with one for each name."""
    return pa.LargeListArray.from_arrays(
        np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=row_count))]),
        pa.StructArray.from_arrays(
            [names.dictionary_encode(), values.dictionary_encode()], QUALIFIER_COLUMNS
        ),
    )


def collect_literal_types(table: Statements, is_attribute: Mask, triple_indices: Ints) -> pa.Table:
    """Return the datatypes and languages of the rows `is_attribute`, whose triples are `triple_indices`."""
    if "datatype" not in table.column_names:
        return make_empty_side_table(LITERAL_TYPE_COLUMNS)
    columns = {name: table[name].combine_chunks().filter(is_attribute) for name in LITERAL_TYPE_COLUMNS}
    has_type = to_numpy(pc.or_(*(column.is_valid() for column in columns.values())))
    return _build_side_table(
        triple_indices[has_type], {name: column.filter(has_type) for name, column in columns.items()}
    )


def collect_edge_qualifiers(table: Statements, is_relation: Mask, triple_indices: Ints) -> pa.Table:
    """Return the qualifiers of the rows `is_relation`, whose triples are `triple_indices`."""
    if "qualifiers" not in table.column_names:
        return make_empty_side_table(QUALIFIER_COLUMNS)
    lists = table["qualifiers"].combine_chunks().filter(is_relation)
    qualifiers = lists.flatten()
    return _build_side_table(
        triple_indices[to_numpy(lists.value_parent_indices())],
        {name: qualifiers.field(name) for name in QUALIFIER_COLUMNS},
    )


def _build_side_table(triple_indices: Ints, columns: dict[str, pa.DictionaryArray]) -> pa.Table:
    # Sorted dictionaries make the row order independent of the order of input lines. Null has the code -1.
    dictionaries, codes = {}, []
    for name, column in columns.items():
        dictionaries[name], sorted_codes = factorize(column.dictionary)
        codes.append(np.append(sorted_codes, np.int32(-1))[to_numpy(column.indices.fill_null(-1))])
    triples, *codes = sort_unique(np.column_stack([triple_indices, *codes])).T
    encoded = {
        name: pa.DictionaryArray.from_arrays(pa.array(indices, mask=indices < 0), dictionary)
        for (name, dictionary), indices in zip(dictionaries.items(), codes, strict=True)
    }
    return pa.table({"triple": pa.array(triples, pa.int32()), **encoded})
