"""The people in these tests, and a worker that runs in the test's own process."""

import base64
import io
import zipfile
from pathlib import Path

from django.test import Client

from webapp.datasets.models import Dataset
from webapp.projects.models import Token, User
from webapp.runs.models import Run
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane

TUS = {"Tus-Resumable": "1.0.0"}
CHUNK = "application/offset+octet-stream"


def work(*lanes):
    """Perform every queued task, and those that they queue."""
    while attempt := next(filter(None, map(Attempt.claim, lanes or Lane.values)), None):
        attempt.perform()


def files_in(folder, name=None):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {f"{name or folder.name}/{p.relative_to(folder)}": p.read_bytes() for p in paths}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


class Person:
    def __init__(self, name):
        self.user = User.objects.filter(username=name).first() or User.objects.create_user(name)
        self.token = Token(user=self.user, name="tests").issue()
        self.program = Client(headers={"Authorization": f"Bearer {self.token}"})
        self.browser = Client()
        self.browser.force_login(self.user)

    def api(self, method, path, body=None):
        send = getattr(self.program, method)
        if body is None:
            return send(f"/api{path}")
        return send(f"/api{path}", body, content_type="application/json")

    def begin_upload(self, project, size, chunk=b"", key=None):
        headers = TUS | {"Upload-Length": str(size)}
        if key:
            headers["Upload-Metadata"] = f"key {base64.b64encode(key.encode()).decode()}"
        return self.program.post(
            f"/api/projects/{project.pk}/uploads", chunk, CHUNK, headers=headers
        )

    def append(self, location, offset, chunk):
        return self.program.patch(location, chunk, CHUNK, headers=TUS | {"Upload-Offset": offset})

    def upload(self, project, files):
        """Path -> SHA-256."""
        return {
            path: self.begin_upload(project, len(content), content)["Upload-Sha256"]
            for path, content in (files_in(files) if isinstance(files, Path) else files).items()
        }

    def offer(self, project, files, capture=None, kind="capture"):
        """Upload the files and ask for their delivery."""
        hashes = self.upload(project, files)
        body = {"files": hashes, "capture": capture and capture.pk, "kind": kind}
        return self.api("post", f"/projects/{project.pk}/deliveries", body)

    def delivery(self, project, files, capture=None, kind="capture"):
        queued = self.offer(project, files, capture, kind).json()
        work()
        return self.api("get", f"/deliveries/{queued['id']}").json()

    def deliver(self, project, files, capture=None, kind="capture"):
        delivery = self.delivery(project, files, capture, kind)
        assert delivery["task"]["state"] == "succeeded", delivery
        return [Dataset.objects.get(pk=pk) for pk in delivery["captures"]]

    def start(self, capture, job="isolate", parent=None, inputs=None, **settings):
        body = {"settings": settings, "parent": parent and parent.pk, "inputs": inputs or {}}
        return self.api("post", f"/captures/{capture.pk}/runs/{job}", body)

    def finish(self, response):
        assert response.status_code == 202, response.json()
        work()
        return Run.objects.get(pk=response.json()["id"])

    def isolate(self, capture):
        run = self.finish(self.start(capture, masks="masks"))
        assert run.task.has_succeeded, run.task.error
        return run
