import json
from types import SimpleNamespace

import pytest

from pipelines.core.errors import InputError
from tests.shapes import see_coarsely, write_part
from tests.webapp.cast import work
from webapp.projects.models import Role
from webapp.runs.models import Run
from webapp.shapes import indexing
from webapp.shapes.models import Shape
from webapp.shapes.truth import truth_of
from webapp.tasks import asking
from webapp.tasks.models import Lane


@pytest.fixture(autouse=True)
def encodings(monkeypatch):
    # The worker answers while the request waits.
    monkeypatch.setattr(asking, "time", SimpleNamespace(sleep=lambda _: work(Lane.INTERACTIVE)))
    return see_coarsely(monkeypatch)


@pytest.fixture
def part(tmp_path):
    return lambda family, seed=0: write_part(tmp_path / "part.stl", family, seed).read_bytes()


@pytest.fixture
def library(owner, project, part):
    files = {f"stores/{f}/{n}.stl": part(f, n) for f in ("channel", "o_ring") for n in range(2)}
    return owner.deliver(project, files, kind="library")[0]


@pytest.fixture
def drop(owner, library):
    def drop(files, person=owner):
        body = {"capture": library.pk, "files": person.upload(library.project, files)}
        return person.api("post", f"/projects/{library.project_id}/queries", body)

    return drop


def listed(person, library, what="parts"):
    return person.api("get", f"/libraries/{library.pk}/{what}").json()["items"]


def classes(person, library):
    return {part["path"]: part["class_name"] for part in listed(person, library)}


def search(person, query_id, **settings):
    return person.api("post", f"/queries/{query_id}/search", settings).json()


def test_only_new_content_is_indexed_and_a_broken_file_is_reported(
    owner, project, library, part, encodings, monkeypatch
):
    monkeypatch.setattr(indexing, "BATCH", 2)
    edited = library.parts.get(path="channel/0.stl")
    owner.api("put", f"/parts/{edited.pk}/class", {"class_name": " <b>U</b> "})
    encodings.clear()
    more = {"channel/0.stl": part("channel", 7), "twin.stl": part("o_ring"), "bad.off": b"OFF\0"}
    owner.deliver(project, more | {"notes.txt": b"Metric"}, library)
    assert len(encodings) == 1
    assert classes(owner, library)["channel/0.stl"] == "<b>U</b>"
    [group] = listed(owner, library, "duplicates")
    assert (group["path"], group["duplicates"][0]["path"]) == ("o_ring/0.stl", "twin.stl")
    assert "twin.stl" in owner.browser.get(f"/libraries/{library.pk}/duplicates").text
    page = owner.browser.get(f"/libraries/{library.pk}").text
    assert "bad.off</strong>: This is not an OFF file" in page
    assert "<b>U" not in page


def test_a_dropped_part_is_answered_from_the_library_as_it_is_now(owner, library, part, drop):
    query_id = drop({"new.stl": part("o_ring", 5)}).json()["query_id"]
    found = search(owner, query_id, top=2)
    assert [match["part"]["class_name"] for match in found["matches"]] == ["o_ring"] * 2
    owner.api("post", f"/libraries/{library.pk}/renaming", {"old": "o_ring", "new": "seal"})
    assert search(owner, query_id)["class_name"] == "seal"

    added = owner.api("post", f"/queries/{query_id}/part", {"class_name": "gasket"}).json()
    [match] = search(owner, query_id, size_within=0.1)["matches"]
    assert (match["part"]["id"], match["score"]) == (added["id"], 1)
    others = owner.api("post", f"/parts/{added['id']}/search", {}).json()["matches"]
    assert len(others) == 4
    work()
    assert classes(owner, library)["new.stl"] == "gasket"
    assert owner.api("post", f"/queries/{query_id}/part", {"class_name": ""}).status_code == 422

    owner.api("delete", f"/parts/{added['id']}")
    work()
    assert search(owner, query_id)["class_name"] == "seal"
    assert [version.files.count() for version in library.versions.order_by("number")] == [4, 5, 4]


def test_a_forgotten_query_leaves_no_shape_to_keep_its_file(owner, library, part, drop):
    kept, gone = (drop({"a.stl": part("link", seed)}).json()["query_id"] for seed in range(2))
    owner.api("delete", f"/queries/{gone}")
    indexing.forget_unused()
    assert Shape.objects.count() == 5
    assert search(owner, kept)["matches"]


def test_an_uploader_cannot_forget_a_confirmed_class(owner, member, part, drop):
    query_id = drop({"a.stl": part("link")}).json()["query_id"]
    owner.api("put", f"/queries/{query_id}/class", {"class_name": "link"})
    assert (
        member("uploader", Role.UPLOADER).api("delete", f"/queries/{query_id}").status_code == 403
    )


def test_a_batch_joins_the_librarys_folders_and_a_class_has_one_spelling(owner, library, part):
    batch = {
        "batch/channel/9.stl": part("channel"),
        "batch/e\u0301crou\xa0M6 /a.stl": part("o_ring"),
    }
    owner.deliver(library.project, batch, library)
    assert set(classes(owner, library).values()) == {"channel", "o_ring", "écrou\xa0M6"}
    renaming = {"old": "écrou\xa0M6", "new": "nut"}
    assert owner.api("post", f"/libraries/{library.pk}/renaming", renaming).status_code == 204


def test_what_is_no_part_is_refused_and_leaves_no_query(library, drop):
    assert drop({"a.stl": b"junk"}).json()["detail"].startswith("a.stl: This file is truncated")
    assert "no part among these files" in drop({"a.txt": b"junk"}).json()["detail"]
    assert not library.queries.exists()


def test_a_run_uses_the_apps_index_and_classes_and_its_queries_can_be_scored(
    owner, member, library, part, drop, encodings
):
    owner.browser.post(
        f"/libraries/{library.pk}/reclass?class=o_ring", {"all": 1, "class_name": "O"}
    )
    files = {"t/queries/a.stl": part("o_ring", 5), "t/queries/b.stl": part("link")}
    files |= {"t/truth.json": json.dumps({"a.stl": "O", "b.stl": None}).encode()}
    encodings.clear()
    unconfirmed = drop(files, member("uploader", Role.UPLOADER)).json()["run_id"]
    work()
    assert truth_of([unconfirmed]) == {}
    run_id = drop(files).json()["run_id"]
    work()
    run = Run.objects.get(pk=run_id)
    assert len(encodings) == 2
    assert run.result["queries"]["queries/a.stl"]["class"] == "O"
    assert truth_of([run]) == {run.pk: {"queries/a.stl": "O", "queries/b.stl": None}}
    assert "Confirmed: no known class" in owner.browser.get(f"/runs/{run.pk}", follow=True).text

    stranger = library.queries.get(class_name="")
    owner.api("post", f"/queries/{stranger.pk}/part", {"class_name": "link"})
    body = {"method": "moments-euclidean"}
    scored = owner.finish(owner.api("post", f"/libraries/{library.pk}/scoring", body))
    assert truth_of([scored]) == {scored.pk: {"a.stl": "O"}}
    assert scored.result["library"]["classes"] == {"O": 2, "channel": 2, "link": 1}


def test_an_isolated_object_is_looked_for_and_added(owner, library, run):
    query = owner.browser.post(f"/runs/{run.pk}/find", {"library": library.pk})["Location"]
    assert owner.browser.get(query).text.count("More like this") == 4
    owner.browser.post(f"{query}/add", {"class_name": "vessel"})
    assert classes(owner, library)["vase.ply"] == "vessel"


def test_indexing_that_failed_can_be_tried_again(owner, project, part, monkeypatch):
    def offline(*_):
        raise InputError("The network's weights could not be downloaded.")

    with monkeypatch.context() as patch:
        patch.setattr("pipelines.shapes.describing.Describer._see", offline)
        [library] = owner.deliver(project, {"a/b.stl": part("link")}, kind="library")
    assert "could not be downloaded" in owner.browser.get(f"/libraries/{library.pk}").text
    owner.browser.post(f"/libraries/{library.pk}/index")
    work()
    assert listed(owner, library, "classes") == [{"class_name": "", "count": 1}]
