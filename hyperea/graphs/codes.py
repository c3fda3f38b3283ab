"""Detection of identifiers that are generated codes and carry no meaning outside their graph."""

import pyarrow.compute as pc

from hyperea.utils.arrays import Strings, matches_pattern

MAX_CODE_LENGTH = 40
# The largest ratio of possible codes to actual ones at which equal codes are likely to be a coincidence.
MAX_SPARSITY = 20


def is_dense(codes: Strings) -> bool:
    """Return whether the distinct `codes` fill much of their range, as `17, 18, 20` or `AAA, AAB` do."""
    if not len(codes):
        return False
    max_range = len(codes) * min(len(codes), MAX_SPARSITY)
    if matches_pattern(codes, r"^\D*\d{1,18}$").all():
        numbers = pc.replace_substring_regex(codes, r"^\D+", "").cast("int64")
        prefix_count = len(pc.unique(pc.utf8_rtrim(codes, "0123456789")))
        return bool(prefix_count * (pc.max(numbers).as_py() - pc.min(numbers).as_py()) <= max_range)
    width = pc.max(pc.utf8_length(codes)).as_py()
    if width > MAX_CODE_LENGTH:
        return False
    padded, code_range = pc.utf8_lpad(codes, width), 1
    for index in range(width):
        code_range *= len(pc.unique(pc.utf8_slice_codeunits(padded, index, index + 1)))
        if code_range > max_range:
            return False
    return True
