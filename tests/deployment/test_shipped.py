"""The deployment as it is shipped, used through its proxy."""

import json
import re
import sys
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.deployment import Deployment
from benchmarks.server import FACETRY, wait_for
from benchmarks.services import DEPLOY
from tests.deployment.driving import command, running
from tests.deployment.reporting import push_run_and_report
from tests.deployment.traffic import TUS

pytestmark = pytest.mark.xdist_group("shipped")


@pytest.fixture(scope="module")
def site(tmp_path_factory, masked_vase):
    with running(Deployment(tmp_path_factory.mktemp("shipped")), masked_vase) as site:
        yield site
    assert "Traceback" not in site.server.log.read_text()


def log_lines(site):
    lines = site.server.log.read_text().splitlines()
    return [json.loads(line) for line in lines if line.startswith("{")]


def metric(site, name, **labels):
    families = text_string_to_metric_families(site.api.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(each.value for each in samples if (each.name, each.labels) == (name, labels))


def test_an_upload_becomes_a_report(site, masked_vase, tmp_path):
    push_run_and_report(site.server, site.token, masked_vase, tmp_path)


def test_djangos_checks_for_deployment_find_nothing(site):
    check = [sys.executable, DEPLOY.parent / "manage.py", "check", "--deploy"]
    settings = site.server.environment | {"DJANGO_SETTINGS_MODULE": "webapp.settings"}
    done = command([*check, "--database", "default"], env=settings)
    assert done.stdout + done.stderr == "System check identified no issues (0 silenced).\n"


def test_a_browser_sets_its_password_over_tls_and_the_secret_stays_out_of_the_log(site):
    path = site.server.add_user("annotator")[1]
    with site.server.http() as browser:
        form = browser.get(path)
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[1]
        fields = dict.fromkeys(re.findall(r'name="(\w*password\w*)"', form.text), "a long one, 47")
        origin = {"Origin": site.server.url}
        done = browser.post(path, data=fields | {"csrfmiddlewaretoken": token}, headers=origin)
        assert done.status_code == 302
        assert {cookie.secure for cookie in browser.cookies.jar} == {True}
        assert "annotator" in browser.get("/account").text
        assert browser.get("/static/site.js").headers["Content-Encoding"] == "gzip"
    assert "max-age=31536000" in done.headers["Strict-Transport-Security"]
    logs = site.server.log.read_text() + site.server.proxy.log.read_text()
    assert path.rpartition("/")[2] not in logs


def test_plain_http_leads_to_tls(site):
    for port in (site.server.proxy.plain_port, site.server.port):
        assert httpx.get(f"http://127.0.0.1:{port}/login").next_request.url.scheme == "https"


def test_the_proxy_passes_a_chunk_on_before_it_is_whole_however_large(site):
    length = {"Upload-Length": str(2**29)}
    begun = site.api.post(f"/projects/{site.project}/uploads", headers=TUS | length)
    path = begun.headers["Location"]
    promise = {"Content-Length": 2**29, "Upload-Offset": 0, "Authorization": f"Bearer {site.token}"}
    broken = HTTPSConnection("127.0.0.1", site.server.proxy.port, context=site.server.tls)
    broken.request("PATCH", path, bytes(2**22), TUS | promise)
    wait_for(
        lambda: int(site.api.head(site.server.url + path, headers=TUS).headers["Upload-Offset"])
    )
    broken.close()


def test_requests_and_tasks_are_logged_as_json_with_the_address_that_the_proxy_saw(site):
    site.api.get(f"/captures/{site.capture}/runs", headers={"X-Forwarded-For": "198.51.100.7"})
    request = [line for line in log_lines(site) if "route" in line][-1]
    assert request["route"] == "/api/captures/<int:capture_id>/runs"
    assert (request["ids"], request["status"]) == ({"capture_id": site.capture}, 200)
    assert (request["address"], type(request["user"])) == ("127.0.0.1", int)
    run = wait_for(lambda: [line for line in log_lines(site) if line.get("lane") == "long"])[0]
    assert (run["state"], run["queue"], run["attempt"]) == ("succeeded", "cpu", 1)


def test_metrics_count_the_requests_of_every_process(site):
    before = metric(site, "facetry_request_seconds_count", route="/login")
    for _ in range(20):  # A new connection may reach any of them.
        with closing(HTTPConnection("127.0.0.1", site.server.port)) as direct:
            direct.request("GET", "/login", headers={"X-Forwarded-Proto": "https"})
            assert direct.getresponse().status == 200
    assert metric(site, "facetry_request_seconds_count", route="/login") == before + 20
    assert metric(site, "facetry_queue_workers", lane="long", queue="gpu") == 1


def test_a_run_that_needs_a_network_waits_for_the_gpu_worker_and_the_operator_is_told(site):
    gpu_worker = site.server.workers[1]
    gpu_worker.terminate()
    gpu_worker.wait()
    waiting = site.start_run(masks=None)
    site.assert_finishes_once(site.start_run(), attempts=1)
    assert site.get(waiting)["task"]["state"] == "queued"
    assert metric(site, "facetry_queue_waiting", lane="long", queue="gpu") == 1
    asking = [*FACETRY, "status", "--url", site.server.url, "--token", site.token]
    told = command(asking, env=site.server.environment).stdout
    assert "\tCPU\tcpu\t" in told
    assert "facetry worker --queues gpu" in told

    # Having no weights, this one fails the run as soon as it has it.
    site.server.add_worker("gpu-worker --lanes long", FACETRY_WEIGHTS=str(site.data))
    assert "FACETRY_WEIGHTS" in site.wait_for_end(waiting)["error"]
