"""Benchmarks: the OpenEA layout, the id-coded layout, and the built-in demo."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs import catalog
from hyperea.graphs.codebooks import Codebook, decode_times, hash_codes, hash_integer_codes
from hyperea.graphs.generator import generate
from hyperea.graphs.graph import KnowledgeGraph
from hyperea.graphs.loading import drop_predicates
from hyperea.graphs.log import ReadLog, format_count
from hyperea.graphs.names import get_local_names
from hyperea.graphs.options import ReadOptions
from hyperea.graphs.pair import VALID_FRACTION, GraphPair, Split, resolve_links, split_links
from hyperea.graphs.readers.delimited import read_unquoted_tsv
from hyperea.graphs.readers.files import InputFile, Location, list_entries, open_directory
from hyperea.graphs.readers.links import LinkList, parse_link_table
from hyperea.graphs.readers.statements import parse_literals
from hyperea.graphs.readers.table import Table
from hyperea.graphs.readers.triple_tables import extract_triple_columns
from hyperea.graphs.statements import Statements, build_statements, concatenate_statements, get_columns
from hyperea.utils.arrays import (
    Ints,
    Strings,
    factorize_rows,
    is_in,
    is_nonempty,
    join_strings,
    sort_unique,
    to_numpy,
    to_strings,
)
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath

DEMO = "demo"
FOLDS = "721_5fold"
PARTS = ("train", "valid", "test")
# The names of the id-coded link files, as (reference links, training links).
LINK_FILES = (("ref_ent_ids", "sup_ent_ids"), ("ref_pairs", "sup_pairs"))
TIME_FILES = ("time_id_{}", "time_ids_{}", "time_id", "time_ids")

type Graphs = tuple[KnowledgeGraph, KnowledgeGraph]


class Dataset(ABC):
    """Two graphs with their reference links. `side` is 1 for the source and 2 for the target."""

    label: str

    def read_graph(self, side: int, options: ReadOptions | None = None) -> KnowledgeGraph:
        options = options or ReadOptions()
        log = ReadLog()
        table = drop_predicates(self._read_statements(side, log), options.ignore)
        return KnowledgeGraph.from_statements(table, name_rule=options.names, log=log)

    def read_links(
        self, graphs: Graphs, part: str, fold: int, seed: int, train_share: float | None = None
    ) -> Ints:
        """Return one `part` of the links. Without folds, or with `train_share`, they are split by `seed`."""
        if fold != 1 and not self.has_folds:
            raise InputError(
                f"{self.label} has no folds, got fold {fold}. Its links are split by the seed, so vary "
                "that instead."
            )
        if self.has_folds and train_share is None:
            return resolve_links(self._read_fold_links(fold, part), *graphs, graphs[0].log)
        if self._resolved_links is None:
            self._resolved_links = sort_unique(
                np.concatenate(
                    [resolve_links(links, *graphs, graphs[0].log) for links in self._read_all_links()]
                )
            )
        return np.asarray(getattr(split_links(self._resolved_links, seed, train_share), part))

    def read_pair(
        self, graphs: Graphs, fold: int = 1, seed: int = 0, train_share: float | None = None
    ) -> GraphPair:
        split = Split(*(self.read_links(graphs, part, fold, seed, train_share) for part in PARTS))
        by_fold = self.has_folds and train_share is None
        return GraphPair(f"{self.label}, fold {fold}" if by_fold else self.label, *graphs, split)

    has_folds = False
    _resolved_links: Ints | None = None

    @abstractmethod
    def _read_statements(self, side: int, log: ReadLog) -> Statements: ...

    @abstractmethod
    def _read_all_links(self) -> list[LinkList]: ...

    def _read_fold_links(self, fold: int, part: str) -> LinkList:
        raise NotImplementedError


def open_dataset(name: StrPath) -> Dataset:
    """Return the dataset `name`: `demo`, a catalog name, or a benchmark's directory or zip file."""
    if name == DEMO:
        return Demo()
    directory = _find_content_root(
        catalog.fetch_dataset(str(name)) if _is_downloadable(name) else open_directory(name)
    )
    if layout := _detect_layout(directory):
        return layout(str(name), directory)
    hint = "".join(
        [
            f" Pass one of its subdirectories, such as {entry.name}."
            for entry in list_entries(directory)
            if entry.is_dir()
        ][:1]
    )
    raise InputError(f"{name} is not a benchmark: it has neither rel_triples_1 nor triples_1.{hint}")


def is_dataset(name: StrPath) -> bool:
    if Path(name).is_dir() or Path(name).suffix.lower() == ".zip":
        return _detect_layout(_find_content_root(open_directory(name))) is not None
    return name == DEMO or _is_downloadable(name)


def _is_downloadable(name: StrPath) -> bool:
    return catalog.is_in_catalog(str(name)) and not Path(name).exists()


def _find_content_root(directory: Location) -> Location:
    """Return the content root of `directory`, skipping the single top-level directory of a zip file."""
    subdirectories = [entry for entry in list_entries(directory) if entry.is_dir()]
    return (
        _find_content_root(subdirectories[0])
        if len(subdirectories) == 1 and not _detect_layout(directory)
        else directory
    )


def _detect_layout(directory: Location) -> type[OpenEA | IdCoded] | None:
    return (
        OpenEA
        if (directory / "rel_triples_1").exists()
        else IdCoded
        if (directory / "triples_1").exists()
        else None
    )


class Demo(Dataset):
    label = "demo (synthetic)"

    def __init__(self) -> None:
        self.generated = generate(entities=1000)

    def _read_statements(self, side: int, log: ReadLog) -> Statements:
        return self.generated.sides[side - 1]

    def _read_all_links(self) -> list[LinkList]:
        return [self.generated.links]


class _DirectoryDataset(Dataset):
    def __init__(self, label: str, directory: Location) -> None:
        self.label, self.directory = label, directory

    def _read_table(self, name: str) -> Table:
        table = read_unquoted_tsv(InputFile(self.directory / name))
        if not len(table):
            raise InputError(f"{table.origin} is empty.")
        return table

    def _has_file(self, name: str) -> bool:
        return (self.directory / name).exists()

    def _read_triples(
        self, table: Table, log: ReadLog, header: Sequence[str] = ()
    ) -> tuple[Strings, Strings, Strings, pa.LargeListArray | None]:
        log.files.append(f"{table.origin}: triples, {format_count(len(table), 'row')}")
        return extract_triple_columns(table, log, header=header)

    def _read_attribute_triples(self, name: str, log: ReadLog) -> tuple[Strings, Strings, Strings] | None:
        file = InputFile(self.directory / name)
        if not self._has_file(name) or not len(table := read_unquoted_tsv(file)):
            return None
        log.files.append(f"{file}: attribute triples, {format_count(len(table), 'row')}")
        return extract_triple_columns(_join_extra_cells(table), log, attributes=True)[:3]

    def _report_unread_files(self, read_names: Sequence[str], log: ReadLog) -> None:
        if names := [entry.name for entry in list_entries(self.directory) if entry.name not in read_names]:
            log.add_note(f"{self.label}: did not read {', '.join(names)}.")

    def _read_link_file(self, name: str) -> LinkList:
        return parse_link_table(self._read_table(name), ReadLog())


class OpenEA(_DirectoryDataset):
    def __init__(self, label: str, directory: Location) -> None:
        super().__init__(label, directory)
        self.has_folds = (directory / FOLDS).exists()

    def _read_statements(self, side: int, log: ReadLog) -> Statements:
        if side == 1:
            names = [f"{stem}_triples_{number}" for stem in ("rel", "attr") for number in (1, 2)]
            self._report_unread_files([*names, "ent_links", FOLDS], log)
        heads, relations, tails, qualifiers = self._read_triples(self._read_table(f"rel_triples_{side}"), log)
        parts = [build_statements(heads, relations, tails, False, qualifiers)]
        if columns := self._read_attribute_triples(f"attr_triples_{side}", log):
            parts.append(parse_literals(build_statements(*columns, True)))
        return concatenate_statements(parts)

    def _read_all_links(self) -> list[LinkList]:
        return [self._read_link_file("ent_links")]

    def _read_fold_links(self, fold: int, part: str) -> LinkList:
        folds = [entry.name for entry in list_entries(self.directory / FOLDS)]
        if str(fold) not in folds:
            raise InputError(f"{self.label} has no fold {fold}. It has: {', '.join(folds)}.")
        return self._read_link_file(f"{FOLDS}/{fold}/{part}_links")


class IdCoded(_DirectoryDataset):
    """The layout with integer ids. The ids leak the links, so they are replaced by names or by hashes."""

    def __init__(self, label: str, directory: Location) -> None:
        super().__init__(label, directory)
        self._reference_file, training_file = next(
            (names for names in LINK_FILES if self._has_file(names[0])), LINK_FILES[0]
        )
        self._training_file = next(
            filter(self._has_file, [training_file, *(names[1] for names in LINK_FILES)]), None
        )
        # Checkpoints store the fingerprints of the graphs and the split of this variant, so they are fixed:
        # its links are pooled, its relation ids are kept, and its entities are those with a triple.
        self._is_dbp15k_layout = all(map(self._has_file, ("ent_ids_1", "ent_ids_2", "ref_ent_ids")))
        if self._is_dbp15k_layout and self._training_file != training_file:
            self._training_file = None
        self._entity_codebooks = {side: self._read_entity_codebook(side) for side in (1, 2)}
        self._published_links: dict[str, Ints] = {}

    def read_links(
        self, graphs: Graphs, part: str, fold: int, seed: int, train_share: float | None = None
    ) -> Ints:
        """Return one `part` of the links. Without `train_share`, published training links are kept."""
        if self._is_dbp15k_layout or not self._training_file or train_share is not None or fold != 1:
            return super().read_links(graphs, part, fold, seed, train_share)
        train = self._resolve_link_file(self._training_file, graphs)
        if part == "train":
            return train
        reference = self._resolve_link_file(self._reference_file, graphs)
        _, codes = factorize_rows(np.concatenate([train, reference]))
        held_out = reference[~np.isin(codes[len(train) :], codes[: len(train)])]
        if len(held_out) < 2:
            raise InputError(
                f"{self.label}: {self._reference_file} needs at least 2 links that are not in "
                f"{self._training_file}, got {len(held_out)}. Set train_share to split all links."
            )
        ranks = np.random.default_rng(seed).permutation(len(held_out))
        is_valid = ranks < max(round(VALID_FRACTION * len(held_out)), 1)
        return held_out[is_valid if part == "valid" else ~is_valid]

    def _resolve_link_file(self, name: str, graphs: Graphs) -> Ints:
        if name not in self._published_links:
            self._published_links[name] = resolve_links(self._read_coded_links(name), *graphs, graphs[0].log)
        return self._published_links[name]

    def _read_all_links(self) -> list[LinkList]:
        return [self._read_coded_links(name) for name in (self._reference_file, self._training_file) if name]

    def _read_coded_links(self, name: str) -> LinkList:
        if not self._has_file(name):
            raise InputError(f"{self.label} has no reference links: it needs ref_ent_ids or ref_pairs.")
        links = self._read_link_file(name)
        return replace(
            links,
            sources=self._decode_entities(links.sources, 1, name),
            targets=self._decode_entities(links.targets, 2, name),
        )

    def _read_table(self, name: str) -> Table:
        table = super()._read_table(name)
        if table.lengths.max() > 1:
            return table
        # Some sets separate their ids by spaces. A name may contain spaces too.
        is_codebook = name.startswith(("ent_ids", "rel_ids", "attr_ids"))
        rows = pc.ascii_split_whitespace(table.get_column(0), max_splits=1 if is_codebook else None)
        return Table.from_lists(table.origin, rows, table.lines)

    def _read_statements(self, side: int, log: ReadLog) -> Statements:
        if side == 1:
            stems = ("triples", "ent_ids", "rel_ids", "ent_attr", "attr_ids")
            names = [f"{stem}_{number}" for stem in stems for number in (1, 2)]
            others = (self._reference_file, self._training_file, *map(self._find_time_file, (1, 2)))
            self._report_unread_files([*names, *filter(None, others)], log)
        parts = [self._read_edges(side, log)]
        name = f"ent_attr_{side}"
        if columns := self._read_attribute_triples(name, log):
            entities = self._decode_entities(columns[0], side, name)
            attributes = self._decode_predicates(columns[1], f"attr_ids_{side}", side, name)
            parts.append(parse_literals(build_statements(entities, attributes, columns[2], True)))
        if codebooks := self._entity_codebooks[side]:
            parts += self._describe_listed_entities(*codebooks, concatenate_statements(parts), log)
        return concatenate_statements(parts)

    def _read_edges(self, side: int, log: ReadLog) -> Statements:
        name, time_file = f"triples_{side}", self._find_time_file(side)
        table = self._read_table(name)
        time_columns = ["time"] if table.lengths.max() == 4 else ["start", "end"]
        header = ["head", "relation", "tail", *time_columns] if time_file else []
        heads, relations, tails, qualifiers = self._read_triples(table, log, header)
        if time_file and qualifiers is not None:
            qualifiers = decode_times(qualifiers, Codebook.from_table(self._read_table(time_file)), log)
        if not self._is_dbp15k_layout or self._has_file(f"rel_ids_{side}"):
            relations = self._decode_predicates(relations, f"rel_ids_{side}", side, name)
        heads, tails = (self._decode_entities(codes, side, name) for codes in (heads, tails))
        return build_statements(heads, relations, tails, False, qualifiers)

    def _describe_listed_entities(
        self, codebook: Codebook, labels: Strings, table: Statements, log: ReadLog
    ) -> list[Statements]:
        """Return statements for the `labels` of `codebook`, and for its entities that `table` lacks."""
        subjects, _, objects, literal = get_columns(table)
        has_triple = is_in(codebook.texts, pa.concat_arrays([subjects, objects.filter(~literal)]))
        if isolated_count := int((~has_triple).sum()):
            log.add_note(
                f"{codebook.origin}: {'skipped' if self._is_dbp15k_layout else 'kept'} "
                f"{format_count(isolated_count, 'entity', 'entities')} without a triple."
            )
        # A statement with an empty value declares its subject and adds no triple.
        has_label = is_nonempty(labels)
        rows = np.flatnonzero(has_label | ~has_triple)
        if self._is_dbp15k_layout or not len(rows):
            return []
        attributes = to_strings(["", "name"]).take(has_label[rows].astype(int))
        return [build_statements(codebook.texts.take(rows), attributes, labels.take(rows), True)]

    def _read_entity_codebook(self, side: int) -> tuple[Codebook, Strings] | None:
        """Return the identifiers of the entity ids, and a label for those whose name is not unique."""
        if not self._has_file(f"ent_ids_{side}"):
            return None
        codebook = Codebook.from_table(self._read_table(f"ent_ids_{side}"))
        names = codebook.texts
        is_unnamed = ~is_nonempty(names) | names.equals(codebook.codes)
        name_codes = to_numpy(names.dictionary_encode().indices)
        is_shared = (np.bincount(name_codes)[name_codes] > 1) & ~is_unnamed & (not self._is_dbp15k_layout)
        is_hashed = is_unnamed | is_shared
        hashes = hash_codes(codebook.codes.filter(is_hashed), "e", side)
        labels = pc.if_else(is_shared, get_local_names(names) if is_shared.any() else names, "")
        return replace(codebook, texts=pc.replace_with_mask(names, is_hashed, hashes)), labels

    def _decode_entities(self, codes: Strings, side: int, file_name: str) -> Strings:
        codebooks = self._entity_codebooks[side]
        return codebooks[0].decode(codes, file_name) if codebooks else hash_integer_codes(codes, "e", side)

    def _decode_predicates(self, codes: Strings, codebook_name: str, side: int, file_name: str) -> Strings:
        if self._has_file(codebook_name):
            codebook = Codebook.from_table(self._read_table(codebook_name))
            is_named = is_nonempty(codebook.texts).any() and not codebook.texts.equals(codebook.codes)
            if is_named or self._is_dbp15k_layout:
                return codebook.decode(codes, file_name)
        return hash_integer_codes(codes, codebook_name[0], side)

    def _find_time_file(self, side: int) -> str | None:
        return next(filter(self._has_file, (name.format(side) for name in TIME_FILES)), None)


def _join_extra_cells(table: Table) -> Table:
    """Return `table` with all cells after the second joined, since OpenEA's values may contain tabs."""
    has_extra_cells = table.lengths > 3
    if not has_extra_cells.any():
        return table
    values = table.get_column(2)
    for column in range(3, int(table.lengths.max())):
        values = join_strings(values, " ", table.get_column(column))
    cells = pa.concat_arrays([table.get_column(0), table.get_column(1), pc.utf8_rtrim(values, " ")])
    by_row = cells.take(np.arange(len(cells)).reshape(3, -1).T.ravel())
    return replace(
        table, cells=by_row, starts=np.arange(len(table)) * 3, lengths=np.minimum(table.lengths, 3)
    )
