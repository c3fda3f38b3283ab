"""One knowledge graph."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from hyperea.graphs.log import ReadLog, format_count
from hyperea.graphs.names import Names, find_names
from hyperea.graphs.options import NameRule
from hyperea.graphs.side_tables import (
    LITERAL_TYPE_COLUMNS,
    QUALIFIER_COLUMNS,
    collect_edge_qualifiers,
    collect_literal_types,
    make_empty_side_table,
)
from hyperea.graphs.statements import Statements, get_columns
from hyperea.utils.arrays import Ints, Strings, factorize, factorize_rows, is_nonempty


@dataclass(frozen=True, eq=False, repr=False)
class KnowledgeGraph:
    """Triples as indices into four sorted vocabularies, independent of the order of input lines.

    Attributes:
        entities: The identifiers of all subjects and non-literal objects.
        relation_triples: Distinct rows of (head, relation, tail).
        attribute_triples: Distinct rows of (entity, attribute, value).
        name_rule: `auto`, `identifier`, `label`, `none`, or the attributes that contain names.
        prefixes: The prefixes that its RDF files declared.
        is_rdf: Whether any input was RDF.
        literal_types: Sorted rows of (`triple`, `datatype`, `language`), where `triple` indexes
            `attribute_triples`. A triple has a row for each of its datatypes and language tags, and none for
            a plain string. Its lexical form is in `values`.
        edge_qualifiers: Sorted rows of (`triple`, `name`, `value`), where `triple` indexes
            `relation_triples`: the non-empty extra cells of its input rows. `name` is the column's header,
            or `column 4` and so on. A triple that was listed several times has the union of their cells.
    """

    entities: Strings
    relations: Strings
    attributes: Strings
    values: Strings
    relation_triples: Ints
    attribute_triples: Ints
    name_rule: NameRule = "auto"
    prefixes: dict[str, str] = field(default_factory=dict)
    is_rdf: bool = False
    log: ReadLog = field(default_factory=ReadLog)
    literal_types: pa.Table = field(default_factory=lambda: make_empty_side_table(LITERAL_TYPE_COLUMNS))
    edge_qualifiers: pa.Table = field(default_factory=lambda: make_empty_side_table(QUALIFIER_COLUMNS))

    @classmethod
    def from_statements(cls, table: Statements, **details: Any) -> KnowledgeGraph:
        """Return the graph of the statements in `table`. `details` sets other fields, such as `name_rule`."""
        subjects, predicates, objects, literal = get_columns(table)
        entities, entity_codes = factorize(pa.concat_arrays([subjects, objects.filter(~literal)]))
        heads, tails = entity_codes[: len(subjects)], entity_codes[len(subjects) :]
        relations, relation_codes = factorize(predicates.filter(~literal))
        literal_rows = literal & is_nonempty(objects)
        attributes, attribute_codes = factorize(predicates.filter(literal_rows))
        values, value_codes = factorize(objects.filter(literal_rows))
        relation_triples, relation_indices = factorize_rows(
            np.column_stack([heads[~literal], relation_codes, tails])
        )
        attribute_triples, attribute_indices = factorize_rows(
            np.column_stack([heads[literal_rows], attribute_codes, value_codes])
        )
        return cls(
            entities,
            relations,
            attributes,
            values,
            relation_triples,
            attribute_triples,
            literal_types=collect_literal_types(table, literal_rows, attribute_indices),
            edge_qualifiers=collect_edge_qualifiers(table, ~literal, relation_indices),
            **details,
        )

    def __len__(self) -> int:
        return len(self.entities)

    def __repr__(self) -> str:
        return (
            f"{format_count(len(self), 'entity', 'entities')} "
            f"({is_nonempty(self.names.primary).sum():,} named), "
            f"{format_count(len(self.relation_triples), 'relation triple')}, "
            f"{format_count(len(self.attribute_triples), 'attribute triple')}"
        )

    @cached_property
    def names(self) -> Names:
        return find_names(
            self.entities,
            self.attributes,
            self.values,
            self.attribute_triples,
            self.name_rule,
            self.literal_types,
        )

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the triples, independent of the format and order of the input files.

        `literal_types` and `edge_qualifiers` do not affect it.
        """
        digest = hashlib.sha256()
        for vocabulary in (self.entities, self.relations, self.attributes, self.values):
            digest.update("\0".join(vocabulary.to_pylist()).encode() + b"\1")
        for triples in (self.relation_triples, self.attribute_triples):
            digest.update(triples.astype("<i4").tobytes() + b"\1")
        return digest.hexdigest()[:16]
