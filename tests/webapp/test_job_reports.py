"""Reports on photo sets and libraries, and what the dashboard and audits make of those."""

import pytest

from tests import belts
from tests.outlines import coco
from tests.shapes import see_coarsely, write_part
from tests.webapp.cast import work
from tests.webapp.measuring import DOOR, SILL, plain_photo
from tests.webapp.reporting import report_on, table_of
from webapp.measure import drawings
from webapp.measure.schemas import DrawingIn


def refusal(person, project, **ask):
    return person.api("post", f"/projects/{project.pk}/reports", ask).json()["detail"]


def import_outlines(person, photo_set, discs):
    project = photo_set.project
    files = person.upload(project, {"annotations.json": coco({"a.jpg": discs}).encode()})
    order = {"capture": photo_set.pk, "files": files}
    person.api("post", f"/projects/{project.pk}/label-imports", order)
    work()


@pytest.fixture
def sized(owner, project):
    photo = belts.jpeg(belts.belt(belts.DISCS[:5]))
    [photo_set] = owner.deliver(project, {"belt/a.jpg": photo}, kind="photos")
    return owner.finish(owner.start(photo_set, "fragments", method="otsu"))


def test_lumps_are_scored_against_approved_outlines(owner, project, sized):
    assert "Approve or import outlines" in refusal(owner, project, job="fragments")
    import_outlines(owner, sized.dataset, belts.DISCS[1:5])
    # A set that has grown keeps its result, and one that was never sized is for another job.
    owner.deliver(project, {"b.jpg": belts.jpeg()}, sized.dataset)
    owner.deliver(project, {"facade/a.jpg": belts.jpeg()}, kind="photos")
    report = report_on(owner, project, job="fragments")
    assert (report.title, report.tone) == ("belt", "success")
    [photo] = table_of(owner, report, "Photos")
    assert [photo[key] for key in ("Photo set", "Found", "False")] == ["belt", "4", "1"]
    assert "Surface" not in table_of(owner, report, "Annotation progress")[0]

    import_outlines(owner, sized.dataset, belts.DISCS[:5])
    assert owner.api("get", f"/reports/{report.pk}").json()["truth_moved_on"] == ["belt"]


def test_the_dashboard_holds_errors_to_their_most_and_audits_leave_photo_sets_out(
    owner, project, sized
):
    import_outlines(owner, sized.dataset, belts.DISCS[1:5])
    form = f"/projects/{project.pk}/thresholds/fragments"
    owner.browser.post(form, {"small_false": "12.5", "f1": "0.5"})
    assert 'value="12.5"' in owner.browser.get(form).text
    thresholds = owner.api("get", f"/projects/{project.pk}/thresholds").json()["fragments"]
    assert thresholds == {"small_false": 0.125, "f1": 0.5}

    assert "1 photo set, 1 photo" in owner.browser.get(f"/projects/{project.pk}/dashboard").text
    work()
    board = owner.api("get", f"/projects/{project.pk}/dashboard").json()
    [entry] = board["below_threshold"]["entries"]
    assert entry["detail"].endswith("25.00% in False small lumps where at most 12.5% is allowed")
    assert (board["states"], board["results_to_review"]["count"]) == ({}, 0)
    audit = owner.api("post", f"/projects/{project.pk}/audits", {"job": "fragments"})
    assert "cannot be audited" in audit.json()["detail"]
    assert owner.browser.get(f"/runs/{sized.pk}/compare").status_code == 404


def test_a_size_report_needs_no_truth(owner, project, sized):
    page = owner.browser.post(f"/runs/{sized.pk}/size-report").url
    work()
    assert "Size report" in owner.browser.get(page).text
    [photo] = table_of(owner, project.reports.get(), "Photos")
    assert (photo["Photo"], photo["Lumps"]) == ("a.jpg", "5")
    waiting = owner.start(sized.dataset, "fragments", method="otsu", oversize=9).json()["id"]
    assert "finished run" in owner.api("post", f"/runs/{waiting}/size-report").json()["detail"]


def test_each_measured_photo_is_a_case_of_its_own(owner, project):
    def tape(item, length):
        marks = [DOOR, SILL | {"taped": length}]
        drawings.save(item, owner.user, DrawingIn(setup={"focal_px": 400}, marks=marks))

    files = {"house/back.jpg": plain_photo("white"), "house/front.jpg": plain_photo()}
    [house] = owner.deliver(project, files, kind="photos")
    back, front = house.items.order_by("path")
    for item in (back, front):
        tape(item, "")
        owner.finish(owner.api("post", f"/items/{item.pk}/measure", {}))
    assert "Enter some taped lengths" in refusal(owner, project, job="measure")
    tape(back, "4")
    tape(front, "5 m")
    form = owner.browser.get(f"/projects/{project.pk}/reports/new?capture={house.pk}").text
    assert form.count("checked") == 2
    report = report_on(owner, project, job="measure")
    assert report.answer == "Not yet: 1 of 2 photos falls short"
    worst = table_of(owner, report, "Lengths")[0]
    assert (worst["Photo"], float(worst["Error"])) == ("house/front.jpg", pytest.approx(-0.2, 0.01))

    tape(front, "4 m")
    moved_on = owner.api("get", f"/reports/{report.pk}").json()["truth_moved_on"]
    assert moved_on == ["house/front.jpg"]


def test_a_library_is_scored_by_its_latest_search_with_confirmed_classes(
    owner, project, tmp_path, monkeypatch
):
    def search(files):
        inputs = {"queries": owner.upload(project, files)}
        return owner.finish(owner.start(library, "shapes", inputs=inputs, queries="."))

    def part(family, seed):
        return write_part(tmp_path / "part.stl", family, seed).read_bytes()

    see_coarsely(monkeypatch)
    files = {f"stores/{f}/{n}.stl": part(f, n) for f in ("channel", "o_ring") for n in range(2)}
    [library] = owner.deliver(project, files, kind="library")
    scored = search({"a.stl": part("o_ring", 5), "truth.json": b'{"a.stl": "channel"}'})
    search({"b.stl": part("channel", 5)})
    report = report_on(owner, project, job="shapes")
    assert table_of(owner, report, "Results")[0]["Result"].startswith(f"{scored} ")
    assert table_of(owner, report, "Confusion") == [
        {"True class": "channel", "channel": "0", "o_ring": "1"}
    ]
    board = owner.api("get", f"/projects/{project.pk}/dashboard").json()
    assert "0.0% in Accuracy" in board["below_threshold"]["entries"][0]["detail"]
