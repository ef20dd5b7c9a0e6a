import io
import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.reading import read_labels
from pipelines.exchange.writing import write_labels
from pipelines.files.labels import Labels
from tests.pipelines.exchange.drawings import CLASSES, label_set, photo_in, save, scene
from tests.webapp import labelling
from tests.webapp.cast import Person, files_in, unzipped, work, zipped
from webapp.annotations import revisions, truth
from webapp.exchange.models import LabelImport
from webapp.projects import classes, people
from webapp.projects.models import Role

NAMES = ["a.jpg", "b.jpg", "c.jpg"]


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "pot" / "capture"
    return [photo_in(folder, name, turn) for name, turn in zip(NAMES, (1, 3, 6), strict=True)]


@pytest.fixture
def pot(owner, project, photos):
    [pot] = owner.deliver(project, files_in(photos[0].path.parent, "pot"))
    return pot


@pytest.fixture
def written(tmp_path):
    def written(labels, format="indexed"):
        write_labels(folder := tmp_path / f"{format} {id(labels)}", labels, format)
        return files_in(folder)

    return written


def ask_import(person, capture, files=None, **options):
    hashes = files and {
        path: person.begin_upload(capture.project, len(content), content)["Upload-Sha256"]
        for path, content in files.items()
    }
    body = {"capture": capture.pk, "files": hashes} | options
    return person.api("post", f"/projects/{capture.project_id}/label-imports", body).json()


def outcome(person, order):
    work()
    return person.api("get", f"/label-imports/{order['id']}").json()


def imported(person, capture, files=None, **options):
    order = outcome(person, ask_import(person, capture, files, **options))
    assert order["summary"], order["task"]["error"]
    return order["summary"]


def ask_export(person, project, **options):
    return person.api("post", f"/projects/{project.pk}/label-exports", options)


def exported(person, project, **options):
    export = ask_export(person, project, **options).json()
    work()
    return unzipped(person.api("get", f"/label-exports/{export['id']}/download"))


def truth_in(capture):
    return {one.item.path: revisions.read(one).expand() for one in truth.truth_of(capture.version)}


def test_labels_go_in_by_class_name_and_come_out_the_same(owner, pot, photos, written, tmp_path):
    classes.add(pot.project, "BODY")
    files = {"labels.zip": zipped(written(label_set(photos, colours={2: "#123456"}), "coco"))}

    summary = imported(owner, pot, files)

    assert (summary["imported"], summary["frame"]) == (NAMES, "upright")
    assert (summary["matched_classes"], summary["added_classes"]) == (["BODY"], [*CLASSES[2:]])
    assert pot.project.label_classes.get(name=CLASSES[2]).colour == "#123456"
    for format in ("coloured", "coco-polygons", "indexed"):
        archive = exported(owner, pot.project, capture=pot.pk, format=format, with_photos=True)
        assert imported(owner, pot, {"again.zip": zipped(archive)})["unchanged"] == NAMES
    for path, content in archive.items():
        (tmp_path / "out" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "out" / path).write_bytes(content)
    back = read_labels(tmp_path / "out", photos).with_classes(CLASSES).photos["c.jpg"]
    assert_array_equal(back.classes, scene().classes)
    assert_array_equal(back.instances, scene().instances)
    assert archive["images/c.jpg"] == photos[2].path.read_bytes()


def test_the_summary_says_what_did_not_fit(owner, pot, tmp_path):
    pot.project.label_classes.update(name="pot")
    for name, size in (("a", (30, 40)), ("b", (30, 30)), ("z", (30, 40))):
        save(tmp_path / "masks" / f"{name}.png", np.full(size, 255))
    np.save(tmp_path / "labels.npy", np.ones(5))
    files = files_in(tmp_path / "masks") | {"labels.npy": (tmp_path / "labels.npy").read_bytes()}

    summary = imported(owner, pot, files)

    assert (summary["imported"], summary["matched_classes"]) == (["a.jpg"], ["pot"])
    assert (summary["unmatched"], summary["unlabelled"]) == (["z.png"], ["c.jpg"])
    assert "masks/b.png: These labels are 30 x 30" in summary["failed"][0]
    assert "no mesh or cloud" in summary["failed"][1]
    assert (
        "named after no photo"
        in owner.browser.get(LabelImport.objects.get().get_absolute_url()).text
    )


def test_labels_of_another_capture_change_nothing(owner, pot, written):
    order = outcome(owner, ask_import(owner, pot, written(LabelSet(CLASSES, {"x.jpg": scene()}))))
    assert "x.png, which this capture lacks" in order["task"]["error"]
    assert (truth_in(pot), pot.project.label_classes.count()) == ({}, 1)


def test_peoples_work_is_followed_only_when_asked_and_never_when_newer(owner, pot, photos, written):
    first, second, _ = labelling.photos_of(pot)
    draft, files = labelling.save(owner, first), written(label_set(photos))

    assert imported(owner, pot, files)["kept"] == ["a.jpg"]

    blank = LabelSet(CLASSES, dict.fromkeys(NAMES, Labels(np.zeros((30, 40), np.uint8))))
    order = ask_import(owner, pot, written(blank), replace=True)
    newer = labelling.save(owner, second, parent=labelling.latest(owner, pot)[second.pk])
    summary = outcome(owner, order)["summary"]

    assert (summary["imported"], summary["kept"]) == (["a.jpg", "c.jpg"], ["b.jpg"])
    assert labelling.latest(owner, pot)[second.pk]["id"] == newer["id"]
    assert_array_equal(labelling.labels_in(owner, draft), labelling.stripe(first))


def test_an_edit_that_was_unsaved_during_an_import_meets_a_conflict(owner, pot, photos, written):
    imported(owner, pot, written(label_set(photos)))
    item = labelling.photos_of(pot)[0]

    labelling.send(owner, item, labelling.stripe(item))

    assert [*item.revisions.values_list("state", flat=True)] == ["set_aside", "imported"]


def test_photos_that_coco_merely_lists_are_not_taken_for_empty_unasked(owner, pot, written):
    labels = LabelSet(CLASSES, {"a.jpg": scene(), "b.jpg": Labels(np.zeros((30, 40), np.uint8))})
    order = outcome(owner, ask_import(owner, pot, written(labels, "coco")))
    assert (order["summary"]["blank"], [*truth_in(pot)]) == (["b.jpg"], ["a.jpg"])

    owner.browser.post(f"{order['page']}/again", {"keep_blank": "true"})
    work()

    assert not truth_in(pot)["b.jpg"].classes.any()


@pytest.mark.parametrize(("role", "count"), [(Role.MANAGER, 3), (Role.UPLOADER, 0)])
def test_truth_beside_a_capture_counts_where_its_sender_may_review(
    owner, project, photos, tmp_path, role, count
):
    sender = Person("sender")
    people.set_role(project, "sender", role)
    write_labels(tmp_path / "pot" / "truth", label_set(photos), "binary")

    for _ in range(2):
        [pot] = sender.deliver(project, tmp_path / "pot")

    assert (len(truth_in(pot)), pot.label_imports.count()) == (count, bool(count))
    assert len(imported(owner, pot)["imported"]) == 3 - count


def test_an_export_holds_truth_unless_the_latest_is_asked_for(owner, pot, photos, written):
    refusal = ask_export(owner, pot.project)
    assert "No labels here are approved" in refusal.json()["detail"]
    imported(owner, pot, written(label_set(photos[:1])))
    labelling.save(owner, labelling.photos_of(pot)[1])

    def names(**options):
        coco = json.loads(
            exported(owner, pot.project, format="coco", **options)["pot/annotations.json"]
        )
        return [image["file_name"] for image in coco["images"]]

    assert (names(), names(labels="latest")) == (["a.jpg"], ["a.jpg", "b.jpg"])


def test_a_blind_annotator_gets_no_export(owner, pot, photos, written):
    imported(owner, pot, written(label_set(photos)))
    export, annotator = ask_export(owner, pot.project).json(), Person("annotator")
    people.set_role(pot.project, "annotator", Role.ANNOTATOR)
    pot.assignments.create(assignee=annotator.user, blind=True)
    work()

    assert ask_export(annotator, pot.project, capture=pot.pk).status_code == 403
    assert annotator.api("get", f"/label-exports/{export['id']}/download").status_code == 403


def test_a_models_labels_go_in_as_an_array_and_come_out_on_the_model(owner, capture):
    labels = np.arange(capture.version.summary["faces"]) % 2
    np.save(whole := io.BytesIO(), labels)
    np.save(short := io.BytesIO(), labels[:-1])

    refused = outcome(owner, ask_import(owner, capture, {"mine.npy": short.getvalue()}))
    imported(owner, capture, {"mine.npy": whole.getvalue()})
    model = exported(owner, capture.project, capture=capture.pk, format="ply")

    assert f"mine.npy: There are {len(labels) - 1:,} labels here" in refused["task"]["error"]
    assert_array_equal(truth_in(capture)[capture.version.geometry_path].classes, labels)
    assert imported(owner, capture, model)["unchanged"] == [capture.version.geometry_path]
