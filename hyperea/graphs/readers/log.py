"""Reporting of invalid and truncated input."""

from collections.abc import Sequence

from hyperea.graphs.log import ReadLog, format_count
from hyperea.utils.errors import InputError

MAX_EXAMPLES_SHOWN = 5


def report_invalid_lines(
    log: ReadLog, origin: str, invalid_lines: Sequence[tuple[int, str]], valid_count: int
) -> None:
    """Log `invalid_lines`, as (line number, reason). Raise `InputError` if they exceed `valid_count`."""
    if not invalid_lines:
        return
    examples = "".join(
        f"\n  {origin}, line {line}: {reason}" for line, reason in sorted(invalid_lines)[:MAX_EXAMPLES_SHOWN]
    )
    if len(invalid_lines) > valid_count:
        raise InputError(
            f"{origin} has more invalid lines than valid ones. Correct these, or check that its "
            f"extension matches its format.{examples}"
        )
    log.skipped_lines += len(invalid_lines)
    log.add_note(f"{origin}: skipped {format_count(len(invalid_lines), 'invalid line')}.{examples}")


class TruncatedFileError(InputError):
    """A file ends in the middle of a record. The arguments are its name and that line's number."""

    def __str__(self) -> str:
        origin, line = self.args
        return f"{origin} is truncated: it ends in the middle of line {line}. Copy or export it again."
