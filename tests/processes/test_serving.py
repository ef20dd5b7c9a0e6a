"""The `facetry` commands against a real server, through kills and restarts."""

import hashlib
import json
import shutil
import subprocess
from contextlib import closing, contextmanager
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


@pytest.fixture
def with_masks(tmp_path):
    (settings := tmp_path / "settings.toml").write_text('masks = "masks"')
    return ("--run", "isolate", "--settings", settings)


def command(arguments, **options):
    return subprocess.run(arguments, capture_output=True, text=True, timeout=240, **options)


def refusal(arguments):
    done = command(arguments)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    return done.stderr


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def long_worker(server):
    children = psutil.Process(server.process.pid).children(recursive=True)
    return next(child for child in children if "long" in child.cmdline())


def latest_task(api):
    [project] = api.get("/projects?name=Pushed").json()["items"]
    captures = api.get(f"/projects/{project['id']}/captures?state=running").json()["items"]
    return captures and api.get(f"/captures/{captures[0]['id']}/runs").json()["items"][0]


@contextmanager
def stuck_push(server, token, *arguments):
    """A push whose run has been claimed by a worker that cannot get on with it."""
    long_worker(server).suspend()
    with subprocess.Popen(server.push_command(token, *arguments)) as push, server.api(token) as api:
        wait_for(lambda: api.get("/projects?name=Pushed").json()["items"])
        wait_for(lambda: (run := latest_task(api)) and run["task"]["state"] == "running")
        yield push, f"/runs/{latest_task(api)['id']}"


def test_a_push_outlasts_a_killed_server_and_gets_what_the_local_command_gets(
    server, token, masked_vase, with_masks, tmp_path
):
    pushed, local = tmp_path / "pushed", tmp_path / "local"
    with stuck_push(server, token, masked_vase, *with_masks, "--out", pushed) as (push, _):
        family = psutil.Process(server.process.pid).children(recursive=True)
        worker = long_worker(server)
        server.kill()
        worker.resume()
        wait_for(lambda: not any(p.is_running() and p.status() != "zombie" for p in family))
        server.start()
    assert push.returncode == 0
    command([*FACETRY, "isolate", masked_vase, "--masks", masked_vase / "masks", "--out", local])
    results = [
        json.loads((out / "result.json").read_text()) | {"timings": 0} for out in (pushed, local)
    ]
    assert results[0] == results[1]
    assert contents(pushed).keys() == contents(local).keys()
    assert np.array_equal(np.load(pushed / "labels.npy"), np.load(local / "labels.npy"))


def test_a_run_outlasts_a_killed_worker(server, token, masked_vase, with_masks):
    with stuck_push(server, token, masked_vase, *with_masks) as (push, run):
        long_worker(server).kill()
    assert push.returncode == 0
    with server.api(token) as api:
        assert "The worker was killed" in api.get(run).json()["task"]["log"]


def test_cancelling_ends_the_process_that_does_the_work(server, token, masked_vase, with_masks):
    with (
        stuck_push(server, token, masked_vase, *with_masks) as (push, run),
        server.api(token) as api,
    ):
        worker = long_worker(server)
        api.post(f"{run}/cancel")
        wait_for(lambda: not worker.is_running())
    assert push.returncode == 2


def test_pushing_again_sends_only_what_is_new(server, token, masked_vase, tmp_path):
    command(server.push_command(token, masked_vase))
    copy = shutil.copytree(masked_vase, tmp_path / "vase", copy_function=shutil.copyfile)
    (copy / "notes.txt").write_text("Found in 1923.")
    assert "Sent 1 of" in command(server.push_command(token, copy)).stderr


def test_a_push_resumes_a_file_when_the_server_comes_back(server, token, tmp_path):
    (folder := tmp_path / "large").mkdir()
    with (folder / "cloud.bin").open("wb") as file:
        file.truncate(300 * 2**20)
    arguments = server.push_command(token, folder)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as push:
        part = wait_for(lambda: next((server.data / "uploads").glob("*"), None))
        wait_for(lambda: part.stat().st_size)
        psutil.Process(push.pid).suspend()
        server.kill()
        assert 0 < part.stat().st_size < 300 * 2**20
        server.start()
        psutil.Process(push.pid).resume()
        assert "Sent 1 of 1 files" in push.stderr.read()
    assert push.returncode == 0
    assert not any((server.data / "uploads").iterdir())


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


@pytest.mark.skipif(not shutil.which("redis-server"), reason="Redis is not installed.")
def test_a_separate_worker_takes_runs_from_redis(masked_vase, with_masks, tmp_path):
    socket = tmp_path / "redis"
    redis = ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""]
    helpers = [subprocess.Popen(redis, stdout=subprocess.DEVNULL)]
    try:
        wait_for(socket.exists)
        server = Server(tmp_path, REDIS_URL=f"unix://{socket}")
        token = server.add_user("scanner")[-1]
        helpers.append(subprocess.Popen([*FACETRY, "worker"], env=server.environment))
        with server:
            assert command(server.push_command(token, masked_vase, *with_masks)).returncode == 0
    finally:
        for helper in reversed(helpers):
            helper.terminate()
            helper.wait()
