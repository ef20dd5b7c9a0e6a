import base64
import hmac
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pipelines.core.errors import InputError
from tests.belts import DISCS, belt, jpeg
from tests.webapp.cast import work
from tests.webapp.posting import make_camera, post_frame
from webapp.fragments import alarms
from webapp.fragments.models import Alarm
from webapp.fragments.webhooks import check_allowed
from webapp.projects.models import Role
from webapp.tasks.models import Task


class Receiver(BaseHTTPRequestHandler):
    """Answers with its server's next status. For None, it hangs up."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.heard.append((self.path, self.headers, body))
        if status := next(self.server.statuses, 204):
            self.send_response(status)
            self.send_header("Location", "/plant/moved")
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.heard, server.statuses = [], iter(())
        server.url = f"http://127.0.0.1:{server.server_port}/plant"
        settings.WEBHOOK_URLS = [server.url]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def no_connections(monkeypatch):
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("It reached for a host."))


@pytest.fixture
def camera(owner, project):
    return make_camera(owner, project)


def hook(person, camera, url):
    return person.api("put", f"/cameras/{camera.pk}/webhook", {"url": url})


def wait_out_the_pause():
    Task.objects.update(not_before=None)
    work()


def test_an_oversize_frame_is_told_after_its_answer_and_signed(owner, member, camera, receiver):
    secret = hook(owner, camera, f"{receiver.url}/stop?belt=3").json()["secret"]
    post_frame(owner, camera, jpeg(belt(DISCS[:3])))
    frame = post_frame(owner, camera).json()
    assert (frame["alarm"]["state"], receiver.heard) == ("waiting", [])
    work()
    [(path, headers, body)] = receiver.heard
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    assert abs(int(headers["webhook-timestamp"]) - time.time()) < 300
    assert (path, json.loads(body)["data"]["lumps"]) == ("/plant/stop?belt=3", frame["lumps"][:1])
    assert owner.api("get", f"/frames/{frame['id']}").json()["alarm"]["state"] == "sent"
    setup, manager = f"/cameras/{camera.pk}/setup", member("manager", Role.MANAGER)
    assert secret in owner.browser.get(setup).text
    assert not any(text in manager.browser.get(setup).text for text in (secret, receiver.url))
    assert hook(owner, camera, receiver.url).json()["secret"] != secret


def test_a_failure_is_tried_again_later_and_a_redirect_is_not_followed(owner, camera, receiver):
    hook(owner, camera, receiver.url)
    receiver.statuses = iter([307, None, 500])
    post_frame(owner, camera)
    work()
    assert len(receiver.heard) == 1
    for _ in range(4):
        wait_out_the_pause()
    assert len({(path, headers["webhook-id"]) for path, headers, _ in receiver.heard}) == 1
    assert Alarm.objects.values_list("state", "tries").get() == ("sent", 4)


def test_a_receiver_that_stays_down_is_given_up_on(owner, camera, receiver, monkeypatch):
    monkeypatch.setattr(alarms, "MOST_WAITING", 1)
    hook(owner, camera, receiver.url)
    receiver.statuses = iter([503] * 20)
    post_frame(owner, camera)
    post_frame(owner, camera)
    for _ in range(8):
        wait_out_the_pause()
    outcomes = Alarm.objects.order_by("pk").values_list("state", "tries")
    assert list(outcomes) == [("failed", 1), ("failed", 6)]


def test_no_address_is_allowed_by_default_and_leave_can_be_withdrawn(
    owner, camera, settings, no_connections
):
    address = "https://plant.example/hooks"
    assert "FACETRY_WEBHOOK_URLS" in hook(owner, camera, address).json()["detail"]
    settings.WEBHOOK_URLS = [address]
    assert hook(owner, camera, address).status_code == 200
    settings.WEBHOOK_URLS = []
    post_frame(owner, camera)
    work()
    assert "has not allowed" in Alarm.objects.get(state="failed").outcome


def test_only_addresses_at_or_below_an_allowed_one_pass(settings, no_connections):
    settings.WEBHOOK_URLS = ["not an address", "https://plant.example/hooks/"]
    for address in ("https://PLANT.example:443/hooks", "https://plant.example/hooks/3?key=1"):
        assert check_allowed(address).host == "plant.example"
    for address in (
        "http://plant.example/hooks",
        "https://plant.example:8443/hooks",
        "https://plant.example.other.example/hooks",
        "https://plant.example@other.example/hooks",
        "https://plant.example/hooks-of-others",
        "https://plant.example/hooks/../admin",
        "https://plant.example/hooks/%2e%2e/admin",
        "https://plant.example/hooks\n",
        "https://plant.example:port/hooks",
        "plant.example/hooks",
    ):
        with pytest.raises(InputError):
            check_allowed(address)
