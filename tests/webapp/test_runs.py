import hashlib
import io

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from pipelines.files.geometry_io import read_geometry
from pipelines.scoring.overlap import overlap
from tests.webapp.cast import files_in, unzipped, work
from webapp.runs.models import Run


def labels_of(person, run):
    return np.load(io.BytesIO(person.api("get", f"/runs/{run.pk}/download/labels").getvalue()))


def judge(person, run, verdict):
    return person.api("put", f"/runs/{run.pk}/verdict", {"verdict": verdict})


def names(person, project, query):
    found = person.api("get", f"/projects/{project.pk}/captures?{query}").json()["items"]
    return [capture["name"] for capture in found]


def test_a_run_gives_the_object_its_masks_and_its_labels(
    owner, run, masked_vase, tmp_path, settings
):
    labels = labels_of(owner, run)
    assert overlap(labels, np.load(masked_vase.parent / "truth/labels.npy")).iou > 0.95
    download = owner.api("get", f"/runs/{run.pk}/download/object")
    assert download["Content-Disposition"] == 'attachment; filename="vase-object.ply"'
    (tmp_path / "object.ply").write_bytes(download.getvalue())
    assert read_geometry(tmp_path / "object.ply").element_count == labels.sum()
    assert len(unzipped(owner.api("get", f"/runs/{run.pk}/download/masks"))) == 8
    result = owner.api("get", f"/runs/{run.pk}/files/result.json").getvalue()
    assert str(settings.DATA).encode() not in result


def test_the_viewer_gets_a_label_and_an_uncertainty_for_each_face(owner, run):
    shown = np.frombuffer(owner.api("get", f"/runs/{run.pk}/preview-labels").content, np.uint8)
    assert np.array_equal(shown.reshape(2, -1)[0], labels_of(owner, run))


def test_a_results_picture_dims_the_background(owner, run):
    def corner(owner_of_picture):
        path = f"/{owner_of_picture}/pictures/thumbnail/{run.version.summary['cover']}"
        return np.asarray(Image.open(io.BytesIO(owner.api("get", path).content)))[:20, :20]

    plain, dimmed = corner(f"versions/{run.version_id}"), corner(f"runs/{run.pk}")
    assert np.abs(dimmed - (0.25 * plain + 0.75 * np.array([32, 36, 44]))).mean() < 3


def test_a_hint_makes_a_new_result_on_the_quick_lane(owner, run, masked_vase):
    before = labels_of(owner, run)
    centres = read_geometry(masked_vase / "mesh.ply").element_centres()
    outside = np.flatnonzero(before == 0)
    face = outside[len(outside) // 2]
    mended = owner.finish(owner.start(run.dataset, parent=run, keep=[centres[face].tolist()]))
    assert (mended.task.lane, labels_of(owner, mended)[face]) == ("interactive", 1)
    assert np.array_equal(labels_of(owner, run), before)


def test_an_export_is_a_run_on_the_result(owner, run, tmp_path):
    asked = owner.start(run.dataset, "export", run, format="glb", part="background")
    download = owner.api("get", f"/runs/{owner.finish(asked).pk}/download/export")
    (tmp_path / "rest.glb").write_bytes(download.getvalue())
    assert read_geometry(tmp_path / "rest.glb").element_count == (labels_of(owner, run) == 0).sum()


@pytest.mark.parametrize(
    "values", [{"masks": "/tmp"}, {"masks": "../other"}, {"geometry": "x.ply"}, {"colour": 1}]
)
def test_settings_that_reach_past_the_capture_are_refused(owner, capture, values):
    assert owner.start(capture, **values).status_code == 422


def test_a_failed_run_says_why_and_can_be_repeated(owner, capture):
    run = owner.finish(owner.start(capture, masks="nowhere"))
    assert run.task.error.startswith("nowhere: There is no such folder.")
    assert "There is no such folder." in owner.browser.get(run.get_absolute_url()).text
    again = owner.api("post", f"/runs/{run.pk}/repeat").json()
    assert (again["settings"], again["task"]["state"]) == (run.settings, "queued")


def test_masks_in_the_upload_are_offered_and_not_used_unasked(owner, capture):
    assert "Use the 8 that came" in owner.browser.get(capture.get_absolute_url()).text
    owner.browser.post(f"/captures/{capture.pk}/isolate")
    assert Run.objects.get().settings["masks"] is None


def test_a_capture_has_one_accepted_result(owner, run):
    later = owner.finish(owner.start(run.dataset, parent=run))
    judge(owner, later, "accepted")
    judge(owner, run, "accepted")
    assert Run.objects.get(verdict="accepted") == run
    told = owner.api("get", f"/captures/{run.dataset_id}").json()
    assert (told["state"], told["result_id"]) == ("accepted", run.pk)


def test_an_accepted_result_stands_until_its_changed_capture_is_run_again(owner, project, run):
    def downloaded():
        return list(unzipped(owner.api("get", f"/projects/{project.pk}/accepted")))

    judge(owner, run, "accepted")
    [capture] = owner.deliver(project, {"notes.txt": b"x"}, run.dataset)
    assert (names(owner, project, "state=outdated"), downloaded()[0]) == (["vase"], "vase.ply")
    owner.isolate(capture)
    assert (names(owner, project, "state=outdated"), downloaded()) == ([], ["SHA256SUMS"])


def test_an_undone_mend_no_longer_stands_for_its_capture(owner, run):
    mend = owner.finish(owner.start(run.dataset, parent=run, base="with"))
    assert owner.api("post", f"/runs/{mend.pk}/undo").json()["undone"]
    assert owner.api("get", f"/captures/{run.dataset_id}").json()["result_id"] == run.pk
    assert owner.api("post", f"/runs/{run.pk}/undo").status_code == 422


def test_a_mistyped_field_or_an_absurd_number_is_refused(owner, capture):
    assert owner.api("patch", f"/captures/{capture.pk}", {"nmae": "x"}).status_code == 422
    assert owner.api("get", f"/projects/{10**25}").status_code == 404
    assert owner.api("get", f"/projects?offset={10**25}").status_code == 422


def test_an_unfinished_run_cannot_be_accepted(owner, capture):
    run = Run.objects.get(pk=owner.start(capture).json()["id"])
    assert judge(owner, run, "accepted").status_code == 422


def test_a_batch_is_run_reviewed_and_downloaded(owner, project, masked_vase):
    files = files_in(masked_vase, "store/a") | files_in(masked_vase, "store/b")
    captures = owner.deliver(project, files | files_in(masked_vase, "store/c"))
    sure, unsure, rejected = runs = [owner.isolate(capture) for capture in captures]
    for run, confidence in zip(runs, (0.9, 0.2, 0.5), strict=True):
        Run.objects.filter(pk=run.pk).update(confidence=confidence, needs_look=confidence < 0.3)
    gallery = owner.browser.get(f"/projects/{project.pk}/review").context["page"]
    assert list(gallery) == [unsure, rejected, sure]
    assert names(owner, project, "state=needs_look") == ["b"]

    for run, verdict in zip(runs, ("accepted", "accepted", "rejected"), strict=True):
        judge(owner, run, verdict)
    for run, name in ((sure, "../Jar"), (unsure, "..\\jar")):
        owner.api("patch", f"/captures/{run.dataset_id}", {"name": name})
    archive = unzipped(owner.api("get", f"/projects/{project.pk}/accepted"))
    sums = archive.pop("SHA256SUMS").decode().splitlines()
    assert list(archive) == ["_Jar.ply", f"_jar ({unsure.dataset_id}).ply"]
    assert sums == [f"{hashlib.sha256(c).hexdigest()}  {path}" for path, c in archive.items()]


def test_captures_are_searched_tagged_run_and_binned_together(owner, project, masked_vase):
    red, _ = owner.deliver(
        project, files_in(masked_vase, "x/Red jar") | files_in(masked_vase, "x/Tan")
    )
    act = f"/projects/{project.pk}/act"
    owner.browser.post(act, {"action": "tag", "tags": "Roman, case 4", "capture": red.pk})
    assert names(owner, project, "tag=case 4") == names(owner, project, "search=JAR") == ["Red jar"]
    owner.browser.post(f"{act}?tag=Roman", {"action": "isolate", "all": "on"})
    assert names(owner, project, "state=running") == ["Red jar"]
    owner.browser.post(act, {"action": "bin", "capture": red.pk})
    assert (names(owner, project, ""), names(owner, project, "state=in_bin")) == (
        ["Tan"],
        ["Red jar"],
    )


def test_a_list_makes_no_more_queries_for_more_captures(owner, project, capture):
    def queries():
        with CaptureQueriesContext(connection) as made:
            owner.browser.get(project.get_absolute_url())
            owner.api("get", f"/projects/{project.pk}/captures")
        return len(made)

    few = queries()
    for name in "abc":
        owner.deliver(project, {f"{name}/notes.txt": b"x"})
    assert queries() == few


def test_the_user_chooses_between_two_meshes(owner, project, capture, masked_vase):
    owner.deliver(project, {"second.ply": (masked_vase / "mesh.ply").read_bytes()}, capture)
    form = {"geometry": "second.ply", "check_poses": "on"}
    assert owner.browser.post(capture.get_absolute_url(), form).status_code == 302
    work()
    run = owner.isolate(capture)
    assert run.version.findings["geometry_files"][0] == run.settings["geometry"] == "second.ply"


def test_poses_that_do_not_fit_are_refused_at_ingest(owner, capture):
    moved = np.eye(4)
    moved[:3, :3] *= 1000
    choice = {"transform": moved.ravel().tolist()}
    owner.api("patch", f"/captures/{capture.pk}", {"choice": choice})
    work()
    assert "do not fit" in owner.start(capture).json()["detail"]


def test_names_stay_text_in_pages(owner, project, run):
    name = '<img src=x onerror="alert(1)">'
    owner.api("patch", f"/captures/{run.dataset_id}", {"name": name, "tags": [name]})
    pages = (project.get_absolute_url(), f"/projects/{project.pk}/review")
    for page in (*pages, run.dataset.get_absolute_url(), run.get_absolute_url()):
        text = owner.browser.get(page).text
        assert "&lt;img src=x" in text
        assert "<img src=x" not in text
