import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from hyperea import InputError
from hyperea.graphs import catalog
from tests.graphs.helpers import load_pair, summarize_pair
from tests.helpers import write_file


@pytest.fixture
def stop_release_server(small_pair, tmp_path, monkeypatch):
    """Serve a release from a local server, and yield a function that stops the server."""
    shutil.copytree(small_pair, "release/EN_FR_15K_V1")
    archive = Path(shutil.make_archive("release", "zip", ".", "release"))
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HYPEREA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    url = f"http://127.0.0.1:{server.server_port}/release.zip"
    monkeypatch.setitem(
        catalog.RELEASES,
        "openea",
        catalog.Release("release", url, hashlib.sha512(archive.read_bytes()).hexdigest()),
    )

    def stop_server():
        server.shutdown()
        server.server_close()

    yield stop_server
    stop_server()


def test_catalog_dataset_is_downloaded_once(stop_release_server, small_pair):
    first = load_pair("openea/EN_FR_15K_V1")
    stop_release_server()
    assert (
        summarize_pair(load_pair("openea/en_fr_15k_v1"))
        == summarize_pair(first)
        == summarize_pair(load_pair(small_pair))
    )


def test_partial_download_is_removed_and_corrupt_archive_is_replaced(
    stop_release_server, small_pair, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(SimpleHTTPRequestHandler, "copyfile", lambda _, file, out: out.write(file.read(999)))
        with pytest.raises(InputError, match="download failed"):
            load_pair("openea/EN_FR_15K_V1")
    assert not list(Path("cache/datasets").iterdir())
    write_file("cache/datasets/release.zip", Path("release.zip").read_bytes()[:999])
    assert summarize_pair(load_pair("openea/EN_FR_15K_V1")) == summarize_pair(load_pair(small_pair))


def test_download_error_explains_how_to_pass_a_local_copy(stop_release_server):
    write_file("release.zip", "something else")
    with pytest.raises(InputError, match="checksum"):
        load_pair("openea/EN_FR_15K_V1")
    stop_release_server()
    with pytest.raises(InputError, match=r"download failed.*pass the path"):
        load_pair("openea/EN_FR_15K_V1")
