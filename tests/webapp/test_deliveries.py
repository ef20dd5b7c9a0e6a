import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.core.errors import InputError
from tests.webapp.cast import files_in, zipped
from tests.webapp.labelling import save
from webapp.annotations.models import LabelRevision
from webapp.annotations.revisions import is_stale
from webapp.datasets import archives
from webapp.datasets.blobs import by_path
from webapp.datasets.paths import clean_path


def paths_of(capture):
    capture.refresh_from_db()
    return set(by_path(capture.version.files.all()))


def photo_set(folder, mark=b""):
    """Enough to be taken for a capture, and quick to refuse."""
    names = ("images/1.jpg", "images/2.jpg", "images/3.jpg", "mesh.ply")
    return {f"{folder}/{name}": mark + f"{folder}{name}".encode() for name in names}


def test_a_folder_becomes_a_capture_that_says_what_it_holds(owner, capture):
    told = owner.api("get", f"/captures/{capture.pk}").json()
    summary = told["version"]["summary"]
    assert (told["name"], told["state"]) == ("vase", "ready")
    assert (summary["photos"], summary["cameras"], told["findings"]["masks"]) == (8, 8, 8)
    assert capture.items.count() == 9


@pytest.mark.parametrize("wrapping", ["vase/", ""])
def test_a_zip_gives_what_its_folder_gives(owner, project, masked_vase, wrapping):
    inside = {p.removeprefix("vase/"): content for p, content in files_in(masked_vase).items()}
    archive = {wrapping + path: content for path, content in inside.items()}
    [capture] = owner.deliver(project, {"vase.zip": zipped(archive | {"__MACOSX/._x": b"x"})})
    assert (capture.name, paths_of(capture), capture.version.problem) == ("vase", set(inside), "")


def test_a_zip_made_on_a_mac_keeps_its_chinese_names(owner, project):
    # Its names are UTF-8, and it does not say so.
    archive = zipped({"a/XXXXXX.txt": b"x"}).replace(b"XXXXXX", "照片".encode())
    [capture] = owner.deliver(project, {"a.zip": archive})
    assert paths_of(capture) == {"照片.txt"}


def test_a_zip_made_on_windows_keeps_its_files(owner, project):
    # Backslashes, an entry for a folder, and a name in DOS's code page.
    archive = zipped(
        {"KrXger\\images\\": b"", "KrXger\\images\\1.jpg": b"x", "KrXger\\a.ply": b"y"}
    )
    [capture] = owner.deliver(project, {"Krüger.zip": archive.replace(b"KrXger", b"Kr\x81ger")})
    assert (capture.name, paths_of(capture)) == ("Krüger", {"images/1.jpg", "a.ply"})


def test_zips_beside_a_capture_are_unpacked_and_one_inside_it_is_not(owner, project):
    files = photo_set("all/bowl") | {"all/bowl/backup.zip": zipped({"old.ply": b"x"})}
    bowl, jar = owner.deliver(project, files | {"all/jar.zip": zipped(photo_set("jar"))})
    assert ("backup.zip" in paths_of(bowl), "mesh.ply" in paths_of(jar)) == (True, True)


def test_a_folder_that_lost_most_of_its_files_takes_none_from_its_capture(owner, project):
    [bowl] = owner.deliver(project, files := photo_set("bowl"))
    owner.deliver(project, {"bowl/mesh.ply": files["bowl/mesh.ply"]})
    assert len(paths_of(bowl)) == 4


def test_a_fresh_export_under_another_name_replaces_the_files(owner, project):
    [bowl] = owner.deliver(project, photo_set("bowl"))
    before = paths_of(bowl)
    owner.deliver(project, photo_set("bowl-new"), bowl)
    assert (paths_of(bowl), bowl.version.number) == (before, 2)


def test_a_parent_folder_becomes_captures_named_after_their_folders(owner, project):
    files = photo_set("store/bowl") | photo_set("store/铜鼎") | {"store/README.txt": b"hello"}
    delivery = owner.delivery(project, files)
    assert sorted(project.datasets.values_list("name", flat=True)) == ["bowl", "铜鼎"]
    assert "store/README.txt" in delivery["notes"][0]


def test_delivering_a_folder_again_changes_nothing(owner, project):
    first, again = (owner.deliver(project, photo_set("bowl")) for _ in range(2))
    assert first == again
    assert again[0].versions.count() == 1


def test_a_capture_follows_its_folder_and_keeps_what_was_added_to_it(owner, project):
    [capture] = owner.deliver(project, photo_set("bowl") | {"bowl/old.ply": b"old"})
    owner.deliver(project, {"notes.txt": b"mine"}, capture)
    assert owner.deliver(project, photo_set("bowl") | {"bowl/new.ply": b"new"}) == [capture]
    assert {"new.ply", "notes.txt"} <= paths_of(capture)
    assert "old.ply" not in paths_of(capture)
    assert capture.versions.get(number=1).files.filter(path="old.ply").exists()


def test_another_object_in_a_folder_of_the_same_name_is_another_capture(owner, project):
    owner.deliver(project, photo_set("scan"))
    [other] = owner.deliver(project, photo_set("scan", b"other"))
    assert (other.name, other.versions.count()) == ("scan (2)", 1)


def test_a_dropped_file_replaces_its_namesake_and_makes_its_labels_stale(owner, project, capture):
    photo, other = capture.items.filter(kind="photo")[:2]
    files = by_path(capture.version.files.all())
    saved = [save(owner, item)["id"] for item in (photo, other)]
    owner.deliver(project, {photo.path.rpartition("/")[2]: b"another picture"}, capture)
    assert paths_of(capture) == set(files)
    assert [is_stale(LabelRevision.objects.get(pk=pk)) for pk in saved] == [True, False]


def test_a_missing_part_is_named_and_can_be_added(owner, project, masked_vase, settings):
    files = files_in(masked_vase)
    mesh = files.pop("vase/mesh.ply")
    [capture] = owner.deliver(project, files | {"vase/mesh.ply": mesh[: len(mesh) // 2]})
    told = owner.api("get", f"/captures/{capture.pk}")
    assert told.json()["state"] == "incomplete"
    assert "mesh.ply" in told.json()["version"]["problem"]
    assert str(settings.DATA) not in told.text
    assert owner.start(capture).status_code == 422
    owner.deliver(project, {"mesh.ply": mesh}, capture)
    assert owner.api("get", f"/captures/{capture.pk}").json()["state"] == "ready"


def test_a_truncated_zip_is_named_and_the_rest_is_kept(owner, project):
    files = {"good.zip": zipped(photo_set("good")), "bad.zip": zipped(photo_set("bad"))[:-40]}
    delivery = owner.delivery(project, files)
    assert project.datasets.get().name == "good"
    assert delivery["notes"][0].startswith("bad.zip: This is not a ZIP archive, or it is truncated")


def test_a_path_in_a_zip_cannot_leave_the_upload(owner, project):
    delivery = owner.delivery(project, {"a.zip": zipped({"../up.txt": b"x", "in.txt": b"y"})})
    assert paths_of(project.datasets.get()) == {"in.txt"}
    assert "leads outside" in delivery["notes"][0]


def test_a_zip_that_unpacks_past_the_limit_is_refused_unread(owner, project, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    delivery = owner.delivery(project, {"a.zip": zipped({"zeros": bytes(1001)})})
    assert "the limit is 1,000" in delivery["task"]["error"]
    assert project.blobs.count() == 1


def test_a_file_cannot_also_be_a_folder(owner, project):
    delivery = owner.delivery(project, {"a/b": b"1", "a/b/c": b"2"})
    assert "both have this name" in delivery["notes"][0]


@given(st.text(st.sampled_from("a./\\:\0 é"), max_size=12))
def test_a_cleaned_path_stays_inside_its_folder(tmp_path_factory, path):
    try:
        cleaned = clean_path(path)
    except InputError:
        return
    root = tmp_path_factory.getbasetemp().resolve()
    assert root in (root / cleaned).resolve().parents
