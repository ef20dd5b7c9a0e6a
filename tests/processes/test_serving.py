"""The `facetry` commands against a real server."""

import hashlib
import shutil
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import httpx
import numpy as np
import psutil
import pytest

from benchmarks.server import FACETRY, Server, free_port, wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def token(server):
    return server.add_user("scanner")[-1]


def command(arguments, **options):
    return subprocess.run(arguments, capture_output=True, text=True, timeout=240, **options)


def refusal(arguments):
    done = command(arguments)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    return done.stderr


def test_pushing_again_sends_only_what_is_new(server, token, masked_vase, tmp_path):
    command(server.push_command(token, masked_vase))
    copy = shutil.copytree(masked_vase, tmp_path / "vase", copy_function=shutil.copyfile)
    (copy / "notes.txt").write_text("Found in 1923.")
    assert "Sent 1 of" in command(server.push_command(token, copy)).stderr


@pytest.mark.parametrize("ending", ["closes", "hangs"])
def test_an_upload_goes_on_from_the_middle_of_a_broken_chunk(server, token, ending):
    content, tus = np.random.default_rng(0).bytes(2**21), {"Tus-Resumable": "1.0.0"}
    with server.api(token) as api, closing(HTTPConnection("127.0.0.1", server.port)) as broken:
        project = api.post("/projects", json={"name": ending}).json()["id"]
        length = {"Upload-Length": str(len(content))}
        path = api.post(f"/projects/{project}/uploads", headers=tus | length).headers["Location"]
        chunk = tus | {"Content-Type": "application/offset+octet-stream", "Upload-Offset": "0"}
        promise = {"Content-Length": len(content), "Authorization": f"Bearer {token}"}
        broken.request("PATCH", path, content[: 2**20], chunk | promise)
        url = server.url + path
        wait_for(lambda: api.head(url, headers=tus).headers["Upload-Offset"] == str(2**20))
        if ending == "closes":
            broken.close()
        rest = api.patch(
            url, content=content[2**20 :], headers=chunk | {"Upload-Offset": "1048576"}
        )
    assert rest.headers["Upload-Sha256"] == hashlib.sha256(content).hexdigest()


def test_mistakes_are_named(server, token, masked_vase, tmp_path):
    assert "does not know this token" in refusal(server.push_command("wrong", masked_vase))
    assert "no such file" in refusal(server.push_command(token, tmp_path / "missing"))
    assert "is in use" in refusal([*FACETRY, "serve", "--port", str(server.port)])
    beside = [*FACETRY, "serve", "--port", str(free_port()), "--data", server.data]
    assert "already serving" in refusal(beside)
    assert "already exists" in refusal([*FACETRY, "adduser", "scanner", "--data", server.data])


def test_the_operator_lets_a_locked_out_user_in_again(server, token):
    printed = command([*FACETRY, "adduser", "scanner", "--reset", "--data", server.data]).stdout
    assert "Welcome, scanner" in httpx.get(server.url + printed.split()[-1]).text


def test_the_server_is_on_loopback_and_its_docs_need_no_cdn(server):
    [serving] = [
        connection.laddr.ip
        for child in psutil.Process(server.process.pid).children()
        for connection in child.net_connections()
        if connection.status == "LISTEN"
    ]
    assert serving == "127.0.0.1"
    assert "//" not in httpx.get(f"{server.url}/api/docs").text
