"""The commands that keep data, against a server that is being written to."""

import itertools
import shutil
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from benchmarks.server import FACETRY, Server, wait_for
from benchmarks.services import ObjectStore, Postgres, find_program
from tests.deployment.traffic import TUS
from webapp.cli import main

pytestmark = pytest.mark.xdist_group("keeping")


def command(*words, status=0, environment=None):
    done = subprocess.run([*FACETRY, *words], capture_output=True, text=True, env=environment)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def deliver(api, name):
    content = name.encode()
    sent = api.post(
        "/projects/1/uploads", content=content, headers=TUS | {"Upload-Length": str(len(content))}
    )
    files = {f"{name}/note.txt": sent.headers["Upload-Sha256"]}
    return api.post("/projects/1/deliveries", json={"files": files}).raise_for_status().json()["id"]


@contextmanager
def delivering(api, name="note"):
    """Yields the ids of the deliveries that the server has acknowledged so far."""
    stop, acknowledged = threading.Event(), []

    def go_on():
        for number in itertools.takewhile(lambda _: not stop.wait(0.2), itertools.count()):
            acknowledged.append(deliver(api, f"{name} {number}"))

    with ThreadPoolExecutor(1) as pool:
        going = pool.submit(go_on)
        try:
            wait_for(lambda: acknowledged or going.done())
            yield acknowledged
        finally:
            stop.set()
    going.result()


def assert_served(api, deliveries):
    for number in deliveries:
        [capture] = wait_for(lambda n=number: api.get(f"/deliveries/{n}").json()["captures"])
        capture = api.get(f"/captures/{capture}").json()
        note = api.get(f"/versions/{capture['version']['id']}/files/note.txt")
        assert note.text == capture["name"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site")) as server:
        token = server.add_user("keeper")[-1]
        api = server.api(token)
        api.post("/projects", json={"name": "Museum"})
        path = f"/deliveries/{deliver(api, 'first')}"
        wait_for(lambda: api.get(path).json()["captures"])
        yield server, token


def test_a_project_is_exported_imported_binned_and_erased(site, tmp_path, capsys):
    def run(*words, project="Copy", status=0):
        where = ["--url", site[0].url, "--token", site[1], "--project", project]
        assert main([*map(str, words), *where]) == status
        return "".join(capsys.readouterr())

    run("export-project", "--out", tmp_path / "museum.zip", project="Museum")
    zipfile.ZipFile(tmp_path / "museum.zip").extractall(tmp_path / "museum")
    assert (tmp_path / "museum/datasets/first/files/note.txt").read_text() == "first"
    assert "keeper (owner)" in run("import-project", tmp_path / "museum")
    assert "not empty" in run("import-project", tmp_path / "museum.zip", status=2)

    run("bin", "put", "--capture", "first")
    assert run("bin") == "first\n"
    assert "--yes" in run("bin", "erase", "--capture", "first", status=2)
    run("bin", "erase", "--capture", "first", "--yes")
    assert run("bin") == ""
    for action in ("put", "restore", "put"):
        run("bin", action)
    run("bin", "erase", "--yes")
    assert "Nothing in the bin" in run("bin", "restore", status=2)


def test_a_backup_of_a_busy_server_restores_and_mends(site, tmp_path):
    (server, token), backup, restored = site, tmp_path / "backup", Server(tmp_path)
    with delivering(server.api(token)) as acknowledged:
        before = list(acknowledged)
        command("backup", backup, "--data", server.data)
    assert len(acknowledged) > len(before)

    assert "has accounts already" in command("restore", backup, "--data", server.data, status=2)
    command("restore", backup, "--data", restored.data)
    with restored, restored.api(token) as api:
        assert_served(api, [*before, deliver(api, "later")])
    assert (restored.data / "secret-key").read_text() == (server.data / "secret-key").read_text()

    notes = {path.read_bytes(): path for path in restored.data.glob("blobs/1/*/*")}
    for name in (b"first", b"note 0", b"later"):
        notes[name].unlink()
    notes[b"note 0"].write_bytes(b"note !")
    orphan = shutil.copy(notes[b"note 0"], notes[b"first"].with_name(notes[b"first"].name[:2] * 32))
    mend = ["--data", restored.data, "--mend-from", backup, "--remove-orphans"]
    report = command("check", *mend, status=1)
    assert "3 faulty, 1 orphan" in report
    assert "Mended 2 files" in report
    assert "\tnote.txt of later, in Museum" in report
    assert (notes[b"note 0"].read_bytes(), orphan.exists()) == (b"note 0", False)


@pytest.mark.skipif(not find_program("weed"), reason="SeaweedFS is not installed.")
def test_a_backup_moves_to_postgresql_and_s3_and_back(site, tmp_path):
    (small, token), first, second = site, tmp_path / "first", tmp_path / "second"
    command("backup", first, "--data", small.data)
    with Postgres() as postgres, ObjectStore() as store:
        large = Server(tmp_path, DATABASE_URL=postgres.url, **store.environment)
        command("restore", first, environment=large.environment)
        with large, large.api(token) as api:
            assert_served(api, [1])
            with delivering(api, "moved") as acknowledged:
                before = list(acknowledged)
                command("backup", second, environment=large.environment)
        bucket = {"Bucket": store.BUCKET}
        lost = store.client().list_objects_v2(**bucket)["Contents"][0]["Key"]
        store.client().delete_object(**bucket, Key=lost)
        store.client().put_object(**bucket, Key=f"1/00/{'0' * 64}", Body=b"orphan")
        report = command(
            "check", "--quick", "--remove-orphans", status=1, environment=large.environment
        )
        assert f"missing\t{lost}" in report
        assert "Removed 1 orphan" in report

    (tmp_path / "back").mkdir()
    command("restore", second, "--data", (back := Server(tmp_path / "back")).data)
    with back, back.api(token) as api:
        assert_served(api, [1, *before])
