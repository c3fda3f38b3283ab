import bz2
import gzip
import lzma

import pytest

from hyperea import InputError
from hyperea.graphs import read_graph
from hyperea.graphs.readers import files
from tests.graphs.readers.samples import NT, TSV
from tests.helpers import write_file


@pytest.mark.parametrize(
    ("suffix", "compress"), [("gz", gzip.compress), ("BZ2", bz2.compress), ("xz", lzma.compress)]
)
def test_compressed_files_are_read_unless_truncated(suffix, compress):
    data = compress(b"\xef\xbb\xbf" + NT.encode())
    assert len(read_graph(write_file(f"g.NT.{suffix}", data)).relation_triples) == 8
    with pytest.raises(InputError, match="truncated"):
        read_graph(write_file(f"g.nt.{suffix}", data[:-12]))


def test_size_limits_are_enforced():
    with pytest.raises(InputError, match="line 9: longer than the limit"):
        read_graph(write_file("long.tsv", TSV + "x" * (files.MAX_LINE_BYTES + 2)))
    with pytest.raises(InputError, match="the note of e1 is longer than the limit"):
        read_graph(write_file("value.csv", "id,note\ne1," + "x" * 5 * 2**20 + "\n"))
    with pytest.raises(InputError, match="expands to more than"):
        read_graph(write_file("bomb.nt.gz", gzip.compress((b" " * 2**20 + b"\n") * 80)))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "name",
    ["Köln", "Café", "Müller", "Ørsted", "São", "Straße", "l’eau", "£5", "€5", "“Best”", "a – b", "Bo"],
)
def test_encoding_is_detected(encoding, name):
    graph = read_graph(write_file("t.csv", f"id,name\r\n1,{name}\r\n".encode(encoding)))
    assert graph.values.to_pylist() == [name]


def test_mac_roman_is_detected_and_logged():
    graph = read_graph(write_file("t.csv", "id,name\r1,François\r2,Hélène\r".encode("mac_roman")))
    assert graph.values.to_pylist() == ["François", "Hélène"]
    assert "t.csv: decoded as mac-roman" in graph.log.files


def test_encoding_option_overrides_detection():
    path = write_file("t.csv", "id,name\n1,Łódź\n".encode("cp1250"))
    assert read_graph(path, encoding="cp1250").values.to_pylist() == ["Łódź"]
    with pytest.raises(InputError, match=r"t\.csv is not valid utf-8.*--source-encoding"):
        read_graph(path, encoding="utf-8")
    for encoding in ("unknown", "base64", ""):
        with pytest.raises(InputError, match="Unknown encoding"):
            read_graph(path, encoding=encoding)


def test_binary_file_is_rejected():
    with pytest.raises(InputError, match="not text in a detectable encoding"):
        read_graph(write_file("t.csv", bytes(range(256)) * 9 + b"\0"))


def test_windows_artifacts_are_ignored(tmp_path):
    directory = tmp_path / "graph"
    directory.mkdir()
    (directory / "a.csv").write_bytes(b"id,name\r\n1,Ann\r\n\x1a")
    for name in ("desktop.ini", "Thumbs.db", "a.csv\uf03aZone.Identifier"):
        (directory / name).write_text("[ZoneTransfer]\n")
    assert read_graph(directory).values.to_pylist() == ["Ann"]


def test_damaged_utf8_is_not_decoded_as_a_code_page():
    with pytest.raises(InputError, match="line 4: invalid bytes in UTF-8"):
        read_graph(write_file("t.csv", "id,name\n1,Köln\n2,Zürich\n".encode() + b"3,Caf\xe9\n"))
