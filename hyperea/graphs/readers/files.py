"""Byte-level access to input files: archives, compression, encodings and size limits."""

import bz2
import codecs
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

lazy import charset_normalizer

from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath

MAX_LINE_BYTES = 16 * 2**20
MAX_EXPANDED_BYTES = 32 * 2**30
MAX_EXPANSION_RATIO = 500
ALWAYS_ALLOWED_BYTES = 64 * 2**20
CHUNK_BYTES = 2**20
# With more candidates, a small Western European file is often assigned another code page.
SINGLE_BYTE_ENCODINGS = ["cp1252", "latin_1"]
UTF_16_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be"]
ENCODING_HINT = "Save it as UTF-8, or give a graph's encoding with --source-encoding or --target-encoding."

DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
CORRUPTION_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
IGNORED_FILE_NAME = re.compile(
    r"\.|__MACOSX|~\$|(readme|licen[sc]e|changelog|notice)(\.\w+)?$|.*\.(md|pdf|html|png|evidence)$"
    r"|(desktop\.ini|(eh)?thumbs\.db|Icon\r|\$RECYCLE\.BIN|System Volume Information|.*Zone\.Identifier)$",
    re.I,
)

type Location = Path | zipfile.Path


@dataclass(frozen=True)
class InputFile:
    """A file on disk or inside a zip. `encoding` is that of its text, or None to detect it."""

    location: Location
    encoding: str | None = None

    def __str__(self) -> str:
        return str(self.location)

    @property
    def suffix(self) -> str:
        """The lowercase extension of the format, without any compression extension."""
        name = PurePosixPath(self.location.name.lower())
        return PurePosixPath(name.stem).suffix if name.suffix in DECOMPRESSORS else name.suffix

    def iterate_chunks(self) -> Iterator[bytes]:
        decompress = DECOMPRESSORS.get(PurePosixPath(self.location.name.lower()).suffix)
        expanded_size = 0
        try:
            stored_size = self._get_stored_size()
            with ExitStack() as stack:
                stream = stack.enter_context(self.location.open("rb"))
                if decompress:
                    stream = stack.enter_context(decompress(stream))
                while chunk := stream.read(CHUNK_BYTES):
                    expanded_size += len(chunk)
                    check_expansion(str(self), stored_size, expanded_size)
                    yield chunk
        except FileNotFoundError:
            raise InputError(f"{self} does not exist. Check the path.") from None
        except PermissionError:
            raise InputError(f"{self} cannot be read. Check its permissions.") from None
        except CORRUPTION_ERRORS as error:
            raise InputError(f"{self} is damaged or truncated ({error}). Copy it again.") from error

    def read(self) -> bytes:
        return b"".join(self.iterate_chunks())

    def iterate_line_blocks(self) -> Iterator[tuple[int, bytes]]:
        """Yield (number of the first line, block of complete lines with LF terminators)."""
        line, remainder = 1, b""
        for chunk in self.iterate_chunks():
            data = remainder + chunk
            # A final CR is deferred, since the next chunk may begin with its LF.
            end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
            block, remainder = _normalize_newlines(data[:end], line), data[end:]
            if max(block.find(b"\n"), len(remainder)) > MAX_LINE_BYTES:
                raise self._make_line_length_error(line)
            if block:
                yield line, block
                line += block.count(b"\n")
        if remainder:
            yield line, _normalize_newlines(remainder, line)

    def read_text(self) -> str:
        return self.decode_text()[0]

    def decode_text(self) -> tuple[str, str]:
        """Return the text, with LF terminators and no byte-order mark, and the name of its encoding."""
        text, encoding = self._decode_bytes(self.read())
        # DOS programs end a file with Ctrl-Z, and some exports pad it with NULs.
        text = text.removeprefix("\ufeff").rstrip("\x1a\0")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        start = 0
        while len(text) - start > MAX_LINE_BYTES:
            if (end := text.rfind("\n", start, start + MAX_LINE_BYTES + 1)) < 0:
                raise self._make_line_length_error(text.count("\n", 0, start) + 1)
            start = end + 1
        return text, encoding

    def _decode_bytes(self, data: bytes) -> tuple[str, str]:
        encoding = "utf-8" if data.startswith(codecs.BOM_UTF8) else self.encoding
        if encoding is None:
            # UTF-16 without a byte-order mark can be valid UTF-8, but begins with NULs.
            if b"\0" not in data[:4]:
                try:
                    return data.decode(), "utf-8"
                except UnicodeDecodeError as error:
                    self._reject_damaged_utf8(data, error.start)
            # Only Excel's Macintosh format ends lines with a bare CR.
            candidates = ["mac_roman"] if b"\r" in data and b"\n" not in data else SINGLE_BYTE_ENCODINGS
            candidates = candidates + (UTF_16_ENCODINGS if b"\0" in data else [])
            match = charset_normalizer.from_bytes(
                data, cp_isolation=candidates, preemptive_behaviour=False
            ).best()
            if match is None:
                raise InputError(f"{self} is not text in a detectable encoding. {ENCODING_HINT}")
            encoding = match.encoding
        try:
            text = data.decode(encoding)
            text.encode()  # Some codecs yield lone surrogates, which Arrow rejects.
        except UnicodeError as error:
            raise InputError(f"{self} is not valid {encoding} ({error}). {ENCODING_HINT}") from None
        return text, codecs.lookup(encoding).name

    def _reject_damaged_utf8(self, data: bytes, error_offset: int) -> None:
        """Raise `InputError` if most non-ASCII bytes are valid UTF-8, which a code page would corrupt."""
        valid_text = data.decode(errors="ignore")
        valid_count = len(valid_text) - len(valid_text.encode("ascii", "ignore"))
        if valid_count > len(data) - len(valid_text.encode()):
            line = data.count(b"\n", 0, error_offset) + 1
            raise InputError(f"{self}, line {line}: invalid bytes in UTF-8 text. {ENCODING_HINT}")

    def _make_line_length_error(self, line: int) -> InputError:
        return InputError(
            f"{self}, line {line}: longer than the limit of {MAX_LINE_BYTES >> 20} MiB. "
            "Check that the file has one record on each line."
        )

    def _get_stored_size(self) -> int:
        if isinstance(self.location, Path):
            # A pipe has no size, so only the absolute limit applies.
            return self.location.stat().st_size or MAX_EXPANDED_BYTES
        if not self.location.exists():
            raise FileNotFoundError
        return self.location.root.getinfo(self.location.at).compress_size


def make_encoding_error(file: InputFile, line: int) -> InputError:
    return InputError(f"{file}, line {line}: this is not UTF-8 text. Save the file with the encoding UTF-8.")


def check_expansion(origin: str, stored_size: int, expanded_size: int) -> None:
    if expanded_size > MAX_EXPANDED_BYTES:
        raise InputError(f"{origin} is larger than the limit of {MAX_EXPANDED_BYTES >> 30} GiB.")
    if expanded_size > max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION_RATIO * stored_size):
        raise InputError(
            f"{origin} expands to more than the limit of {MAX_EXPANSION_RATIO} times its size. "
            "If it is valid, decompress it first."
        )


def open_directory(path: StrPath) -> Location:
    """Return the directory `path`, or the root of the zip file `path`."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.is_dir():
        return path
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise InputError(f"{path} is neither a directory nor a valid zip file.") from None
    check_expansion(str(path), path.stat().st_size, sum(member.file_size for member in archive.infolist()))
    return zipfile.Path(archive)


def list_input_files(path: StrPath) -> list[InputFile]:
    """Return the file `path`, or all data files in it if it is a directory or a zip file."""
    path = Path(path)
    if not path.is_dir() and path.suffix.lower() != ".zip":
        return [InputFile(path)]
    files = list(_walk_directory(open_directory(path)))
    if not files:
        raise InputError(f"{path} contains no data files.")
    return files


def list_entries(directory: Location) -> list[Location]:
    entries: list[Location] = [
        entry for entry in directory.iterdir() if not IGNORED_FILE_NAME.match(entry.name)
    ]
    return sorted(entries, key=str)


def _walk_directory(directory: Location) -> Iterator[InputFile]:
    for entry in list_entries(directory):
        yield from _walk_directory(entry) if entry.is_dir() else [InputFile(entry)]


def _normalize_newlines(block: bytes, line: int) -> bytes:
    if line == 1:
        block = block.removeprefix(codecs.BOM_UTF8)
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
