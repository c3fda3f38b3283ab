"""Write docs/api.md from the signatures and docstrings of the public API. Run: python docs/generate_api.py"""

import re
import textwrap
from pathlib import Path

import griffe

DOCS_DIRECTORY = Path(__file__).resolve().parent
HEADER = "# API reference\n\nGenerated from the docstrings by `python docs/generate_api.py`. Do not edit."
PARSER_OPTIONS = {"warnings": False, "returns_multiple_items": False, "returns_named_value": False}
PUBLIC_NAMES = {  # None selects the module's `__all__`.
    "hyperea": "align evaluate read_graph Alignment InputError",
    "hyperea.graphs": "generate ReadOptions",
    "hyperea.graphs.export": "write_openea",
    "hyperea.results.vectors": "Vectors",
    "hyperea.geometry": None,
    "hyperea.models": None,
    "hyperea.training": "AlignmentData AlignmentTrainer load_run predict_links",
    "hyperea.experiments": "benchmark Grid Experiment",
    "hyperea.experiments.figures": "sweep cost curvature disk save",
}
PUBLIC_MEMBERS = {
    "Alignment": "load save to_frame explain evaluate report summary unmatched predicate_matches "
    "with_threshold",
    "Vectors": "load",
    "Space": "distance",
    "AlignmentModel": "build embed evidence placed checked_embeddings load_from_checkpoint",
    "Task": "sizes features graph triples attribute_triples",
    "AlignmentData": "pair",
    "AlignmentTrainer": "fit",
}


def format_signature(name: str, definition: griffe.Object) -> str:
    if definition.is_attribute:
        return f"{name}: {definition.annotation}"
    for parameter in definition.parameters:
        if str(parameter.default).startswith("_"):  # A private wrapper of `field` takes the default first.
            parameter.default = parameter.default.arguments[0]
    signature = definition.signature(name=name, return_type=True)
    # Spaces that follow no comma are masked, so that lines break only after commas.
    lines = textwrap.wrap(re.sub("(?<!,) ", "\0", signature), 110, subsequent_indent="    ")
    return "\n".join(lines).replace("\0", " ")


def format_section(section: griffe.DocstringSection) -> str:
    if not isinstance(section.value, list):  # Text, or an admonition such as "Note:".
        return getattr(section.value, "description", section.value)
    lines = [f"{section.kind.value.capitalize()}:", ""]
    for item in section.value:
        label = getattr(item, "name", None) or item.annotation
        lines.append(f"- `{label}`: {' '.join(item.description.split())}")
    return "\n".join(lines)


def format_definition(name: str, definition: griffe.Object, heading_level: int = 3) -> str:
    blocks = [f"{'#' * heading_level} `{name}`", f"```text\n{format_signature(name, definition)}\n```"]
    if definition.docstring:
        blocks += map(format_section, definition.docstring.parse("google", **PARSER_OPTIONS))
    for member in PUBLIC_MEMBERS.get(name, "").split():
        blocks.append(format_definition(f"{name}.{member}", definition[member], heading_level + 1))
    return "\n\n".join(blocks)


def render_api_reference() -> str:
    """Return the Markdown of the reference. The package is parsed, not imported."""
    package = griffe.load("hyperea", search_paths=[DOCS_DIRECTORY.parent], try_relative_path=False)
    blocks = [HEADER]
    for path, names in PUBLIC_NAMES.items():
        module = package.modules_collection[path]
        blocks.append(f"## `{path}`")
        for name in names.split() if names else map(str, module.exports):
            blocks.append(format_definition(name, module[name]))
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    (DOCS_DIRECTORY / "api.md").write_text(render_api_reference(), encoding="utf-8")
