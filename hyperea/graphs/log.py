"""The log of how a graph or a list of links was read."""

import logging
from dataclasses import dataclass, field

logger = logging.getLogger("hyperea")


@dataclass
class ReadLog:
    """The reading log. `files` has each file's detected format; `notes` has the warnings."""

    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped_lines: int = 0

    def add_note(self, message: str) -> None:
        self.notes.append(message)
        logger.warning(message)


def format_count(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
