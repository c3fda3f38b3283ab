"""Percent-encoding of identifiers that are not valid IRIs, for RDF and SSSOM files."""

import re
from urllib.parse import quote

import numpy as np
import pyarrow.compute as pc

from hyperea.utils.arrays import Strings, is_in, matches_pattern, to_numpy, to_strings

# What RFC 3987 excludes, and Unicode white space, at which some parsers end an IRI. The code points are
# literal, since Python's regular expressions and Arrow's have no escape syntax in common.
NOT_IN_IRIS = (
    r'[\x00-\x20<>"{}|\\^`\[\]\x7f-\xa0'
    "\u1680\u2000-\u200a\u200e\u200f\u2028-\u202f\u205f\u3000\ue000-\uf8ff\ufdd0-\ufdef\ufff0-\uffff"
    + "".join(chr(plane << 16 | low) for plane in range(1, 15) for low in (0xFFFE, 0xFFFF))
    + "\U000e0000-\U000e0fff\U000f0000-\U0010ffff]"
)
NOT_IN_URIS = rf"{NOT_IN_IRIS}|[^\x00-\x7f]"


def percent_encode(identifiers: Strings, forbidden: str = NOT_IN_URIS) -> Strings:
    """Return `identifiers` with `forbidden` characters and any second `#` encoded. Escapes are kept."""
    pattern = re.compile(rf"{forbidden}|%(?![0-9A-Fa-f]{{2}})")

    def encode_identifier(identifier: str) -> str:
        start, separator, fragment = pattern.sub(lambda match: quote(match[0]), identifier).partition("#")
        return start + separator + fragment.replace("#", "%23")

    may_need_encoding = matches_pattern(identifiers, f"{forbidden}|%|#.*#")
    escaped = [encode_identifier(text) for text in identifiers.filter(may_need_encoding).to_pylist()]
    return pc.replace_with_mask(identifiers, may_need_encoding, to_strings(escaped))


def match_escaping(identifiers: Strings, known: Strings) -> Strings:
    """Return `identifiers` with each unknown one replaced by its only `known` equivalent under escaping."""
    unknown = ~is_in(identifiers, known)
    if not unknown.any():
        return identifiers
    known = pc.unique(known)
    encoded = percent_encode(known)
    codes = to_numpy(encoded.dictionary_encode().indices)
    is_unique = np.bincount(codes)[codes] == 1
    indices = pc.index_in(percent_encode(identifiers.filter(unknown)), encoded.filter(is_unique))
    originals = known.filter(is_unique).take(indices)
    return pc.replace_with_mask(identifiers, unknown, pc.coalesce(originals, identifiers.filter(unknown)))
