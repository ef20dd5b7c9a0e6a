import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pipelines.reporting.labelling import scores as scorer
from tests.webapp.cast import Person, files_in, work
from tests.webapp.reporting import (
    content_of,
    download,
    import_truth,
    report_on,
    surface_labels,
    table_of,
)
from webapp.annotations import revisions
from webapp.annotations.models import Assignment, LabelState
from webapp.parts import starting
from webapp.projects import classes, people
from webapp.projects.models import Role
from webapp.reports import snapshots, standings
from webapp.reports.models import Report


def annotator(project, name):
    person = Person(name)
    people.set_role(project, name, Role.ANNOTATOR)
    return person


def test_a_report_stays_as_it_was_and_says_when_its_truth_has_moved_on(owner, project, run):
    truth = import_truth(run)
    report = report_on(owner, project)
    pdf, page = download(owner, report, "pdf").getvalue(), report.get_absolute_url()
    assert report.answer == "Yes: this result meets the standard"
    assert table_of(owner, report, "Ground truth")[0]["Revision"] == str(truth.pk)
    assert "moved on" not in owner.browser.get(page).text

    import_truth(run, wrong_share=0.2)
    assert "The ground truth has moved on</strong> in vase" in owner.browser.get(page).text
    assert "Truth has moved on" in owner.browser.get(f"/projects/{project.pk}/reports").text
    assert owner.api("get", f"/reports/{report.pk}").json()["truth_moved_on"] == ["vase"]
    owner.browser.post(f"{page}/repeat")
    work()
    assert Report.objects.first().answer == "No: this result falls short"
    assert download(owner, report, "pdf").getvalue() == pdf


def test_scores_are_worked_out_once_for_each_truth(owner, project, run, monkeypatch):
    path = f"/runs/{run.pk}/scores"
    assert "need a result and ground truth" in owner.api("get", path).json()["detail"]
    import_truth(run, wrong_share=0.2)
    assert owner.api("get", path).status_code == 202
    work()
    scores = owner.api("get", path).json()
    assert (scores["values"]["iou"], scores["shortfalls"]) == (pytest.approx(0.8, 1e-3), ["iou"])

    monkeypatch.setattr(scorer, "score_isolation", None)
    owner.browser.post(f"/projects/{project.pk}/thresholds/isolate", {"iou": "0.75"})
    assert owner.api("get", f"/projects/{project.pk}/thresholds").json()["isolate"] == {"iou": 0.75}
    assert report_on(owner, project).tone == "success"
    assert [(one.is_scored, one.shortfalls) for one in standings.of(project, [run])] == [(True, [])]
    import_truth(run)
    assert not standings.of(project, [run])[0].is_scored


def test_methods_are_compared_and_truth_that_one_proposed_is_named(
    owner, project, run, masked_vase
):
    mend = owner.finish(owner.start(run.dataset, parent=run, base="without"))
    owner.deliver(project, files_in(masked_vase, "unlabelled"))
    item, content = content_of(run, surface_labels(run))
    proposal = revisions.append(revisions.lock(item, None), owner.user, content, source_run=run)
    revisions.make_truth(proposal, owner.user)
    offered = owner.api("get", f"/projects/{project.pk}/methods").json()["items"]
    methods = [one["method"] for one in offered]
    assert methods == ["Automatic (base: without its base)", "Automatic (your own masks)"]

    report = report_on(owner, project, methods=methods)
    page = owner.browser.get(report.get_absolute_url()).text
    assert "The truth began as the proposal of the method being scored" in page
    assert "unlabelled: There is no result." in page
    results = {row["Result"] for row in table_of(owner, report, "Results")}
    assert results == {f"{one} on version 1" for one in (run, mend)}
    assert table_of(owner, report, "Ground truth")[0]["Began as"].startswith(f"{run}, Automatic")


def test_agreement_is_reported_and_hidden_from_those_who_label_blind(owner, project, run):
    import_truth(run)
    path, photo = next(iter(run.version.photos.items()))
    cast = [annotator(project, "first annotator"), annotator(project, "second annotator")]
    for person, rows in zip(cast, (30, 40), strict=True):
        Assignment.objects.create(dataset=run.dataset, assignee=person.user, blind=True)
        mask = np.zeros((photo["height"], photo["width"]), np.uint8)
        mask[:rows] = 1
        item, content = content_of(run, mask, path)
        sheet = revisions.lock(item, person.user)
        revisions.append(sheet, person.user, content, state=LabelState.SUBMITTED)
    form = {"compared": run.pk, "colours": "published"}
    owner.browser.post(f"/projects/{project.pk}/reports/new?run={run.pk}", form)
    work()
    report = Report.objects.get()
    [pair] = table_of(owner, report, "Agreement between annotators")
    assert (pair["Annotators"], pair["Mean IoU"]) == (
        "first annotator and second annotator",
        "0.75",
    )
    [progress] = table_of(owner, report, "Annotation progress")
    assert [progress[key] for key in ("Submitted", "No labels", "Surface")] == [
        "1",
        "7",
        "Ground truth",
    ]

    pages = [f"/reports/{report.pk}", f"/projects/{project.pk}/reports"]
    downloads = [f"/reports/{report.pk}/download/{kind}" for kind in snapshots.Download]
    for path in (*pages, *downloads, f"/runs/{run.pk}/scores"):
        assert cast[0].api("get", path).status_code == 403, path
    for path in (*pages, f"/projects/{project.pk}/reports/new"):
        assert cast[0].browser.get(path).status_code == 403, path


def test_parts_keep_their_scores_when_a_class_is_renamed(owner, project, run):
    import_truth(run)
    parts = starting.start(run.dataset, owner.user, "auto")
    work()
    classes.change(project.label_classes.get(name="object"), name="vessel")
    report = report_on(owner, project, runs=[parts.pk])
    f1 = {row["Class"]: float(row["F1"]) for row in table_of(owner, report, "Each class")}
    assert f1["object"] > 0.95
    assert table_of(owner, report, "Results")[0]["Ties to the truth"] == "Given some of the truth"


def test_a_request_that_cannot_be_met_is_refused_with_its_cause(owner, project, run, outsider):
    def refusal(person, where, **ask):
        return person.api("post", f"/projects/{where}/reports", ask).json()["detail"]

    assert "Approve or import labels" in refusal(owner, project.pk)
    assert "“Guessing”" in refusal(owner, project.pk, methods=["Guessing"])
    assert "has no scores" in refusal(owner, project.pk, job="export")
    own = outsider.api("post", "/projects", {"name": "Mine"}).json()["id"]
    assert f"no finished run {run.pk}" in refusal(outsider, own, runs=[run.pk])
    assert f"no capture {run.dataset_id}" in refusal(outsider, own, captures=[run.dataset_id])
    body = {"thresholds": {"remaining": 0.5}}
    answer = owner.api("put", f"/projects/{project.pk}/thresholds", body).json()
    assert "no threshold for “remaining”" in answer["detail"]


def test_the_list_of_reports_takes_as_many_queries_however_long_it_is(owner, project, run):
    def queries():
        report = snapshots.start(project, owner.user, "A", "", {})
        snapshots.note_truth(report, [run])
        with CaptureQueriesContext(connection) as made:
            owner.browser.get(f"/projects/{project.pk}/reports")
        return len(made)

    assert queries() == queries() == queries()
