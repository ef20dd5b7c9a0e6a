import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.webapp.labelling import labels_in, latest, photos_of, save, set_state, stripe
from webapp.annotations.truth import truth_of


@pytest.fixture
def annotator(member):
    return member("annotator")


def truth(capture):
    return {revision.pk for revision in truth_of(capture.version)}


def assign(manager, capture, *people, **more):
    body = {"people": [person.user.username for person in people], **more}
    return manager.api("post", f"/captures/{capture.pk}/assignments", body)


def test_labels_count_as_truth_only_while_they_are_approved(owner, annotator, capture):
    photo = photos_of(capture)[0]
    draft = save(annotator, photo)
    assert set_state(annotator, draft, "submitted").json()["state"] == "submitted"
    assert set_state(annotator, draft, "approved").status_code == 403
    assert "comment" in set_state(owner, draft, "sent_back").json()["detail"]
    assert not truth(capture)

    comment = {"text": "The <b>rim</b>", "spot": [3, 4]}
    set_state(owner, draft, "sent_back", comment=comment)
    assert photo.path in annotator.browser.get("/work").text
    assert "The &lt;b&gt;rim" in annotator.browser.get(f"/items/{photo.pk}").text
    mended = save(annotator, photo, stripe(photo, 20), draft)
    assert "changed since" in set_state(owner, draft, "approved").json()["detail"]
    assert set_state(owner, mended, "approved").json()["reviewer"] == "owner"

    later = save(annotator, photo, stripe(photo, 30), mended)
    assert truth(capture) == {mended["id"]}
    set_state(owner, later, "approved")
    assert truth(capture) == {later["id"]}
    set_state(owner, later, "sent_back", comment=comment)
    assert not truth(capture)


def test_approving_a_capture_leaves_what_was_not_seen_or_was_sent_back(owner, annotator, capture):
    first, second, third, fourth = photos_of(capture)[:4]
    own, drafts = save(owner, first), [save(annotator, second), save(annotator, third)]
    path = f"/captures/{capture.pk}/labels/state"
    assert annotator.api("put", path, {"state": "submitted"}).json() == {"count": 2}
    set_state(owner, drafts[1], "sent_back", comment={"text": "Again"})
    assert "Approve all 2" in owner.browser.get(f"/captures/{capture.pk}/labels").text
    save(annotator, fourth)

    owner.browser.post(path, {"approve": "", "up_to": drafts[1]["id"]})

    assert truth(capture) == {own["id"], drafts[0]["id"]}


def test_my_work_counts_what_is_assigned(owner, annotator, viewer, capture):
    first, second, third = photos_of(capture)[:3]
    assert "not a member who can annotate" in assign(owner, capture, viewer).json()["detail"]
    assign(owner, capture, annotator, items=[first.pk, second.pk])
    set_state(annotator, save(annotator, first), "submitted")
    set_state(annotator, save(annotator, third), "submitted")

    assert "2 of 2" in annotator.browser.get(f"/items/{second.pk}").text
    [work] = annotator.api("get", "/work").json()["items"]
    assert (work["total"], work["to_do"], work["states"]) == (2, 1, {"submitted": 1})
    assign(owner, capture, annotator)
    assert annotator.api("get", "/work").json()["items"][0]["to_do"] == 6
    owner.api("delete", f"/captures/{capture.pk}/assignments/annotator")
    assert annotator.api("get", "/work").json()["items"] == []


def test_blind_annotators_see_nothing_of_each_other(owner, member, viewer, capture):
    one, other, photo = member("one"), member("other"), photos_of(capture)[0]
    assign(owner, capture, one, other, blind=True)
    ones = save(one, photo, stripe(photo, 5))
    others = save(other, photo, stripe(photo, 9))

    assert latest(other, capture)[photo.pk] == others
    assert latest(owner, capture)[photo.pk] is None
    assert latest(owner, capture, "?of=one")[photo.pk] == ones
    edit = {"parent": ones["id"], "restores": ones["id"]}
    assert owner.api("post", f"/items/{photo.pk}/revisions?of=one", edit).status_code == 403

    set_state(owner, ones, "approved")
    shared = latest(viewer, capture)[photo.pk]
    assert (shared["author"], shared["is_truth"]) == ("one", True)
    assert (labels_in(viewer, shared) == stripe(photo, 5)).all()
    assert other.api("get", f"/revisions/{shared['id']}/labels").status_code == 404
    for person in (other, viewer):
        for path in (
            f"/api/revisions/{ones['id']}/labels",
            f"/api/revisions/{ones['id']}/picture",
            f"/api/items/{photo.pk}/revisions?of=one",
            f"/api/items/{photo.pk}/comments?of=one",
            f"/api/captures/{capture.pk}/labels?of=one",
            f"/items/{photo.pk}?of=one",
            f"/items/{photo.pk}/history?of=one",
        ):
            assert person.browser.get(path).status_code == 404, path

    set_state(owner, shared, "sent_back", comment={"text": "On second thought"})
    assert not truth(capture)
    assert photo.path in one.browser.get("/work").text
    assert "On second thought" in one.browser.get(f"/items/{photo.pk}").text
    assert "On second thought" not in other.browser.get(f"/items/{photo.pk}").text


def test_pages_ask_no_more_of_the_database_as_labels_grow(owner, annotator, project, capture):
    photos = photos_of(capture)
    pages = [f"/captures/{capture.pk}/labels", f"/api/captures/{capture.pk}/labels", "/work"]
    pages += [f"/projects/{project.pk}/labelling", f"/items/{photos[0].pk}"]
    assign(owner, capture, owner)

    def queries_after_labelling(some):
        for photo in some:
            set_state(annotator, save(annotator, photo), "submitted")
        with CaptureQueriesContext(connection) as queries:
            assert {owner.browser.get(page).status_code for page in pages} == {200}
        return len(queries)

    assert queries_after_labelling(photos[:1]) == queries_after_labelling(photos[1:])
