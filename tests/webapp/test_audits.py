import hashlib
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from openpyxl import load_workbook

from pipelines.isolate.spec import ISOLATE
from pipelines.scoring.intervals import share_interval
from tests.webapp import labelling
from tests.webapp.cast import Person, work
from tests.webapp.reporting import import_truth
from webapp.audits.drawing import default_size
from webapp.projects import people
from webapp.projects.models import Role
from webapp.reports.models import Report
from webapp.reports.snapshots import document_of
from webapp.tasks.models import State, Task

RESULT = {"settings": ISOLATE.settings().model_dump(mode="json")}


def add_results(project, count, state=State.SUCCEEDED, tag="", **fields):
    """Captures with a run each, as rows alone."""
    runs, author = [], project.memberships.first().user
    for _ in range(count):
        capture = project.datasets.create(name=f"=pot {project.datasets.count()}")
        reading = Task.objects.create(state=State.SUCCEEDED)
        capture.current = capture.versions.create(
            project=project, number=1, task=reading, summary={"photos": 10}
        )
        capture.save()
        if tag:
            capture.tags.create(name=tag)
        task = Task.objects.create(state=state, error="No room." * (state == State.FAILED))
        run = {"dataset": capture, "version": capture.current, "author": author, "task": task}
        runs.append(project.runs.create(job="isolate", result=RESULT, **run, **fields))
    return runs


def draw(person, project, **plan):
    return person.api("post", f"/projects/{project.pk}/audits", plan).json()


def act(person, audit, action, **body):
    return person.api("post", f"/audits/{audit['id']}/{action}", body)


def judge(person, audit, place, verdict, note=""):
    body = {"verdict": verdict, "note": note}
    return person.api("put", f"/audits/{audit['id']}/sample/{place}", body)


def judge_all(person, audit, rejected=0):
    for place in range(1, audit["sample_size"] + 1):
        judge(person, audit, place, "rejected" if place <= rejected else "accepted", "底座")
    return person.api("get", f"/audits/{audit['id']}").json()


def test_the_sample_follows_from_the_seed_and_the_batch_from_its_scope(owner, project):
    batch = add_results(project, 12, tag="March")
    add_results(project, 2, State.FAILED, tag="March")
    add_results(project, 3)

    audit = draw(owner, project, tag="March", size=5)

    ranked = sorted(
        batch, key=lambda r: hashlib.sha256(f"{audit['seed']}:{r.pk}".encode()).digest()
    )
    assert [member["run"] for member in audit["sample"]] == [run.pk for run in ranked[:5]]
    assert audit["batch_size"] == 12
    assert "2 captures without one" in owner.browser.get(audit["page"]).text
    assert "seed" in draw(owner, project, seed=audit["seed"])["detail"]
    assert "no such results" in draw(owner, project, since="2999-01-01")["detail"]


@pytest.mark.parametrize(("batch", "rate"), [(200, 0.9), (100_000, 0.95), (40, 0.8)])
def test_the_default_sample_is_the_smallest_that_forgives_one_rejection(batch, rate):
    size = default_size(batch, rate)
    assert share_interval(size - 1, size, batch).low >= rate
    assert share_interval(size - 2, size - 1, batch).low < rate


def test_a_batch_too_small_to_sample_is_judged_whole():
    assert [default_size(batch, 0.9) for batch in (1, 5)] == [1, 5]


@pytest.mark.parametrize(("rejected", "outcome"), [(0, "passes"), (2, "unsettled"), (8, "fails")])
def test_the_outcome_goes_by_the_whole_interval(owner, project, rejected, outcome):
    add_results(project, 20)
    audit = draw(owner, project, size=10, required_rate=0.7)

    finding = judge_all(owner, audit, rejected)["finding"]

    expected = share_interval(10 - rejected, 10, 20)
    assert audit["finding"] is None
    assert [*finding.values()] == [expected.value, expected.low, expected.high, outcome]


def test_only_a_whole_sample_that_the_signer_saw_can_be_signed(owner, project):
    add_results(project, 3)
    audit = draw(owner, project, size=2)
    judge(owner, audit, 1, "accepted")

    assert "1 left" in act(owner, audit, "sign").json()["detail"]
    assert judge(owner, audit, 3, "accepted").status_code == 404
    judge(owner, audit, 2, "rejected")
    assert "changed meanwhile" in act(owner, audit, "sign", accepted=2).json()["detail"]


def test_a_signed_report_names_its_signer_and_every_other_draw(owner, project):
    add_results(project, 6)
    manager = Person("manager")
    people.set_role(project, "manager", Role.MANAGER)
    unlucky = judge_all(owner, draw(owner, project, size=3, title="First try"), rejected=2)
    assert act(owner, unlucky, "abandon", reason=" ").status_code == 422
    act(owner, unlucky, "abandon", reason="Bad light")
    audit = judge_all(owner, draw(owner, project, size=4, required_rate=0.5))

    signed = act(manager, audit, "sign", statement="Fit to ship.").json()
    work()

    assert (signed["closed_by"], signed["other_draws"]) == ("manager", [unlucky["id"]])
    for refused in (judge(owner, audit, 1, "rejected"), act(owner, audit, "abandon", reason="x")):
        assert "can no longer be changed" in refused.json()["detail"]
    assert "no such results" in draw(owner, project, unsigned_only=True)["detail"]
    document = document_of(Report.objects.get(pk=signed["report"]))
    assert document.answer.title == "The batch passes"
    assert "signed by manager" in document.byline
    assert "2 of the 3 judged there did not pass" in document.sections[0].blocks[1].text
    download = owner.api("get", f"/reports/{signed['report']}/download/xlsx").getvalue()
    cells = [cell for sheet in load_workbook(io.BytesIO(download)) for row in sheet for cell in row]
    assert {"Bad light", "底座", "=pot 0", audit["seed"]} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


def test_the_dashboard_counts_what_needs_a_manager(owner, project, run):
    import_truth(run, wrong_share=0.5)
    labelling.set_state(
        owner, labelling.save(owner, labelling.photos_of(run.dataset)[0]), "submitted"
    )
    add_results(project, 2, verdict="accepted")
    add_results(project, 3, State.RUNNING)
    failed, retried = add_results(project, 2, State.FAILED)
    retried.pk, retried.task = None, Task.objects.create(state=State.SUCCEEDED)
    retried.save()
    for state in (State.FAILED, State.RUNNING):
        project.trainings.create(
            settings={}, author=owner.user, task=Task.objects.create(state=state)
        )

    def board(person):
        return person.api("get", f"/projects/{project.pk}/dashboard").json()

    assert board(owner)["below_threshold"]["being_scored"] == 1
    work()
    shown = board(owner)

    counts = {
        name: part["count"]
        for name, part in shown.items()
        if name not in ("photos", "kinds", "states")
    }
    assert counts == {
        "uploaded": 8,
        "running": 4,
        "failed": 1,
        "results_to_review": 2,
        "labels_to_review": 1,
        "below_threshold": 1,
    }
    assert (shown["photos"], sum(shown["states"].values())) == (78, 8)
    assert shown["failed"]["entries"][0]["page"] == failed.get_absolute_url()
    run.dataset.assignments.create(assignee=owner.user, blind=True)
    assert board(owner)["below_threshold"] is None


def test_pages_take_no_more_queries_as_their_rows_grow(owner, project):
    def queries():
        for state in (State.SUCCEEDED, State.RUNNING, State.FAILED):
            add_results(project, 2, state)
        draw(owner, project)
        audit = judge_all(owner, draw(owner, project))
        pages = [audit["page"], *(f"/projects/{project.pk}/{t}" for t in ("dashboard", "audits"))]
        with CaptureQueriesContext(connection) as made:
            assert {owner.browser.get(page).status_code for page in pages} == {200}
        return len(made)

    assert queries() == queries()
