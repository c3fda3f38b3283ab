"""Write links as owl:sameAs, SSSOM or OAEI Alignment XML."""

import json
import uuid
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pyarrow as pa

from hyperea.graphs.readers.sssom import BUILT_IN_PREFIXES
from hyperea.results.writers.iris import Namespaces
from hyperea.results.writers.tables import format_csv, write_text
from hyperea.utils.arrays import Strings

ALIGNMENT = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"


def write_ntriples(links: pa.Table, path: Path, namespaces: Namespaces) -> None:
    write_text(_format_same_as(links, f"<{BUILT_IN_PREFIXES['owl']}sameAs>", namespaces), path)


def write_turtle(links: pa.Table, path: Path, namespaces: Namespaces) -> None:
    body = _format_same_as(links, "owl:sameAs", namespaces)
    write_text(f"@prefix owl: <{BUILT_IN_PREFIXES['owl']}> .\n\n{body}", path)


def write_sssom(links: pa.Table, path: Path, namespaces: Namespaces) -> None:
    (subjects, objects), prefixes = namespaces.to_curies(_get_iri_columns(links, namespaces))
    columns = (
        subjects.to_pylist(),
        objects.to_pylist(),
        links["probability"].to_pylist(),
        links["origin"].to_pylist(),
    )
    rows = [
        (
            a,
            "skos:exactMatch",
            b,
            "semapv:UnspecifiedMatching" if origin == "given" else "semapv:CompositeMatching",
            f"{p:.4f}",
            origin,
        )
        for a, b, p, origin in zip(*columns, strict=True)
    ]
    header = ("subject_id", "predicate_id", "object_id", "mapping_justification", "confidence", "comment")
    table = format_csv([header, *rows], "\t")
    prefixes |= {name: BUILT_IN_PREFIXES[name] for name in ("semapv", "skos")}
    # A JSON string is a YAML string too, and no prefix can then be reserved for a boolean.
    metadata = [
        "curie_map:",
        *(
            f"  {json.dumps(name)}: {json.dumps(iri, ensure_ascii=False)}"
            for name, iri in sorted(prefixes.items())
        ),
        "license: https://w3id.org/sssom/license/unspecified",
        f"mapping_set_id: https://w3id.org/sssom/mappings/{uuid.uuid5(uuid.NAMESPACE_URL, table)}",
        "mapping_tool: hyperea",
    ]
    write_text("".join(f"#{line}\n" for line in metadata) + table, path)


def write_alignment(links: pa.Table, path: Path, namespaces: Namespaces) -> None:
    cells = "".join(
        f"  <map><Cell><entity1 rdf:resource={quoteattr(a)}/><entity2 rdf:resource={quoteattr(b)}/>"
        f"<relation>=</relation>"
        f'<measure rdf:datatype="{BUILT_IN_PREFIXES["xsd"]}float">{p:.4f}</measure></Cell></map>\n'
        for a, b, p in _iterate_rows(links, namespaces)
    )
    one_to_one = all(len(links[end].unique()) == len(links) for end in ("source", "target"))
    write_text(
        f'<?xml version="1.0" encoding="utf-8"?>\n<rdf:RDF xmlns="{ALIGNMENT}" '
        f'xmlns:rdf="{BUILT_IN_PREFIXES["rdf"]}">\n<Alignment>\n'
        f"  <xml>yes</xml>\n  <level>0</level>\n  <type>{'??' if one_to_one else '**'}</type>\n"
        f"  <onto1><Ontology/></onto1>\n  <onto2><Ontology/></onto2>\n{cells}</Alignment>\n</rdf:RDF>\n",
        path,
    )


def _format_same_as(links: pa.Table, predicate: str, namespaces: Namespaces) -> str:
    return "".join(
        f"<{source}> {predicate} <{target}> .\n" for source, target, _ in _iterate_rows(links, namespaces)
    )


def _get_iri_columns(links: pa.Table, namespaces: Namespaces) -> list[Strings]:
    return [
        namespaces.to_iris(links[end].combine_chunks(), side) for side, end in enumerate(("source", "target"))
    ]


def _iterate_rows(links: pa.Table, namespaces: Namespaces) -> zip[tuple[str, str, float]]:
    sources, targets = _get_iri_columns(links, namespaces)
    return zip(sources.to_pylist(), targets.to_pylist(), links["probability"].to_pylist(), strict=True)
