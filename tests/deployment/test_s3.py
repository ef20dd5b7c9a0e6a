"""Files in a real S3-compatible server, with a worker that shares no folder with the web server."""

import hashlib

import psutil
import psycopg
import pytest

from benchmarks.deployment import Deployment
from benchmarks.server import FACETRY, wait_for
from benchmarks.services import ObjectStore, find_program
from tests.deployment.driving import command
from tests.deployment.reporting import push_run_and_report
from tests.deployment.traffic import TUS

pytestmark = [
    pytest.mark.xdist_group("s3"),
    pytest.mark.skipif(not find_program("weed"), reason="SeaweedFS is not installed."),
]


class OnTwoHosts(Deployment):
    def add_worker(self, worker):
        return super().add_worker(worker, FACETRY_DATA=str(self.data.with_name("other host")))


@pytest.fixture(scope="module")
def store():
    with ObjectStore() as store:
        yield store


@pytest.fixture(scope="module")
def server(tmp_path_factory, store):
    folder, workers = tmp_path_factory.mktemp("s3"), ["cpu-worker --lanes short long"]
    with OnTwoHosts(folder, workers, web="--processes 1", **store.environment) as server:
        yield server


@pytest.fixture(scope="module")
def token(server):
    return server.add_user("manager")[-1]


def upload(api, content):
    project = api.post("/projects", json={"name": f"{len(content)} bytes"}).json()["id"]
    about = TUS | {"Upload-Length": str(len(content))}
    return project, api.post(f"/projects/{project}/uploads", headers=about)


def test_an_upload_becomes_a_report_and_no_host_keeps_the_files(
    server, token, masked_vase, tmp_path
):
    capture = push_run_and_report(server, token, masked_vase, tmp_path)
    with server.api(token) as api:
        version = api.get(f"/captures/{capture}").json()["version"]["id"]
        run = api.get(f"/captures/{capture}/runs").json()["items"][0]["id"]
        photo = api.get(f"/captures/{capture}/labels").json()["items"][1]
        original = (tmp_path / "urn" / photo["path"]).read_bytes()
        assert api.get(f"/versions/{version}/files/{photo['path']}").content == original
        for path in (
            f"/versions/{version}/pictures/thumbnail/{photo['path']}",
            f"/revisions/{photo['latest']['id']}/labels",
            f"/revisions/{photo['latest']['id']}/picture",
            f"/runs/{run}/preview-labels",
            f"/runs/{run}/portrait",
        ):
            assert api.get(path).raise_for_status().content
    assert not any(server.data.parent.glob("*/blobs"))
    assert "Traceback" not in server.log.read_text()


def test_a_large_file_outlasts_an_outage_of_the_store(server, token, store):
    content = bytes(range(256)) * 80_000  # Large enough to be sent on in parts.
    with server.api(token) as api:
        project, begun = upload(api, content)
        url = server.url + begun.headers["Location"]
        store.stop()
        try:
            refused = api.patch(url, content=content, headers=TUS | {"Upload-Offset": "0"})
            checked = command([*FACETRY, "check"], env=server.environment)
        finally:
            store.start()
        assert (checked.returncode, "storage does not answer" in checked.stderr) == (2, True)
        assert refused.status_code == 503
        assert refused.json()["detail"].startswith("The file storage did not answer.")
        sha256 = wait_for(lambda: api.head(url, headers=TUS).headers.get("Upload-Sha256"), pause=1)
    assert sha256 == hashlib.sha256(content).hexdigest()
    stored = store.client().get_object(Bucket=store.BUCKET, Key=f"{project}/{sha256[:2]}/{sha256}")
    assert stored["Body"].read() == content


def test_a_backup_moves_a_running_site_from_its_bucket_to_a_disk(server, token, tmp_path):
    def facetry(*words, **settings):
        done = command([*FACETRY, *words], env=server.environment | settings)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    with server.api(token) as api:
        upload(api, b"")
    checked = facetry("check")
    facetry("backup", tmp_path / "backup")
    with psycopg.connect(server.postgres.url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE restored")
    elsewhere = {
        "DATABASE_URL": server.postgres.url.removesuffix("postgres") + "restored",
        "FACETRY_DATA": str(tmp_path / "restored"),
        "FACETRY_S3_BUCKET": "",
    }
    facetry("restore", tmp_path / "backup", **elsewhere)
    assert "0 faulty, 0 orphans" in checked
    assert facetry("check", **elsewhere) == checked
    facetry("adduser", "newcomer", **elsewhere)


def test_every_service_keeps_to_loopback(server, store):
    for service in (store, server.postgres, server.redis, server.proxy):
        connections = psutil.Process(service.process.pid).net_connections()
        ends = {end.ip for each in connections for end in (each.laddr, each.raddr) if end}
        assert ends == {"127.0.0.1"}, service.program
