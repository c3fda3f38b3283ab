"""An index of distinct (object, predicate) terms: neighbor and relation, or text and attribute."""

import numpy as np

from hyperea.utils.arrays import Ints
from hyperea.utils.sparse import Matrix, build_matrix, list_row_entries

# An object with more terms than this is searched only for the predicates that are known to correspond.
MAX_OBJECT_TERMS = 200


class PredicateObjectIndex:
    """The terms of some triples, sorted by object and then by predicate.

    Attributes:
        triple_terms: The term of each triple.
        object_terms: The incidence matrix [objects, terms].
    """

    def __init__(self, objects: Ints, predicates: Ints, object_count: int, predicate_count: int) -> None:
        self.predicate_count = predicate_count
        self.keys, self.triple_terms = np.unique(self._encode_keys(objects, predicates), return_inverse=True)
        self.objects, self.predicates = np.divmod(self.keys, predicate_count)
        self.object_terms = build_matrix(self.objects, np.arange(len(self)), (object_count, len(self)))

    def __len__(self) -> int:
        return len(self.keys)

    def join_terms(
        self, other: PredicateObjectIndex, objects: Ints, counterparts: Ints, correspondence: Matrix
    ) -> tuple[Ints, Ints, Ints]:
        """Return (i, term of `objects[i]`, term of `counterparts[i]` in `other`) for each such combination.

        Combinations whose predicates have no entry in `correspondence` may be omitted.
        """
        indices, terms = list_row_entries(self.object_terms, objects)
        counterparts, predicates = counterparts[indices], self.predicates[terms]
        max_counts = np.maximum(np.diff(correspondence.indptr), MAX_OBJECT_TERMS)[predicates]
        is_hub = np.diff(other.object_terms.indptr)[counterparts] > max_counts
        scanned, searched = np.flatnonzero(~is_hub), np.flatnonzero(is_hub)
        scanned_rows, scanned_terms = list_row_entries(other.object_terms, counterparts[scanned])
        searched_rows, entries = list_row_entries(correspondence, predicates[searched])
        queries = other._encode_keys(counterparts[searched[searched_rows]], correspondence.indices[entries])
        searched_terms = np.minimum(other.keys.searchsorted(queries), len(other) - 1)
        exists = other.keys[searched_terms] == queries
        rows = np.concatenate([scanned[scanned_rows], searched[searched_rows[exists]]])
        return indices[rows], terms[rows], np.concatenate([scanned_terms, searched_terms[exists]])

    def _encode_keys(self, objects: Ints, predicates: Ints) -> Ints:
        return objects.astype(np.int64) * self.predicate_count + predicates
