"""Entity names: the identifier where it is readable, a label where it is opaque."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.codes import is_dense
from hyperea.utils.arrays import (
    Ints,
    Mask,
    Strings,
    factorize,
    is_nonempty,
    mark_run_starts,
    matches_pattern,
    to_numpy,
    to_strings,
)
from hyperea.utils.errors import InputError

# Last segments of predicates, by priority. The P numbers are Wikidata's title and name properties.
LABEL_PATTERNS = (
    r"preflabel|preferred(name|label|term)",
    r"label|name|title|(full|display|official|common|legal)name|nom|nombre|nome|naam|titre|titel|bezeichnung",
    r"p(373|1476|1448|1705|1559)",
    r"(company|organi[sz]ation|business|product|person|entity|supplier|vendor|customer|item|place)(name|title)",
    r"altlabel|hiddenlabel|alias(es)?|(has)?(exact|related)?synonyms?|alternat(iv)?ename|(birth|long|short)name",
)
OPAQUE_IDENTIFIER = "|".join(
    (
        r"^\P{L}*$",  # 17
        r"^[A-Za-z]{1,3}[-_:.]?\d[\d._-]*$",  # Q42
        r"^[A-Z]{2,10}[-_:]?[A-Z]?\d{4,}$",  # NCI_C52561
        r"^\{?(0x)?[0-9A-Fa-f-]*\d[0-9A-Fa-f-]{7,}\}?$",  # a UUID or a hash
        r"^(m\.)?[A-Za-z]*\d+[A-Za-z]+\d[A-Za-z\d_]*$",  # 0x3kq9
    )
)
IRI = r"^<?([A-Za-z][\w+.-]*://|urn:)"
# From this many identifiers, a common length indicates codes rather than words.
MIN_FIXED_WIDTH_CODES = 10
# Fractions of opaque identifiers. Below the first, pattern matches are accidental, as in "U2" or "1984".
LOW_OPAQUE_FRACTION, HIGH_OPAQUE_FRACTION = 0.05, 0.8


@dataclass(frozen=True)
class Names:
    """The names of a graph's entities.

    Attributes:
        primary: One name for each entity; empty if it has none.
        predicates: The attributes whose values are names, by priority.
        from_identifier: The entities whose primary name is their identifier.
    """

    primary: Strings
    predicates: Ints
    from_identifier: Mask


def find_names(
    entities: Strings,
    attributes: Strings,
    values: Strings,
    triples: Ints,
    rule: str | Sequence[str],
    literal_types: pa.Table | None = None,
) -> Names:
    """Return the entities' names. `rule` is auto, identifier, label, none, or a list of attributes."""
    rules = [rule] if isinstance(rule, str) else list(rule)
    mode = rules[0] if rules in (["auto"], ["identifier"], ["label"], ["none"]) else "label"
    if mode in ("identifier", "none"):
        predicates: Ints = np.empty(0, int)
    elif rules == [mode]:
        rank = _rank_label_predicates(attributes)
        predicates = np.argsort(rank, kind="stable")[: (rank < len(LABEL_PATTERNS)).sum()]
    else:
        predicates = np.concatenate([find_predicate(attributes, name, "attribute") for name in rules])
    language_ranks = _rank_languages(triples, predicates, literal_types)
    labels = select_labels(len(entities), len(attributes), values, triples, predicates, language_ranks)
    local_names = get_local_names(entities)
    if mode == "auto":
        from_identifier = _is_readable(local_names, is_nonempty(labels), matches_pattern(entities, "^_:"))
        from_identifier &= ~_find_letter_codes(entities, local_names, labels, from_identifier)
    else:
        from_identifier = np.full(len(entities), mode == "identifier")
    return Names(pc.if_else(from_identifier, _decode_names(local_names), labels), predicates, from_identifier)


def find_predicate(vocabulary: Strings, query: str, term_type: str) -> Ints:
    """Return the indices in `vocabulary` that match `query`: an IRI, a prefixed name or a last segment."""
    indices = np.flatnonzero(to_numpy(pc.equal(vocabulary, query)))
    if not len(indices) and "/" not in query:
        word = _normalize_predicates(to_strings([query]))[0]
        indices = np.flatnonzero(to_numpy(pc.equal(_normalize_predicates(vocabulary), word)))
    if not len(indices):
        known = ", ".join(vocabulary[:10].to_pylist()) or "none"
        raise InputError(
            f"The graph has no {term_type} {query!r}. It has: {known}{', ...' * (len(vocabulary) > 10)}"
        )
    return indices


def is_label(predicates: Strings) -> Mask:
    return _rank_label_predicates(predicates) < len(LABEL_PATTERNS)


def get_last_segments(identifiers: Strings) -> Strings:
    return pc.replace_substring_regex(pc.utf8_trim(identifiers, "<>/"), r"^.*[/#:]", "")


def get_local_names(identifiers: Strings) -> Strings:
    """Return `identifiers` without their namespaces.

    A rare namespace that extends the most frequent one is part of the name, as in `resource/AC/DC`.
    """
    if not len(identifiers):
        return identifiers
    trimmed = pc.utf8_trim(identifiers, "<>")
    last = get_last_segments(identifiers)
    namespaces, codes = factorize(pc.replace_substring_regex(trimmed, r"[^/#:]+/?$", ""))
    counts = np.bincount(codes)
    main_namespace = namespaces[counts.argmax()].as_py()
    extends = to_numpy(pc.starts_with(namespaces, main_namespace)) & (counts <= max(0.01 * len(codes), 1))
    extends &= bool(main_namespace) | ~matches_pattern(namespaces, "://|^urn:")
    extends &= counts.max() > 1
    return pc.if_else(extends[codes], pc.utf8_slice_codeunits(trimmed, len(main_namespace)), last)


def _normalize_predicates(predicates: Strings) -> Strings:
    return pc.replace_substring_regex(pc.utf8_lower(get_last_segments(predicates)), r"[^\p{L}\p{N}]", "")


def _rank_label_predicates(predicates: Strings) -> Ints:
    words = _normalize_predicates(predicates)
    matches = [matches_pattern(words, f"^({pattern})(en)?$") for pattern in LABEL_PATTERNS]
    return np.argmax([*matches, np.ones(len(words), bool)], axis=0)


def select_labels(
    entity_count: int,
    attribute_count: int,
    values: Strings,
    triples: Ints,
    predicates: Ints,
    language_ranks: Ints | None = None,
) -> Strings:
    """Return each entity's first value of the first of `predicates` that it has, or an empty string.

    Among the values of one predicate, the triple with the lowest of `language_ranks` is first.
    """
    rank = np.full(attribute_count, -1)
    rank[predicates] = np.arange(len(predicates))
    is_label_triple = rank[triples[:, 1]] >= 0
    labels = triples[is_label_triple]
    languages = np.zeros(len(labels), int) if language_ranks is None else language_ranks[is_label_triple]
    labels = labels[np.lexsort((labels[:, 2], languages, rank[labels[:, 1]], labels[:, 0]))]
    labels = labels[mark_run_starts(labels[:, 0])]
    value_indices = np.full(entity_count, -1)
    value_indices[labels[:, 0]] = labels[:, 2]
    return values.take(pa.array(value_indices, mask=value_indices < 0)).fill_null("")


def _rank_languages(triples: Ints, predicates: Ints, literal_types: pa.Table | None) -> Ints | None:
    """Return the priority of each triple's language: by the number of entities that it labels.

    English counts double, so that two multilingual graphs tend to select the same language.
    """
    if literal_types is None or literal_types["language"].null_count == len(literal_types):
        return None
    tags = literal_types["language"].combine_chunks().cast(pa.large_string()).fill_null("")
    languages, codes = factorize(
        pa.concat_arrays([to_strings([""]), pc.replace_substring_regex(tags, "-.*", "")])
    )
    # A value may have several tags. Each triple also has a row for "no tag", if it has no other row.
    typed_rows = to_numpy(literal_types["triple"].combine_chunks())
    plain_rows = np.setdiff1d(np.arange(len(triples)), typed_rows)
    rows = np.concatenate([typed_rows, plain_rows])
    codes = np.concatenate([codes[1:], np.full(len(plain_rows), codes[0])])
    is_label_row = np.isin(triples[rows, 1], predicates)
    pairs = np.unique(triples[rows[is_label_row], 0].astype(np.int64) * len(languages) + codes[is_label_row])
    counts = np.bincount(pairs % len(languages), minlength=len(languages))
    counts = counts * (1 + matches_pattern(languages, "^en$"))
    ranks = np.full(len(triples), len(languages))
    np.minimum.at(ranks, rows, np.argsort(np.argsort(-counts, kind="stable"))[codes])
    return ranks


def _find_letter_codes(entities: Strings, local_names: Strings, labels: Strings, is_candidate: Mask) -> Mask:
    """Return a mask of the candidates whose identifiers are codes such as `AAB` or `cust-a`, not names."""
    is_code = np.zeros(len(entities), bool)
    candidate_count = int(is_candidate.sum())
    if candidate_count < 2:
        return is_code
    is_token = is_candidate & matches_pattern(local_names, r"^[!-~]+$")
    lengths = to_numpy(pc.utf8_length(local_names))
    has_modal_length = is_token & (lengths == np.bincount(lengths[is_token], minlength=1).argmax())
    if has_modal_length.sum() > HIGH_OPAQUE_FRACTION * candidate_count and (
        has_modal_length.sum() >= MIN_FIXED_WIDTH_CODES or is_dense(local_names.filter(has_modal_length))
    ):
        is_code |= has_modal_length
    is_acronym = is_candidate & matches_pattern(local_names, r"^[A-Z\d_-]{1,5}$")
    if is_acronym.sum() > HIGH_OPAQUE_FRACTION * candidate_count:
        is_code |= is_acronym
    # Bare identifiers that are names resemble their labels.
    is_labeled = is_candidate & is_nonempty(labels) & ~matches_pattern(entities, IRI)
    if is_labeled.any():
        prefixes = [
            pc.utf8_lower(pc.utf8_slice_codeunits(texts.filter(is_labeled), 0, 4))
            for texts in (local_names, labels)
        ]
        if to_numpy(pc.equal(*prefixes)).mean() < 0.5:
            is_code |= is_labeled
    return is_code


def _is_readable(local_names: Strings, has_label: Mask, is_blank: Mask) -> Mask:
    opaque = matches_pattern(local_names, OPAQUE_IDENTIFIER)
    # Many identifiers that differ only in their digits are serial numbers, as in Person17.
    stems, codes = factorize(pc.replace_substring_regex(local_names, r"\d+", "0"))
    is_series = (np.bincount(codes) >= max(3, 0.02 * len(codes))) & matches_pattern(stems, "0")
    opaque |= is_series[codes]
    opaque_fraction = opaque[~is_blank].mean() if not is_blank.all() else 0
    if opaque_fraction < LOW_OPAQUE_FRACTION:
        opaque &= has_label
    elif opaque_fraction > HIGH_OPAQUE_FRACTION:
        opaque |= has_label
    return ~opaque & ~is_blank


def _decode_names(local_names: Strings) -> Strings:
    escaped = matches_pattern(local_names, "%[0-9A-Fa-f]{2}")
    decoded = to_strings([unquote(name) for name in local_names.filter(escaped).to_pylist()])
    return pc.replace_substring(pc.replace_with_mask(local_names, escaped, decoded), "_", " ")
