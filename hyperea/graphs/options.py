"""Options for reading one graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

from hyperea.utils.errors import InputError

type Layout = Literal["triples", "entities"]
type NameRule = str | Sequence[str]


def _declare_option(
    default: Any, description: str, keyword: str | None = None, **argparse_options: Any
) -> Any:
    metadata = {"keyword": keyword, "argparse": {"help": description, **argparse_options}}
    return field(default=default, metadata=metadata)


_COMMA_SEPARATED: dict[str, Any] = {"action": "extend", "type": lambda text: text.split(",")}


@dataclass(frozen=True)
class ReadOptions:
    """How one graph is read. Each field is also a keyword `source_NAME` and a flag `--source-NAME`.

    Attributes:
        names: `auto`, `identifier`, `label`, `none`, or the attributes that contain names.
        ignore: The predicates to omit.
        layout: `triples` or `entities`, where a table is ambiguous. It applies to the attribute tables or,
            if there are none, to the graph's own files.
        id_column: The key column of those tables, if they are entity tables. Its keyword is `source_id`.
        encoding: The encoding of the graph's delimited text files, such as `cp1250`. None detects it.
    """

    names: NameRule = _declare_option(
        "auto",
        "auto (default), identifier, label, none, or the attributes that contain names",
        metavar="RULE",
        **_COMMA_SEPARATED,
    )
    ignore: Sequence[str] = _declare_option(
        (), "predicates to omit, comma-separated", metavar="PREDICATES", **_COMMA_SEPARATED
    )
    layout: Layout | None = _declare_option(
        None, "what an ambiguous table contains", choices=["triples", "entities"]
    )
    id_column: str | None = _declare_option(None, "the key column of an entity table", "id", metavar="COLUMN")
    encoding: str | None = _declare_option(
        None, "the encoding of delimited text, such as cp1250 (default: detected)", metavar="NAME"
    )

    def __post_init__(self) -> None:
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except LookupError, ValueError:
                raise InputError(
                    f"Unknown encoding {self.encoding!r}. Use a name such as utf-8, cp1252 or shift_jis."
                ) from None

    @classmethod
    def get_keywords(cls, prefix: str = "") -> dict[str, str]:
        """Return a map from each keyword, which starts with `prefix`, to the name of its field."""
        return {prefix + (option.metadata["keyword"] or option.name): option.name for option in fields(cls)}

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any], prefix: str = "") -> Self:
        """Return the options among `keywords` that start with `prefix` and are not None."""
        names = cls.get_keywords(prefix)
        return cls(**{name: keywords[key] for key, name in names.items() if keywords.get(key) is not None})
