"""Looks up the evidence for an entity's candidate pairs."""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from hyperea.results.explanation import PairEvidence
from hyperea.results.match_result import ORIGIN_NAMES, GraphView
from hyperea.results.selection import SelectedLinks
from hyperea.utils.arrays import Ints, find_indices, to_strings
from hyperea.utils.errors import InputError


class Explainer:
    """A side is 0 for the source and 1 for the target. A row is an index into the result's candidates."""

    def __init__(self, links: SelectedLinks) -> None:
        self.links, self.result, self.views = links, links.result, links.result.views

    def find_entity(self, entity: str, side_name: str | None) -> tuple[int, int]:
        """Return the side and the index of `entity`, an identifier or a name, trying the source first."""
        if side_name not in (None, "source", "target"):
            raise InputError(f"side must be source or target, got {side_name!r}.")
        sides = [0, 1] if side_name is None else [("source", "target").index(side_name)]
        for side in sides:
            if (index := find_indices(to_strings([entity]), self.views[side].entities)[0]) >= 0:
                return side, int(index)
        for side in sides if entity else []:
            view = self.views[side]
            indices = pc.indices_nonzero(pc.equal(pc.utf8_lower(view.names), entity.lower())).to_pylist()
            if len(indices) > 1:
                examples = ", ".join(view.entities.take(indices[:5]).to_pylist())
                raise InputError(
                    f"{len(indices):,} entities are called {entity!r}. Give an identifier, such as {examples}"
                )
            if indices:
                return side, indices[0]
        raise InputError(
            f"No entity has the identifier or the name {entity!r}. Identifiers look like "
            f"'{self.views[sides[0]].entities[0]}'."
        )

    def find_rows(self, side: int, entity: int) -> Ints:
        """Return the candidates of `entity`, the best first."""
        rows, entities = self._rows_by_entity[side]
        return rows[entities.searchsorted(entity) : entities.searchsorted(entity, "right")]

    def explain_pair(self, row: int) -> PairEvidence:
        result, candidates = self.result, self.result.candidates
        source, target = int(candidates.sources[row]), int(candidates.targets[row])
        values = candidates.feature_values[:, row].astype(float).tolist()
        contributions = candidates.feature_contributions[:, row].astype(float).tolist()
        features = zip(result.feature_labels, values, contributions, strict=True)
        return PairEvidence(
            source=str(result.source.entities[source]),
            target=str(result.target.entities[target]),
            source_name=str(result.source.names[source]),
            target_name=str(result.target.names[target]),
            probability=float(candidates.probabilities[row]),
            origin=ORIGIN_NAMES[candidates.origins[row]],
            linked=bool(self.links.is_link[row]),
            score=result.base_score + sum(contributions),
            added=sorted(features, key=lambda feature: -abs(feature[2])),
            shared_values=self._list_shared_values(source, target),
            matched_neighbours=self._list_matched_neighbors(source, target),
        )

    def _list_shared_values(self, source: int, target: int) -> list[tuple[str, str, str]]:
        source_facts, target_facts = map(_select_triples, self._facts, (source, target), strict=True)
        target_attributes = {text: attribute for _, attribute, text in target_facts[::-1].tolist()}
        return [
            (
                str(self.views[0].attributes[attribute]),
                str(self.views[1].attributes[target_attributes[text]]),
                str(self.result.texts[text]),
            )
            for _, attribute, text in source_facts.tolist()
            if text in target_attributes
        ]

    def _list_matched_neighbors(self, source: int, target: int) -> list[tuple[str, str, str, str]]:
        source_edges, target_edges = map(_select_triples, self._edges, (source, target), strict=True)
        source_edges = source_edges[np.isin(self._counterparts[source_edges[:, 2]], target_edges[:, 2])]
        target_edges = target_edges[np.isin(target_edges[:, 2], self._counterparts[source_edges[:, 2]])]
        source_relations, target_relations = (
            {neighbor: relation for _, relation, neighbor in edges.tolist()}
            for edges in (source_edges, target_edges)
        )
        rows = []
        for neighbor, relation in source_relations.items():
            counterpart = int(self._counterparts[neighbor])
            target_edge = _describe_edge(self.views[1], target_relations[counterpart], counterpart)
            rows.append((*_describe_edge(self.views[0], relation, neighbor), *target_edge))
        return rows

    @cached_property
    def _rows_by_entity(self) -> list[tuple[Ints, Ints]]:
        candidates = self.result.candidates
        by_target = np.lexsort((-candidates.probabilities, candidates.targets))
        return [(np.arange(len(by_target)), candidates.sources), (by_target, candidates.targets[by_target])]

    @cached_property
    def _counterparts(self) -> Ints:
        candidates, counterparts = self.result.candidates, np.full(len(self.views[0].entities), -1)
        is_likely = candidates.probabilities > 0.5
        counterparts[candidates.sources[is_likely]] = candidates.targets[is_likely]
        return counterparts

    @cached_property
    def _facts(self) -> list[Ints]:
        return [_sort_by_subject(view.facts) for view in self.views]

    @cached_property
    def _edges(self) -> list[Ints]:
        """Both directions. The inverse of relation r is ~r."""
        return [
            _sort_by_subject(np.concatenate([view.edges, view.edges[:, ::-1] ^ np.array([0, -1, 0])]))
            for view in self.views
        ]


def _sort_by_subject(triples: Ints) -> Ints:
    return np.asfortranarray(triples[np.argsort(triples[:, 0], kind="stable")], np.int64)


def _select_triples(triples: Ints, subject: int) -> Ints:
    return triples[triples[:, 0].searchsorted(subject) : triples[:, 0].searchsorted(subject, "right")]


def _describe_edge(view: GraphView, relation: int, neighbor: int) -> tuple[str, str]:
    arrow = f"{view.relations[relation]} ->" if relation >= 0 else f"{view.relations[~relation]} <-"
    return arrow, str(view.names[neighbor]) or str(view.entities[neighbor])
