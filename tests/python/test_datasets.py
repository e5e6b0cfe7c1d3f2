import functools
import hashlib
import http.server
import threading

import graphmetry as gm
import numpy as np
import pytest


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """A server on loopback with a made-up file in the place of the mammals."""
    for name in ("GRAPHMETRY_DATA", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
    file = tmp_path / "served/graph_space/mammals_grooming.npy"
    file.parent.mkdir(parents=True)
    np.save(file, [np.diag([2.0, 0], 1), np.diag([1.0, 3], -1)])
    checksum = hashlib.sha256(file.read_bytes()).hexdigest()
    monkeypatch.setitem(gm.datasets._CHECKSUMS, "graph_space/mammals_grooming.npy", checksum)
    handler = functools.partial(QuietHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield file, {"url": f"http://127.0.0.1:{server.server_port}/", "cache": tmp_path / "cache"}
        server.shutdown()


def test_a_file_is_downloaded_once(origin):
    file, where = origin
    first = gm.datasets.load_mammals(**where)
    assert (list(first.sizes), first.directed, first.edges[0][1, 0]) == ([2, 3], False, 2)
    file.unlink()
    assert len(gm.datasets.load_mammals(**where)) == 2


def test_a_changed_or_missing_file_is_refused(origin, tmp_path, monkeypatch):
    file, where = origin
    file.write_bytes(b"other")
    with pytest.raises(ValueError, match="does not match the known hash"):
        gm.datasets.load_mammals(**where)
    assert not list(where["cache"].rglob("*.npy"))
    with pytest.raises(OSError, match=r"could not download .*football_ppn.npy.*GRAPHMETRY_DATA"):
        gm.datasets.load_football(**where)
    file.parent.rename(tmp_path / "mammals")
    monkeypatch.setenv("GRAPHMETRY_DATA", str(tmp_path))
    with pytest.raises(ValueError, match="checksum differs"):
        gm.datasets.load_mammals(**where)


def test_the_published_files(data):
    football, mammals, brains = (
        gm.datasets.load_football(),
        gm.datasets.load_mammals(),
        gm.datasets.load_connectomes(),
    )
    assert (len(football), football.covariates["goals"].sum()) == (128, 169)
    assert (len(mammals), mammals.sizes.min(), mammals.sizes.max()) == (26, 4, 18)
    assert (len(brains), set(brains.sizes), brains.covariates["Class"].sum()) == (86, {28}, 40)
