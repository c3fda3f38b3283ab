"""What `hyperea.align` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from hyperea.graphs.readers.inputs import Input
from hyperea.results.evidence_file import StoredRun, compute_digest, read_evidence, write_evidence
from hyperea.results.explainer import Explainer
from hyperea.results.explanation import Explanation
from hyperea.results.match_result import MatchResult
from hyperea.results.metrics import evaluate
from hyperea.results.reasons import find_unmatched_reasons
from hyperea.results.report import render_report
from hyperea.results.selection import SelectedLinks, Selection
from hyperea.results.summary import summarize_links
from hyperea.results.writers.iris import Namespaces
from hyperea.results.writers.outputs import Outputs, get_evidence_path, list_input_files
from hyperea.utils.arrays import Strings, is_nonempty, to_strings
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """Links between two graphs, with their probabilities and the evidence for them."""

    result: MatchResult
    selection: Selection
    run: dict[str, Any]
    source_prefixes: dict[str, str] = field(default_factory=dict)
    target_prefixes: dict[str, str] = field(default_factory=dict)
    # The files that an output must not replace, and those that the evidence must be no more readable than.
    inputs: tuple[Path, ...] = ()
    sources: tuple[Path, ...] = ()

    @classmethod
    def load(cls, links: StrPath) -> Alignment:
        """Return the alignment that was saved as the link file `links`, or as that evidence file itself."""
        path = Path(links) if Path(links).suffix == ".evidence" else get_evidence_path(links)
        if not path.is_file():
            raise InputError(
                f"{path} does not exist. `hyperea align` writes it beside the links, unless it is given "
                "--no-evidence; keep them together."
            )
        stored = read_evidence(path)
        if (
            path != Path(links)
            and Path(links).is_file()
            and stored.links_digest not in (None, compute_digest(Path(links)))
        ):
            raise InputError(
                f"{links} was changed after the run, so its evidence no longer describes it. "
                f"To see the original links, pass {path} instead."
            )
        inputs = tuple(list_input_files(stored.inputs))
        return cls(
            stored.result, stored.selection, stored.run, *stored.prefixes, inputs, (path.resolve(), *inputs)
        )

    def __len__(self) -> int:
        return int(self._links.is_link.sum())

    def __repr__(self) -> str:
        return f"<Alignment of {len(self):,} links>"

    def with_threshold(self, threshold: float, top_k: int | None = None) -> Alignment:
        """Return the links of the same run under another `threshold` and, if given, another `top_k`.

        A run keeps three candidates for each source, or its own `top_k` if that is larger.
        """
        selection = replace(self.selection, threshold=threshold, top_k=top_k or self.selection.top_k)
        return replace(self, selection=selection)

    def to_arrow(self) -> pa.Table:
        """Return the links: source, target, probability, origin, and rank among the source's candidates."""
        return self._links.to_arrow()

    def to_frame(self) -> Any:
        """Return the links as a pandas DataFrame."""
        return self.to_arrow().to_pandas()

    def evaluate(self, gold: Input, complete: bool = False) -> dict[str, Any]:
        """Return the precision, recall, F1 and Hits@1 of the links against `gold`; see `hyperea.evaluate`."""
        return evaluate(self._links.to_link_list(), gold, complete)

    def explain(self, entity: str, side: str | None = None, runners_up: int = 2) -> Explanation:
        """Return the evidence for the best candidate of `entity`, and for `runners_up` more.

        `entity` is an identifier or a name. `side` is `source` or `target`, for one that both graphs use.
        """
        side_index, index = self._explainer.find_entity(str(entity), side)
        rows = self._explainer.find_rows(side_index, index)[: max(runners_up, 0) + 1]
        return Explanation(
            str(self.result.views[side_index].entities[index]),
            str(self._reasons[side_index][index]),
            [self._explainer.explain_pair(row) for row in rows],
        )

    def unmatched(self) -> pa.Table:
        """Return the entities without a link: side, entity and reason."""
        tables = []
        for side, view, reasons in zip(("source", "target"), self.result.views, self._reasons, strict=True):
            table = pa.table(
                {"side": to_strings([side] * len(reasons)), "entity": view.entities, "reason": reasons}
            )
            tables.append(table.filter(is_nonempty(reasons) & view.is_selected))
        return pa.concat_tables(tables)

    def predicate_matches(self) -> pa.Table:
        """Return the corresponding relations and attributes: source, target, score and kind."""
        return self.result.predicates

    def summary(self) -> dict[str, Any]:
        """Return the run's inputs, counts, outcome, contradicted seeds and notes, ready for JSON."""
        return summarize_links(self._links) | self.run

    def save(
        self,
        path: StrPath,
        *,
        prefixes: Mapping[str, str] | None = None,
        source_base: str | None = None,
        target_base: str | None = None,
        evidence: bool = True,
    ) -> None:
        """Write the links to `path`, in the format of its extension, and the evidence file beside them.

        Args:
            prefixes: Prefixes for SSSOM, and for identifiers that are prefixed names.
            source_base: For RDF and SSSOM, the namespace of source identifiers that are not IRIs.
            target_base: The same for the target.
            evidence: Whether to write the evidence file, which copies names and values of the inputs.
        """
        with Outputs(self.inputs) as outputs:
            self.write_links(
                outputs, path, Namespaces(dict(prefixes or {}), (source_base, target_base)), evidence
            )

    def report(self, path: StrPath, gold: Input = None) -> None:
        """Write an HTML page for reviewing the uncertain links. `gold` adds precision and recall."""
        with Outputs([*self.inputs, gold]) as outputs:
            self.write_report(outputs, path, gold)

    def write_links(self, outputs: Outputs, path: StrPath, namespaces: Namespaces, evidence: bool) -> None:
        """Like `save`, as part of `outputs`."""
        prefixes = self.source_prefixes, self.target_prefixes
        link_file = outputs.write_links(self.to_arrow(), path, namespaces.with_declared(*prefixes))
        if evidence:
            stored = StoredRun(
                self.result, self.selection, self.run, prefixes, self.inputs, compute_digest(link_file)
            )
            write_evidence(stored, outputs.create_temporary_path(get_evidence_path(path), self.sources))
        else:
            outputs.delete_evidence(path)

    def write_report(self, outputs: Outputs, path: StrPath, gold: Input = None) -> None:
        """Like `report`, as part of `outputs`."""
        outputs.write_text(render_report(self._links, self.summary(), gold), path, self.sources)

    @cached_property
    def _links(self) -> SelectedLinks:
        return SelectedLinks(self.result, self.selection)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._links)

    @cached_property
    def _reasons(self) -> list[Strings]:
        return [find_unmatched_reasons(self._links, side) for side in (0, 1)]
