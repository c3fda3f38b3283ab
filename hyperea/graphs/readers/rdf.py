"""RDF readers. Parsing makes no network requests."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, parse
lazy import rdflib
lazy from lxml import etree

from hyperea.graphs.log import ReadLog, format_count
from hyperea.graphs.readers.annotations import Reification, convert_annotations
from hyperea.graphs.readers.files import InputFile, make_encoding_error
from hyperea.graphs.readers.log import TruncatedFileError, report_invalid_lines
from hyperea.graphs.readers.statements import MAX_LITERAL_BYTES, LiteralType, add_literal_types
from hyperea.graphs.statements import Statements, build_statements, concatenate_statements
from hyperea.utils.arrays import Mask, Strings, to_numpy, to_strings
from hyperea.utils.errors import InputError

FORMATS = {
    ".nt": RdfFormat.N_TRIPLES,
    ".ntriples": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".nquads": RdfFormat.N_QUADS,
    ".ttl": RdfFormat.TURTLE,
    ".turtle": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".trig": RdfFormat.TRIG,
    ".rdf": RdfFormat.RDF_XML,
    ".rdfs": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}
LINE_FORMATS = RdfFormat.N_TRIPLES, RdfFormat.N_QUADS
BLANK_PREFIX = "_:"
# The identifier of the empty relative IRI, which denotes the document.
DOCUMENT_IRI = "<>"
REIFIES = "http://www.w3.org/1999/02/22-rdf-syntax-ns#reifies"
DIRECTIVE = re.compile(rb"\s*@?(prefix|base)\s", re.I)
STATEMENT_END = re.compile(rb"\.\s*(\s#[^\"'>]*)?$")
# Matches up to the first IRI or string that is not closed where Turtle requires it.
CLOSED_TERMS = re.compile(
    rb"(?s)(?:[^\"'<#\\]++|<<|<(?:[^<>\r\n]++|(?<!\s)<)*+>|#[^\r\n]*+|\\."
    rb'|"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3}|"(?:[^"\\\r\n]++|\\.)*+"'
    rb"|'{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}|'(?:[^'\\\r\n]++|\\.)*+')*+"
)
# The parser rejects names whose prefix is relative, as in `@prefix : <#>`, so this is inserted, then removed.
RELATIVE_MARKER = "x-relative:/"
RELATIVE_PREFIX = re.compile(rb"(?i)\bprefix\s+[^\s:<]{0,255}:\s*<(?![a-z][\w+.-]*:)")
# Strings, comments and IRIs are matched only to skip them.
DECLARATION = re.compile(
    rb"(?s)(?P<prefix>(?i:%b))|(?P<base>(?<![\w:.-])(?i:base)\s*<)|#[^\r\n]*|<[^<>\r\n]*>|\\."
    rb"""|"{3}.*?"{3}|'{3}.*?'{3}|"(?:[^"\\\r\n]|\\.)*+"?|'(?:[^'\\\r\n]|\\.)*+'?"""
    % (RELATIVE_PREFIX.pattern.removeprefix(b"(?i)") + rb"(?P<iri>[^<>\r\n]*)")
)

type LineBlock = tuple[int, list[bytes]]


def read_rdf(file: InputFile, log: ReadLog, prefixes: dict[str, str], scope: str = "") -> Statements:
    """Return the statements of `file` and update `prefixes`. `scope` prefixes its blank node labels."""
    syntax = FORMATS[file.suffix]
    if syntax == RdfFormat.RDF_XML and re.match(
        rb"\W*?(@prefix|@base|PREFIX|#)", next(file.iterate_chunks(), b"")
    ):
        syntax = RdfFormat.TURTLE  # Ontology editors save Turtle as .owl too.
    reader = _RdfReader(file, syntax, prefixes, scope)
    try:
        if syntax in LINE_FORMATS:
            table = reader.read_lines(log)
        elif syntax == RdfFormat.TURTLE:
            table = reader.read_turtle(log)
        else:
            table = reader.read_document(_transcode_xml(file) if syntax == RdfFormat.RDF_XML else file.read())
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise _make_length_error(str(file)) from None  # The parser's buffer holds one term.
    log.files.append(f"{file}: {syntax.name}, {format_count(len(table), 'triple')}")
    for index, name in enumerate(table.column_names[:3]):
        is_iri = pc.invert(table["literal"]) if name == "object" else pa.scalar(True)
        if pc.any(pc.and_(pc.equal(table[name], ""), is_iri)).as_py() or reader.has_markers:
            iris = pc.replace_substring_regex(table[name], f"^{RELATIVE_MARKER}", "")
            iris = pc.if_else(pc.equal(iris, ""), DOCUMENT_IRI, iris)
            table = table.set_column(index, name, pc.if_else(is_iri, iris, table[name]))
    prefixes.update({name: iri.removeprefix(RELATIVE_MARKER) for name, iri in prefixes.items()})
    dropped_count = reader.triple_term_count
    if reader.reifications:
        table, annotation_count = convert_annotations(table, reader.reifications)
        dropped_count += annotation_count
    if dropped_count:
        log.add_note(
            f"{file}: skipped {format_count(dropped_count, 'statement')} about triples. Only the IRIs and "
            "literals that annotate an asserted relation triple are kept, as its qualifiers."
        )
    return table


def read_rdflib(graph: Any, prefixes: dict[str, str], scope: str = "") -> Statements:
    def format_term(term: Any) -> str:
        return f"{BLANK_PREFIX}{scope}{term}" if isinstance(term, rdflib.BNode) else str(term)

    prefixes.update({prefix: str(namespace) for prefix, namespace in graph.namespaces()})
    triples = [quad[:3] for quad in graph.quads()] if hasattr(graph, "quads") else list(graph)
    subjects, predicates, objects = (
        to_strings([format_term(triple[part]) for triple in triples]) for part in range(3)
    )
    type_codes: dict[LiteralType, int] = defaultdict(count().__next__)
    codes = np.array(
        [
            type_codes[term.datatype, term.language] if isinstance(term, rdflib.Literal) else -1
            for _, _, term in triples
        ],
        np.int32,
    )
    return add_literal_types(
        build_statements(subjects, predicates, objects, codes >= 0),
        codes,
        [(datatype and str(datatype), language) for datatype, language in type_codes],
    )


def is_blank(identifiers: Strings) -> Mask:
    """Return a mask of the blank nodes. Their labels are local to a file, so they are never linked."""
    return to_numpy(pc.starts_with(identifiers, BLANK_PREFIX))


def parse_xml(file: InputFile) -> Any:
    parser = etree.XMLParser(resolve_entities="internal", no_network=True)
    try:
        return etree.parse(io.BytesIO(file.read()), parser).getroot()
    except etree.XMLSyntaxError as error:
        if re.search("too long|Buffer size limit|huge text node", error.msg):
            raise _make_length_error(f"{file}, line {error.lineno}") from None
        raise InputError(f"{file}, line {error.lineno}: malformed or truncated XML ({error.msg}).") from None


def _make_length_error(origin: str) -> InputError:
    return InputError(
        f"{origin}: a value is longer than the limit of {MAX_LITERAL_BYTES >> 20} MiB. Remove or shorten it."
    )


def _check_closed_terms(data: bytes) -> None:
    """Raise `SyntaxError` for an unclosed IRI or string, which the lenient parser extends over lines."""
    match = CLOSED_TERMS.match(data)
    if match and match.end() < len(data):
        term = "an IRI" if data.startswith(b"<", match.end()) else "a string"
        line = data.count(b"\n", 0, match.end()) + 1
        raise SyntaxError(f"{term} on line {line} is not closed", (None, line, None, None))


def _transcode_xml(file: InputFile) -> bytes:
    """Return `file` encoded as UTF-8, which the RDF parser requires. XML may declare any encoding."""
    root = parse_xml(file)
    if root.tag == "{http://www.w3.org/2002/07/owl#}Ontology":
        raise InputError(f"{file} is OWL/XML, which is not RDF. Save it as RDF/XML or Turtle.")
    return bytes(etree.tostring(root, encoding="utf-8"))


@dataclass
class _RdfReader:
    file: InputFile
    syntax: RdfFormat
    prefixes: dict[str, str]
    scope: str
    blank_labels: dict[str, str] = field(default_factory=dict)
    invalid_lines: list[tuple[int, str]] = field(default_factory=list)
    reifications: list[Reification] = field(default_factory=list)
    # The number of statements, other than reifications, whose object is a triple.
    triple_term_count: int = 0
    is_lenient: bool = False
    has_markers: bool = False

    def read_document(self, data: bytes) -> Statements:
        try:
            return self._parse(data.removeprefix(b"\xef\xbb\xbf"))
        except SyntaxError as error:
            if "LoadDocumentCallback" in error.msg or "remote context" in error.msg:
                raise InputError(
                    f"{self.file} refers to a remote JSON-LD context, which is not fetched. Inline the "
                    "context in the file."
                ) from None
            raise InputError(f"{self.file} is not valid {self.syntax.name}: {error.msg}") from None

    def read_lines(self, log: ReadLog) -> Statements:
        parts: list[Statements] = []
        for first_line, block in self.file.iterate_line_blocks():
            if first_line == 1 and b"\0" in block[:4]:
                raise make_encoding_error(self.file, 1)
            try:
                parts.append(self._parse(block))
            except SyntaxError:
                if not block.endswith(b"\n"):
                    raise TruncatedFileError(str(self.file), first_line) from None
                lines = enumerate(block.splitlines(keepends=True), first_line)
                parts.append(self._recover_statements([(number, [line]) for number, line in lines]))
                if len(self.invalid_lines) > 10_000 + 10 * sum(map(len, parts)):
                    break
        table = concatenate_statements(parts)
        report_invalid_lines(log, str(self.file), self.invalid_lines, len(table))
        return table

    def read_turtle(self, log: ReadLog) -> Statements:
        data = self.file.read().removeprefix(b"\xef\xbb\xbf")
        if b"\0" in data[:4]:
            raise make_encoding_error(self.file, 1)
        try:
            return self._parse(data)
        except SyntaxError:
            blocks = list(_split_turtle_statements(self.file, self._mark_relative_prefixes(data)))
        table = self._recover_statements(blocks)
        valid_count = sum(len(lines) for _, lines in blocks) - len(self.invalid_lines)
        report_invalid_lines(log, str(self.file), self.invalid_lines, max(len(table), valid_count))
        return table

    def _recover_statements(self, blocks: list[LineBlock]) -> Statements:
        """Parse each of `blocks` separately, since the parser's error recovery discards valid lines."""
        quads: list[Any] = []
        prefixes: dict[str, str] = {}
        base: str | None = None

        def try_parse(lines: list[bytes]) -> SyntaxError | None:
            nonlocal base
            data = b"".join(lines)
            used_prefixes = {
                match.decode(errors="replace") for match in re.findall(rb"([^\s<(\[,;^:]*):", data)
            }
            preamble = "".join(
                f"@prefix {name}: <{prefixes[name]}> . " for name in used_prefixes & prefixes.keys()
            )
            preamble += f"@base <{base}> . " if base else ""
            parser = parse(preamble.encode() + data, self.syntax, lenient=True)
            try:
                _check_closed_terms(data)
                quads.extend(list(parser))
            except SyntaxError as error:
                return error
            prefixes.update(parser.prefixes)
            base = parser.base_iri or base
            return None

        def recover_block(first_line: int, lines: list[bytes]) -> None:
            if not (error := try_parse(lines)):
                return
            if len(parts := _split_by_subject(first_line, lines)) > 1:
                for part in parts:
                    recover_block(*part)
                return
            # Usually one line is invalid. The rest of the statement parses unless that line has the subject.
            error_index = min(error.lineno or 1, len(lines)) - 1
            invalid_line = next(
                (
                    index
                    for index in (error_index, error_index - 1)
                    if index > 0 and not try_parse(_remove_line(lines, index))
                ),
                None,
            )
            skipped_indices = range(len(lines)) if invalid_line is None else [invalid_line]
            # Line numbers in the message are relative to the block.
            reason = re.sub(r" on line \d+| \(line \d+\)", "", error.msg.split(": ", 1)[-1])[:120]
            self.invalid_lines += [(first_line + index, reason) for index in skipped_indices]

        self._check_encoding(blocks)
        for block in blocks:
            recover_block(*block)
        self.prefixes.update(prefixes)
        return self._convert_quads(quads)

    def _check_encoding(self, blocks: list[LineBlock]) -> None:
        """Reject a file in a code page, in which skipping invalid lines would drop every accented name."""
        is_valid = {
            number: line.decode(errors="ignore").encode() == line
            for first_line, lines in blocks
            for number, line in enumerate(lines, first_line)
            if not line.isascii()
        }
        invalid_lines = [number for number, valid in is_valid.items() if not valid]
        if len(invalid_lines) > max(1, len(is_valid) / 2):
            raise make_encoding_error(self.file, invalid_lines[0])

    def _parse(self, data: bytes) -> Statements:
        """Parse `data` strictly, or else leniently: dumps have relative IRIs, and IRIs with spaces."""
        if self.syntax in (RdfFormat.RDF_XML, RdfFormat.JSON_LD):
            # Terms cannot be unclosed here, and strict JSON-LD drops relative IRIs without an error.
            return self._run_parser(data, lenient=True)
        if self.syntax == RdfFormat.N_TRIPLES:
            # Validating IRIs is slow, and needless where the line count proves that all terms are closed.
            return self._run_parser(data, lenient=True, check_terms=True)
        if not self.is_lenient:
            label_count = len(self.blank_labels)
            try:
                return self._run_parser(data, lenient=False)
            except SyntaxError, MemoryError:
                self.is_lenient = True
                while len(self.blank_labels) > label_count:
                    self.blank_labels.popitem()
        return self._run_parser(self._mark_relative_prefixes(data), lenient=True, check_terms=True)

    def _mark_relative_prefixes(self, data: bytes) -> bytes:
        """Return `data` with `RELATIVE_MARKER` in each relative prefix that is declared before any base."""
        if self.syntax in LINE_FORMATS or not RELATIVE_PREFIX.search(data):
            return data
        offsets = [0]
        for match in DECLARATION.finditer(data):
            if match["base"]:
                break
            if match["prefix"]:
                offsets.append(match.start("iri"))
                self.has_markers = True
        return RELATIVE_MARKER.encode().join(
            data[start:end] for start, end in pairwise([*offsets, len(data)])
        )

    def _run_parser(self, data: bytes, *, lenient: bool, check_terms: bool = False) -> Statements:
        # Without a base IRI, the lenient parser returns relative IRIs as written.
        parser = parse(data, self.syntax, lenient=lenient)
        reification_count, triple_term_count = len(self.reifications), self.triple_term_count
        try:
            try:
                table = self._convert_quads(parser)
                check_terms &= self.syntax != RdfFormat.N_TRIPLES or len(table) != data.count(b"\n")
            finally:
                # An unclosed term is also the cause of any parser error or buffer overflow after it.
                if check_terms:
                    _check_closed_terms(data)
        except SyntaxError, MemoryError:
            del self.reifications[reification_count:]
            self.triple_term_count = triple_term_count
            raise
        self.prefixes.update(parser.prefixes)
        return table

    def _convert_quads(self, quads: Iterable[Any]) -> Statements:
        subjects, predicates, objects, row_codes = [], [], [], []
        # A key is a language tag or a datatype node.
        type_codes: dict[str | NamedNode, int] = defaultdict(count().__next__)
        for quad in quads:
            subject, object_ = quad.subject, quad.object
            term_type = type(object_)
            if term_type is NamedNode or term_type is Literal:
                objects.append(object_.value)
            elif term_type is BlankNode:
                objects.append(self._get_blank_label(object_))
            else:
                self._add_triple_term(quad)
                continue
            subjects.append(subject.value if type(subject) is NamedNode else self._get_blank_label(subject))
            predicates.append(quad.predicate.value)
            row_codes.append(type_codes[object_.language or object_.datatype] if term_type is Literal else -1)
        codes = np.array(row_codes, np.int32)
        table = build_statements(
            to_strings(subjects), to_strings(predicates), to_strings(objects), codes >= 0
        )
        literal_types = [
            (None, key) if isinstance(key, str) else (key.value.removeprefix(RELATIVE_MARKER), None)
            for key in type_codes
        ]
        return add_literal_types(table, codes, literal_types)

    def _add_triple_term(self, quad: Any) -> None:
        if quad.predicate.value != REIFIES:
            self.triple_term_count += 1
            return
        terms = quad.subject, quad.object.subject, quad.object.predicate, quad.object.object
        reifier, subject, predicate, object_ = map(self._get_identifier, terms)
        self.reifications.append((reifier, subject, predicate, object_))

    def _get_identifier(self, term: NamedNode | BlankNode | Literal | Triple) -> str:
        """Return the identifier of `term`, or an empty string if it is not an entity."""
        if isinstance(term, NamedNode):
            return term.value.removeprefix(RELATIVE_MARKER) or DOCUMENT_IRI
        return self._get_blank_label(term) if isinstance(term, BlankNode) else ""

    def _get_blank_label(self, node: BlankNode) -> str:
        # The parser labels anonymous nodes randomly, which would make runs nondeterministic.
        return self.blank_labels.setdefault(
            node.value, f"{BLANK_PREFIX}{self.scope}b{len(self.blank_labels)}"
        )


def _split_turtle_statements(file: InputFile, data: bytes) -> Iterator[LineBlock]:
    """Yield the lines of each statement, which ends with a period outside any long string."""
    lines: list[bytes] = []
    in_long_string = False
    number = 0
    for number, line in enumerate(data.splitlines(keepends=True), 1):
        is_blank_or_comment = not in_long_string and line.strip()[:1] in (b"", b"#")
        if is_blank_or_comment and not lines:
            continue
        lines.append(line)
        if is_blank_or_comment:
            continue
        in_long_string ^= _toggles_long_string(line)
        if not in_long_string and (STATEMENT_END.search(line) or DIRECTIVE.match(line)):
            yield number - len(lines) + 1, lines
            lines = []
    if lines and (in_long_string or not data.endswith(b"\n") or data.rstrip()[-1:] in b";,[("):
        raise TruncatedFileError(str(file), number)
    if lines:
        yield number - len(lines) + 1, lines


def _split_by_subject(first_line: int, lines: list[bytes]) -> list[LineBlock]:
    """Split `lines` at unindented lines, which begin the next statement where a period is missing."""
    parts: list[LineBlock] = []
    in_long_string = False
    for number, line in enumerate(lines, first_line):
        if not parts or (not in_long_string and re.match(rb"[\w<:]", line)):
            parts.append((number, []))
        parts[-1][1].append(line)
        in_long_string ^= _toggles_long_string(line)
    return parts


def _toggles_long_string(line: bytes) -> bool:
    return (line.count(b'"""') + line.count(b"'''")) % 2 == 1


def _remove_line(lines: list[bytes], index: int) -> list[bytes]:
    if index == len(lines) - 1:
        return [b"".join(lines[:index]).rstrip().rstrip(b",;"), b" .\n"]
    return lines[:index] + lines[index + 1 :]
