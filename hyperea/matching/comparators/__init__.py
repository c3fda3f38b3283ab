"""Comparators compute the features of candidate pairs. To add one, list its class in `COMPARATORS`."""

from hyperea.matching.comparators import (
    attributes,
    cca,
    edge_odds,
    embedding,
    model,
    name_presence,
    structure,
    text,
    type_conflict,
)
from hyperea.matching.comparators.base import Comparator

# Their order is that of the scorer's inputs.
COMPARATORS: tuple[type[Comparator], ...] = (
    text.TextComparator,
    embedding.EmbeddingComparator,
    attributes.AttributeComparator,
    name_presence.NamePresenceComparator,
    structure.StructureComparator,
    cca.CcaComparator,
    type_conflict.TypeConflictComparator,
    edge_odds.EdgeOddsComparator,
    model.ModelComparator,
)
