"""Link tables, with their columns of decisions, probabilities and predicates."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.log import ReadLog, format_count
from hyperea.graphs.readers.link_columns import (
    ROW_NUMBER,
    describe_column,
    find_columns,
    find_endpoint_columns,
    is_row_counter,
    mark_known_cells,
    split_header,
)
from hyperea.graphs.readers.link_list import (
    EQUIVALENCE,
    MIN_LINK_PROBABILITY,
    KnownIdentifiers,
    LinkList,
    select_equivalences,
)
from hyperea.graphs.readers.log import report_invalid_lines
from hyperea.graphs.readers.table import Table, normalize_header
from hyperea.utils.arrays import Floats, Ints, Strings, is_nonempty, matches_pattern, to_numpy
from hyperea.utils.errors import InputError

# Patterns of normalized column names.
PROBABILITY = r"(match)?(probability|prob|confidence)|measure"
SCORE = r"(match)?(score|similarity)"
DECISION = r"label|decision|verdict|(is)?(match|same|correct|accept(ed)?)"
STATUS = r".*(status|review|result|judge?ment)"
NEGATED = (
    r".*(not|wrong|reject|differ|distinct|incorrect|invalid|false|bad|exclu|delet|remov|ignor|mismatch).*"
)
PREDICATE = r"predicate(id)?|relation"
# Columns of hyperea's output and of SSSOM that never decide which rows are links.
METADATA = r"rank|origin|(subject|object|predicate|mapping)(label|type|source.*|cardinality|tool.*|set.*)"
SSSOM_METADATA = r"(semantic)?similarityscore|registryconfidence|comment|other|matchstring"

# Patterns of cells. Unlike yes and no, ACCEPT and REJECT mean the same under any column name.
ACCEPT = r"accept(ed)?|approved?|confirmed|match(ed)?|same|correct"
REJECT = r"reject(ed)?|denied|declined|(not?|non|mis|un).?match(ed)?|different|distinct|incorrect|wrong"
# A remark that rejects its row, in a column of free text.
OBJECTION = r"(?i)\b((wrong|false|bad|incorrect|no|not an?) (match|link|pair)|not the same)\b"
POSITIVE = rf"(?i)^({ACCEPT}|1|1[.,]0+|t|true|y|yes|x|ok|right|good|valid|ja|oui|s[ií]|wahr|vrai|✓|✔)$"
NEGATIVE = rf"(?i)^({REJECT}|-1|0|0[.,]0+|f|false|no?|bad|invalid|nein|non|falsch|faux|✗|✘)$"
UNDECIDED = r"(?i)^(|\?|na|n/a|unsure|maybe|unknown|skip|undecided|pending)$"
NUMBER = r"^-?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)? ?%?$"
PREDICATE_VALUE = r"(?i)^[=<>%≡]$|^<?(owl:|skos:|rdfs:|http://www\.w3\.org/)|^(sameAs|[a-z]+Match)$"


def parse_link_table(table: Table, log: ReadLog, known: KnownIdentifiers | None = None) -> LinkList:
    """Return the links in `table`. `known` determines the header and the columns where names do not."""
    if not len(table):
        raise InputError(f"{table.origin} is empty: it contains no links.")
    masks = mark_known_cells(table, known)
    body, header = split_header(table, masks, known is not None and known.is_complete)
    width = max(len(header), int(body.lengths.max(initial=0)))
    names = normalize_header(header) + [""] * (width - len(header))
    columns = {
        column: cells
        for column in range(width)
        if is_nonempty(cells := body.get_column(column)).any() or names[column]
    }
    may_have_counter = header and len(columns) > 2 and 0 in columns and re.fullmatch(ROW_NUMBER, names[0])
    if may_have_counter and is_row_counter(columns[0]):
        del columns[0]
    predicate = _find_predicate_column(columns, names) if len(columns) > 2 else None
    candidates = [
        column
        for column in columns
        if len(columns) == 2
        or (column != predicate and not re.fullmatch(f"{PROBABILITY}|{DECISION}|rank", names[column]))
    ]
    source, target = find_endpoint_columns(body, header, candidates, masks)
    links = LinkList.from_columns(table.origin, body.get_column(source), body.get_column(target))
    is_kept = is_nonempty(links.sources) & is_nonempty(links.targets)
    invalid_lines = body.list_line_errors(~is_kept, "it lacks a source or a target")
    report_invalid_lines(log, table.origin, invalid_lines, int(is_kept.sum()))

    is_sssom = "predicateid" in names
    for column in find_columns(names, "origin|comment" if is_sssom else "origin")[:1]:
        links = replace(links, is_given=matches_pattern(columns[column], "^given$"))
    ignored = f"{METADATA}|predicatemodifier" + f"|{SSSOM_METADATA}" * is_sssom
    others = [
        column
        for column in columns
        if column not in (source, target, predicate) and not re.fullmatch(ignored, names[column])
    ]
    scores = [
        column for name in (PROBABILITY, SCORE) for column in find_columns(names, name) if column in others
    ]
    for column in scores[:1]:
        links = replace(links, probabilities=parse_probabilities(columns[column], table.origin, body.lines))
    decisions = {
        describe_column(header, column): labels
        for column in others
        if column not in scores
        and (labels := _parse_decisions(body, column, names[column], describe_column(header, column)))
        is not None
    }
    if decisions:
        links = replace(links, labels=_merge_decisions(body, decisions))
        if undecided_count := int((links.labels == 0).sum()):
            log.add_note(f"{table.origin}: skipped {format_count(undecided_count, 'undecided row')}.")
        is_kept &= links.labels != 0
    elif not scores:
        for column in others:
            _check_unnamed_probabilities(columns[column], table.origin, describe_column(header, column))
    for column in find_columns(names, "predicatemodifier"):
        links = replace(
            links, labels=np.where(matches_pattern(columns[column], "(?i)^not$"), -1, links.labels)
        )
    for endpoints in (links.sources, links.targets):
        is_kept &= ~matches_pattern(endpoints, "sssom[:/]NoTermFound$")
    if predicate is None:
        return links.select(is_kept)
    relations = columns[predicate].filter(is_kept)
    return select_equivalences(links.select(is_kept), matches_pattern(relations, EQUIVALENCE), relations, log)


def parse_probabilities(cells: Strings, origin: str, lines: Ints | None = None) -> Floats:
    """Return `cells` as numbers. An empty cell is 1."""
    text = pc.replace_substring(pc.if_else(is_nonempty(cells), cells, "1"), ",", ".")
    if (is_invalid := ~matches_pattern(text, NUMBER)).any():
        index = int(is_invalid.argmax())
        location = origin if lines is None else f"{origin}, line {lines[index]}"
        raise InputError(f"{location}: the probability '{cells[index]}' is not a number.")
    values = to_numpy(pc.utf8_rtrim(text, " %").cast(pa.float64()))
    return np.where(matches_pattern(text, "%$"), values / 100, values)


def _find_predicate_column(columns: dict[int, Strings], names: list[str]) -> int | None:
    by_content = (
        column
        for column, cells in columns.items()
        if not re.fullmatch(f"{DECISION}|(subject|object|source|target)(id|type)?", names[column])
        and len(cells)
        and matches_pattern(cells, f"{PREDICATE_VALUE}|{EQUIVALENCE}").all()
    )
    return next(iter(find_columns(names, PREDICATE) or by_content), None)


def _parse_decisions(body: Table, column: int, name: str, description: str) -> Ints | None:
    """Return the labels in `column`, or None if it cannot affect which rows are links."""
    cells = body.get_column(column)
    labels = matches_pattern(cells, POSITIVE).astype(int) - matches_pattern(cells, NEGATIVE)
    is_other = (labels == 0) & ~matches_pattern(cells, UNDECIDED)
    if re.fullmatch(DECISION, name):
        if name == "label" and not (labels < 0).any() and (labels > 0).sum() <= is_other.sum():
            return None  # The column contains entity names.
        if is_other.any():
            index = int(is_other.argmax())
            raise InputError(
                f"{body.origin}, line {body.lines[index]}: '{cells[index]}' is not a valid decision in "
                f"{description}. Write accept or reject, or leave it empty."
            )
        return labels
    is_explicit = matches_pattern(cells, f"(?i)^({ACCEPT}|{REJECT})$")
    if is_explicit.any() and not is_other.any() and (is_explicit == (labels != 0)).all():
        return labels
    if (is_objection := matches_pattern(cells, OBJECTION) & is_other).any():
        labels, is_explicit = np.where(is_objection, -1, labels), is_explicit | is_objection
    if (labels > 0).all() and not re.fullmatch(NEGATED, name):
        return None
    is_numeric = is_other.any() and matches_pattern(cells.filter(is_other), NUMBER).all()
    if not is_numeric and (
        (labels != 0).sum() > is_other.sum()
        or (is_explicit & (labels < 0)).any()
        or (re.fullmatch(STATUS, name) and len(pc.unique(cells)) > 1)
    ):
        raise InputError(
            f"{body.origin}: {description} has values such as '{cells[int(labels.argmin())]}', so it may "
            "mark which rows are links. Name it decision, with accept or yes for a link and reject or no for "
            "a non-link, or remove it."
        )
    return None


def _merge_decisions(body: Table, decisions: dict[str, Ints]) -> Ints:
    labels = np.array(list(decisions.values()))
    if (is_conflict := (labels > 0).any(axis=0) & (labels < 0).any(axis=0)).any():
        raise InputError(
            f"{body.origin}, line {body.lines[is_conflict.argmax()]}: {' and '.join(decisions)} disagree. "
            "Keep one of them."
        )
    return np.asarray(np.sign(labels.sum(axis=0)))


def _check_unnamed_probabilities(cells: Strings, origin: str, description: str) -> None:
    if matches_pattern(cells, f"^$|{NUMBER}").all():
        values = parse_probabilities(cells, origin)
        if ((values >= 0) & (values <= 1)).all() and (values <= MIN_LINK_PROBABILITY).any():
            raise InputError(
                f"{origin}: {description} has values in [0, 1], such as {values.min():g}, so it may mark "
                "which rows are links. Name it probability in a header, or remove it."
            )
