"""The schema matching stage."""

from concurrent.futures import Executor
from dataclasses import dataclass

from hyperea.matching.preprocessing.indexes import GraphIndexes
from hyperea.matching.schema.attributes import match_attributes
from hyperea.matching.schema.relations import RelationMapping, match_relations
from hyperea.utils.sparse import Matrix


@dataclass(frozen=True)
class SchemaMapping:
    """The correspondence of relations and of attributes; None where the graphs have none to compare."""

    relations: RelationMapping | None = None
    attributes: Matrix | None = None


def update_schema_mapping(
    previous: SchemaMapping, indexes: GraphIndexes, matches: Matrix, executor: Executor, *, refit_all: bool
) -> SchemaMapping:
    """Return the mapping that `matches` imply. That of the attributes stays `previous` unless `refit_all`."""
    relations = indexes.edges and executor.submit(match_relations, *indexes.edges, matches)
    attributes = (
        executor.submit(match_attributes, indexes.facts, matches) if indexes.facts and refit_all else None
    )
    return SchemaMapping(
        relations.result() if relations else None, attributes.result() if attributes else previous.attributes
    )
