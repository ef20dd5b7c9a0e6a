import io
import json

import numpy as np
import pytest

from pipelines.measure.proposals import Proposal
from tests.webapp.cast import work
from tests.webapp.measuring import CORNERS, DOOR, SILL, marked_photo, plain_photo
from tests.webapp.trained import stub_model
from webapp.measure import truth
from webapp.runs.models import Run


@pytest.fixture
def item(owner, project):
    return marked_photo(project, owner.user)


def save(person, item, *marks, **setup):
    response = person.api("patch", f"/items/{item.pk}/marks", {"marks": marks, "setup": setup})
    assert response.status_code == 200, response.json()
    return response.json()


def readings(person, item):
    return person.api("get", f"/items/{item.pk}/readings").json()


def names(drawing):
    return [mark["name"] for mark in drawing["marks"] if mark["kind"] == "segment"]


def test_sizes_keep_their_meaning_when_the_unit_changes(owner, item):
    assert readings(owner, item)["readings"]["sill"]["value"] == pytest.approx(4, rel=1e-3)
    save(owner, item, SILL | {"taped": "4,1"})
    assert save(owner, item, unit="cm")["setup"]["focal_px"] == 400
    sill = readings(owner, item)["readings"]["sill"]
    assert (sill["value"], sill["error"]) == pytest.approx((400, 4 / 4.1 - 1), rel=1e-2)
    table = owner.api("get", f"/items/{item.pk}/readings/lengths.csv").content.decode()
    assert table.splitlines()[1].endswith(",cm,410")


def test_an_unfinished_mark_is_kept_and_explained(owner, item):
    save(owner, item, DOOR | {"height": "tall"}, SILL | {"key": "lost", "plane": "gone"})
    answer = readings(owner, item)
    assert "Nothing gives the photo its scale" in answer["problem"]
    assert answer["faults"].keys() == {"door", "lost"}
    refusal = owner.api("post", f"/items/{item.pk}/measure", {}).json()["detail"]
    assert "“tall” is not a length" in refusal


def test_two_edits_of_one_mark_are_both_kept(owner, member, item):
    save(owner, item, SILL | {"name": "Ledge", "version": 1, "editor": "a", "step": 1})
    late = SILL | {"name": "Step", "version": 1, "editor": "b", "step": 1}
    annotator = member("annotator")
    assert "kept as" in save(annotator, item, late)["notes"][0]
    assert names(save(annotator, item, late)) == ["Ledge", "Step (annotator)"]
    assert "Ledge" in names(save(annotator, item, late | {"removed": True, "step": 2}))


def test_an_editor_overwrites_only_its_own_earlier_edits(owner, item):
    own = SILL | {"version": 1, "editor": "a"}
    save(owner, item, own | {"name": "First", "step": 1})
    save(owner, item, own | {"name": "Second", "step": 2})
    assert names(save(owner, item, own | {"name": "First", "step": 1})) == ["Second"]
    assert names(save(owner, item, own | {"removed": True, "step": 3})) == []
    assert names(save(owner, item, own | {"step": 4})) == ["Sill"]


def test_marks_outlast_their_file_and_are_flagged(owner, project, item):
    owner.deliver(project, {"front.jpg": plain_photo("white")}, item.dataset)
    assert save(owner, item, SILL | {"points": CORNERS[:2]})["stale"] == ["door"]


def test_a_run_is_scored_by_the_taped_lengths_that_have_not_moved(owner, item):
    run = owner.finish(owner.api("post", f"/items/{item.pk}/measure", {}))
    assert truth.taped([run]) == {}
    save(owner, item, SILL | {"name": "Renamed", "taped": "410 cm"})
    assert truth.taped([run]) == {run.pk: {"Sill": pytest.approx(4.1)}}
    assert "-2.4% from the taped 4.100 m" in owner.browser.get(f"/runs/{run.pk}", follow=True).text
    save(owner, item, SILL | {"points": CORNERS[:2], "taped": "2"})
    assert truth.taped([run]) == {}


def test_the_form_runs_the_published_method_and_offers_its_k_again(owner, item):
    np.save(depth := io.BytesIO(), np.full((2, 3), 4.0))
    depth.seek(0)
    owner.browser.post(f"/items/{item.pk}/measure", {"method": "depth-reference", "depth": depth})
    work()
    assert Run.objects.get().result["k"] == pytest.approx(2)
    assert '<option value="2">' in owner.browser.get(f"/captures/{item.dataset_id}/measure").text


def test_an_uploaded_spec_becomes_marks_once(owner, project, item):
    spec = json.loads(owner.api("get", f"/items/{item.pk}/readings/spec.json").content)
    spec["planes"] = [{"name": "side", "edge": [[260, 10], [260, 190]]}]
    spec["segments"] += [{"name": "Return", "points": [[262, 20], [262, 90]], "plane": "side"}]
    inputs = {"spec": owner.upload(project, {"spec.json": json.dumps(spec).encode()})}
    run = owner.finish(owner.start(item.dataset, "measure", inputs=inputs, spec="spec.json"))
    for _ in range(2):
        drawing = owner.api("post", f"/runs/{run.pk}/marks").json()
        assert (names(drawing), len(drawing["marks"])) == (["Sill", "Return"], 4)
    again = readings(owner, item)["readings"][drawing["marks"][-1]["key"]]
    assert again["value"] == pytest.approx(run.result["lengths"]["Return"]["value"])


def test_a_proposal_comes_with_the_size_that_its_class_had_before(
    owner, project, item, monkeypatch
):
    found = [Proposal(name, 0.9, np.array(CORNERS)) for name in ("brick", "bar")]
    monkeypatch.setattr("pipelines.measure.proposals.propose", lambda *_: found)
    monkeypatch.setattr("webapp.measure.offers.ask", lambda function, **given: function(**given))
    model = stub_model(project, owner.user, job="measure", method="reference-finder")
    save(owner, item, DOOR | {"name": "brick", "width": "1½"})
    response = owner.api("post", f"/items/{item.pk}/find-references", {"model": model.pk})
    brick, bar = response.json()["offers"]
    assert (brick["kind"], brick["width"]) == ("rectangle", "1½ m")
    assert brick["points"][:2] == CORNERS[1:3]  # Its width is its short side.
    assert (bar["kind"], bar["length"], bar["points"]) == ("length", "", [[100, 100], [200, 100]])
