"""Exporting a project, and importing it again."""

import io
import json
import re
from datetime import timedelta

import numpy as np
from PIL import Image

from tests.webapp.cast import unzipped, work, zipped
from tests.webapp.labelling import photos_of, save, stripe
from tests.webapp.route_tables import rolled_back
from webapp.annotations.models import LabelRevision
from webapp.datasets import blobs
from webapp.datasets.models import Blob
from webapp.keeping import archive, graph, rows
from webapp.projects import people
from webapp.projects.models import Activity, Invitation, User
from webapp.tasks.models import ACTIVE, Task


def export(person, project):
    order = person.api("post", f"/projects/{project.pk}/project-exports").json()
    work("short")
    return unzipped(person.api("get", f"/project-exports/{order['id']}/download"))


def bring(person, files, **options):
    """A new project, and the task that imported into it."""
    project = people.create_project(person.user, "Copy")
    content = zipped(files)
    hashes = {"export.zip": person.begin_upload(project, len(content), content)["Upload-Sha256"]}
    body = {"files": hashes, **options}
    order = person.api("post", f"/projects/{project.pk}/project-imports", body).json()
    work("short")
    return project, person.api("get", f"/project-imports/{order['id']}").json()["task"]


def changed(files, table, **values):
    """With these values in the table's last row."""
    *earlier, last = files[name := f"records/{table}.jsonl"].splitlines()
    return files | {name: b"\n".join([*earlier, json.dumps(json.loads(last) | values).encode()])}


def content_of(project):
    """Every row that travels, with its place among its kind for each id, and a file's hash."""
    tables = [table for table in archive.travelling() if table is not Activity]
    read = {t: list(rows.read(graph.rows(t, project.pk), archive.fields(t))) for t in tables}
    names = {t: {row["id"]: place for place, row in enumerate(read[t])} for t in tables}
    names[Blob] = dict(project.blobs.values_list("pk", "sha256"))
    names[User] = {user.pk: user.username.split()[0] for user in User.objects.all()}
    names[Task] = dict(Task.objects.values_list("pk", "created"))
    for table in tables:
        for row in read[table]:
            row["id"] = None
            for key in (key for key in graph.keys_of(table) if row.get(key.name)):
                row[key.name] = names[graph.target(key)][row[key.name]]
    return read


def test_every_table_has_a_place_and_no_secret_travels():
    assert {*graph.owned(), *graph.OF_THE_SITE} == set(graph.tables())
    assert {table._meta.label for table in graph.owned()} >= archive.STAYING
    assert {str(f) for table in graph.owned() for f in rows.fields_of(table)} >= archive.WITHHELD
    risky = re.compile(
        "secret|salt|token|digest|password|url|webhook|link|handler|function|builder"
    )
    tables = [*archive.travelling(), *archive.REFERENCED]
    assert [str(f) for t in tables for f in archive.fields(t) if risky.search(f.name)] == []
    assert {table._meta.pk.get_internal_type() for table in tables} == {"BigAutoField"}


def test_a_project_of_every_kind_of_record_comes_back_whole(site, owner, outsider, monkeypatch):
    monkeypatch.setattr("webapp.tasks.asking.PATIENCE", timedelta(0))  # No worker will answer.
    run = site.run
    project = run.project
    project.cameras.update(webhook="https://example.org/hidden-hook")
    files = export(owner, project)

    copy, task = bring(outsider, files)

    assert task["state"] == "succeeded", task["error"]
    assert content_of(copy) == content_of(project)
    assert [str(each) for each in copy.memberships.all()] == ["outsider, owner of Copy"]
    assert {(r.author.username, r.author.is_active) for r in copy.runs.all()} == {
        ("owner (imported)", False)
    }
    theirs = Task.objects.filter(pk__gt=copy.imports.get().task_id, handler="")
    assert theirs.exists()
    assert not theirs.filter(state__in=ACTIVE).exists()
    everything = b"".join(files.values())
    for secret in ("hidden-hook", Invitation.objects.get().digest, "webapp.", owner.user.password):
        assert secret.encode() not in everything
    for table in archive.travelling():
        for record in graph.rows(table, copy.pk)[:2] if hasattr(table, "get_absolute_url") else []:
            page = outsider.browser.get(record.get_absolute_url(), follow=True)
            assert page.status_code == 200, record
    again = outsider.isolate(copy.datasets.get(name="vase"))
    assert (
        again.files.get(path="labels.npy").blob.sha256
        == run.files.get(path="labels.npy").blob.sha256
    )


def test_an_export_can_be_read_without_facetry_and_keeps_blind_work_blind(
    owner, member, capture, masked_vase
):
    project, (first, second, *_) = capture.project, photos_of(capture)
    annotator, heir = member("annotator"), member("heir", "owner")
    for name in ("annotator", "heir"):
        project.datasets.get().assignments.create(assignee=people.find_user(name), blind=True)
    approved = save(owner, first)
    owner.api("put", f"/revisions/{approved['id']}/state", {"state": "approved"})
    save(annotator, second)

    files = export(owner, project)

    assert files[f"datasets/vase/files/{first.path}"] == (masked_vase / first.path).read_bytes()
    [mask] = [content for path, content in files.items() if re.search("(truth|labels)/masks", path)]
    assert (np.array(Image.open(io.BytesIO(mask))) == stripe(first)).all()
    assert files["datasets/vase/truth/classes.txt"].split() == [b"background", b"object"]
    assert heir.api("post", f"/projects/{project.pk}/project-exports").status_code == 403
    assert heir.api("get", f"/project-exports/{project.exports.get().pk}").status_code == 403

    for is_operator, sheet_owner in ((False, "annotator (imported)"), (True, "annotator")):
        people.change_account(None, owner.user, is_operator=is_operator)
        copy, _ = bring(owner, files, same_people=is_operator)
        revisions = LabelRevision.objects.filter(project=copy).order_by("pk")
        assert list(revisions.values_list("author__username", "sheet__owner__username")) == [
            ("owner", None),
            (sheet_owner, sheet_owner),
        ]
        assert annotator.api("get", f"/projects/{copy.pk}").status_code == 404


def test_a_changed_archive_is_refused_or_made_harmless(owner, outsider, run, subtests):
    files = export(owner, run.project)
    photo = next(path for path in files if "/files/images/" in path)
    manifest = json.loads(files["project.json"])
    elsewhere = blobs.store_bytes(people.create_project(owner.user, "Other").pk, b"private")
    refused = {
        "not an exported project": {"a.txt": b"a", "b.txt": b"b"},
        "newer Facetry": files | {"project.json": json.dumps(manifest | {"version": 2})},
        "missing or changed": files | {photo: b"another photo"},
        "not take such records": files | {"records/projects.membership.jsonl": b"{}"},
        "no such dataset": changed(files, "runs.run", dataset=10**6),
        "no such blob": changed(files, "runs.runfile", blob=elsewhere.pk),
        "no such parent": changed(files, "runs.run", parent=run.pk),
        "no version of its own": changed(files, "datasets.dataset", current=None),
        "leads outside": changed(files, "datasets.versionfile", path="../../facetry.sqlite3"),
        "no job called": changed(files, "runs.run", job="os:system"),
        "not a valid choice": changed(files, "datasets.dataset", kind="other"),
        "contradict": changed(files, "projects.labelclass", value=0),
        "damaged": files | {"records/runs.run.jsonl": b"[1"},
    }
    for cause, archived in refused.items():
        with subtests.test(cause), rolled_back():
            copy, task = bring(outsider, archived)
            assert cause in task["error"]
            assert not copy.datasets.exists()

    files = changed(files, "tasks.task", handler="os:abort", state="queued")
    files = changed(files, "runs.run", project=run.project_id)
    files = changed(files, "projects.user", is_active=True, is_operator=True)
    files = changed(files, "projects.activity", link="https://example.org")
    findings = {"geometry_files": ["/etc/passwd", "a/../../b", "..a"]}
    copy, _ = bring(outsider, changed(files, "datasets.datasetversion", findings=findings))
    imported = copy.runs.get()
    assert (imported.task.state, imported.task.handler) == ("failed", "")
    assert (imported.author.is_active, imported.author.is_operator) == (False, False)
    assert imported.version.findings["geometry_files"] == ["_etc/passwd", "a/_/_/b", "..a"]
    assert not copy.activity.filter(link__contains="example").exists()

    for body, status in (({}, 422), ({"same_people": True}, 403)):
        path = f"/projects/{copy.pk}/project-imports"
        body |= {"files": {"a.zip": copy.blobs.first().sha256}}
        assert outsider.api("post", path, body).status_code == status
