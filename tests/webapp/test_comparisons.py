import io
import re
from html import unescape

import numpy as np
import pytest
from PIL import Image

from pipelines.scoring.matches import Match
from tests.webapp.cast import Person, work
from tests.webapp.reporting import content_of, import_truth, surface_labels
from webapp.annotations import revisions
from webapp.annotations.models import Assignment
from webapp.datasets import blobs
from webapp.projects import classes, people
from webapp.projects.models import Role
from webapp.runs import viewing


def compare(person, run, against=None):
    asked = person.api("post", f"/runs/{run.pk}/comparisons", {"against": against and against.pk})
    work()
    return person.api("get", f"/comparisons/{asked.json()['id']}").json()


def page_of(person, address):
    person.browser.get(address)
    work()
    return person.browser.get(address).text


def import_mask_with_a_patch(run):
    """The truth of one photo is the run's mask and a patch in the corner, which it missed."""
    path = run.version.summary["cover"]
    with blobs.read(viewing.mask_of(run, path)) as file:
        mask = (np.asarray(Image.open(file)) > 0).astype(np.uint8)
    mask[:21, :21] = 1
    item, content = content_of(run, mask, path)
    revisions.import_labels(item, run.author, content)
    return path, item


def test_a_comparison_finds_what_the_truth_disagrees_with_and_follows_it(owner, run):
    assert "no ground truth yet" in page_of(owner, f"/runs/{run.pk}/compare")
    assert owner.api("post", f"/runs/{run.pk}/comparisons", {}).status_code == 422

    import_truth(run, wrong_share=0.25)
    path, item = import_mask_with_a_patch(run)
    first, kept = compare(owner, run), int(surface_labels(run).sum())
    found, address = first["findings"], f"/comparisons/{first['id']}"
    assert found["surface"]["counts"]["excess"] == round(kept / 4)
    assert found["surface"]["iou"] == pytest.approx(0.75, abs=1e-3)
    assert {mistake["match"] for mistake in found["surface_mistakes"]} == {"excess"}
    assert found["photos"]["counts"]["missed"] == 21 * 21
    assert [mistake["spot"] for mistake in found["photo_mistakes"]] == [[10.5, 10.5]]

    drawn = owner.api("get", f"{address}/result/preview-labels").content
    assert drawn[: len(drawn) // 2].count(Match.EXCESS) == round(kept / 4)
    for side, is_red in (("result", True), ("reference", False)):
        picture = owner.api("get", f"{address}/{side}/pictures/published/large/{path}").content
        red, green, _ = Image.open(io.BytesIO(picture)).getpixel((10, 10))
        assert (red - green > 100) == is_red
    links = re.findall(r'href="([^"]*spot=[^"]*)"', unescape(page_of(owner, first["page"])))
    assert re.search(rf"/{item.pk}\b.*run={run.pk}&spot=10.5%2C10.5%2C", links[-1])

    assert compare(owner, run)["id"] == first["id"]
    import_truth(run)
    assert compare(owner, run)["findings"]["surface_mistakes"] == []


def test_two_runs_are_compared_without_truth_but_never_for_a_blind_annotator(owner, project, run):
    other = owner.finish(owner.start(run.dataset, parent=run, masks="masks", base="without"))
    comparison = compare(owner, run, other)
    differing = np.count_nonzero(surface_labels(run) != surface_labels(other))
    counts = comparison["findings"]["surface"]["counts"]
    assert counts["missed"] + counts["excess"] == differing
    assert len(comparison["findings"]["photo_scores"]) == 8
    page = page_of(owner, f"{comparison['page']}&beside=reference")
    assert re.findall(r"pane-title[^>]*>([^<]*)", page) == [
        f"Run {run.pk} (auto)",
        f"Run {other.pk} (auto, mended)",
    ]

    annotator = Person("annotator")
    people.set_role(project, "annotator", Role.ANNOTATOR)
    address = f"/comparisons/{comparison['id']}"
    assert annotator.api("get", address).status_code == 200
    other.private_to = owner.user
    other.save()
    assert annotator.api("get", address).status_code == 404
    assert annotator.browser.get(comparison["page"]).status_code == 404
    Assignment.objects.create(dataset=run.dataset, assignee=annotator.user, blind=True)
    assert annotator.browser.get(f"/runs/{run.pk}/compare").status_code == 403


def test_parts_are_compared_and_drawn_by_class_name(owner, project, run):
    path, surface = run.version.summary["cover"], surface_labels(run)
    with blobs.read(viewing.mask_of(run, path)) as file:
        mask = np.asarray(Image.open(file)) > 0
    values = classes.values_for(project, ["object", "belly", "lid"])
    item, content = content_of(run, mask * np.uint8(values["belly"]), path)
    revisions.import_labels(item, owner.user, content)
    parts = owner.finish(owner.api("post", f"/captures/{run.dataset_id}/parts", {}))
    item, content = content_of(run, surface * np.uint8(values["lid"]))
    revisions.import_labels(item, owner.user, content)

    comparison = compare(owner, parts)
    assert comparison["findings"]["surface"]["counts"]["correct"] == 0
    page = page_of(owner, comparison["page"])
    assert "Took lid for belly" in page
    assert "These scores flatter" in page
    assert (
        owner.api("post", f"/runs/{parts.pk}/comparisons", {"against": run.pk}).status_code == 404
    )
    for pictures in (
        f"/runs/{parts.pk}/pictures",
        f"/comparisons/{comparison['id']}/result/pictures/classes",
    ):
        picture = Image.open(io.BytesIO(owner.api("get", f"{pictures}/large/{path}").content))
        red, green, _ = np.median(np.asarray(picture)[mask], axis=0)
        assert green - red > 80  # The second class's colour.
