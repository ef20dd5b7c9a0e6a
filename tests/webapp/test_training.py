import io
from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pipelines.core.card import read_card
from pipelines.exchange.reading import read_labels
from pipelines.files.labels import Runs
from pipelines.isolate.spec import ISOLATE
from pipelines.networks.training import loop
from pipelines.registry import JOBS
from tests.toy_training import TOY, write_case
from tests.webapp.cast import work
from tests.webapp.trained import model_file, stub_model
from webapp.annotations import revisions
from webapp.annotations.models import Assignment
from webapp.annotations.run_labels import RunLabels
from webapp.projects import classes, people
from webapp.projects.models import LabelClass
from webapp.reports import truths
from webapp.runs.models import Run
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane, Task
from webapp.training import training as trainings
from webapp.training.models import Training

SETTINGS = {"steps": 20}


@pytest.fixture(autouse=True)
def _toy_network(monkeypatch):
    """Under the published method's name, whose routes exist."""
    trainer = replace(ISOLATE.trainer(), recipe=TOY.recipe)
    monkeypatch.setitem(JOBS, "isolate", replace(ISOLATE, trainers=(trainer,)))
    monkeypatch.setattr(trainer.settings, "rate", 0.05, raising=False)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)


@pytest.fixture
def labelled(owner, project, tmp_path):
    classes.values_for(project, ["pot"])
    for seed in range(2):
        write_case(case := tmp_path / f"case-{seed}", seed)
        [capture] = owner.deliver(project, (case / "capture").rename(case / f"pot-{seed}"))
        for path, labels in read_labels(case / "truth").photos.items():
            item = capture.items.get(path__endswith=path)
            content = revisions.store(capture.version, item, Runs.of(labels))
            revisions.import_labels(item, owner.user, content)
    return list(project.datasets.order_by("pk"))


@pytest.fixture
def ask(owner, project):
    def ask(**body):
        body = {"name": "Pots", "settings": SETTINGS} | body
        return owner.api("post", f"/projects/{project.pk}/trainings/maskrcnn-onecut", body)

    return ask


def stop_at(step, monkeypatch, stop):
    """Call `stop` once, in the middle of the next training."""
    show = trainings._StoringWatcher.show_samples
    stops = [stop]

    def show_samples(self, at, jpeg):
        if at >= step and stops:
            stops.pop()()
        show(self, at, jpeg)

    monkeypatch.setattr(trainings._StoringWatcher, "show_samples", show_samples)


def test_a_training_makes_a_versioned_model_that_downloads(owner, labelled, ask, tmp_path):
    first, second = ask().json(), ask(captures=[labelled[0].pk]).json()
    work()
    done = owner.api("get", f"/trainings/{first['id']}").json()
    assert (done["task"]["state"], len(done["curves"]["checks"])) == ("succeeded", 10)
    assert owner.api("get", f"/trainings/{first['id']}/samples").content.startswith(b"\xff\xd8")
    model = owner.api("get", f"/models/{done['model_id']}").json()
    assert (model["name"], model["version"], model["scores"]["Mean IoU"]) == ("Pots", 1, 1)
    assert [used["name"] for used in model["card"]["data"]] == ["pot-0", "pot-1"]
    (file := tmp_path / "m").write_bytes(
        owner.api("get", f"/models/{model['id']}/download").getvalue()
    )
    assert read_card(file).scores == model["scores"]
    later = Training.objects.get(pk=second["id"])
    assert (later.model.version, later.model.scores, later.folder.exists()) == (2, [], False)
    page = owner.browser.get(first["page"], follow=True).text
    assert all(text in page for text in ("Pots v1", "<polyline", "Sample predictions", "pot-1"))


def test_a_crashed_training_goes_on_from_its_checkpoint(labelled, ask, monkeypatch):
    def die():
        raise SystemExit

    ask()
    stop_at(10, monkeypatch, die)
    attempt = Attempt.claim(Lane.TRAINING)
    with pytest.raises(SystemExit):
        attempt.perform()
    attempt.give_up("The worker crashed.")
    LabelClass.objects.update(name="renamed")
    work()
    training = Training.objects.get()
    assert "Resuming from step 9." in training.task.log
    assert training.model.card["steps"] == 20
    assert training.model.known_classes[-1] == "pot"


def test_a_models_runs_keep_their_classes_through_a_renaming(owner, project, run):
    value = classes.values_for(project, ["lid", "object"])["object"]
    run.job, run.model = "parts", stub_model(project, owner.user)
    classes.change(project.label_classes.get(value=value), name="vessel")
    before = classes.table(project.pk)
    surface = RunLabels(run).of(run.dataset.items.get(path=run.version.geometry_path))
    assert (set(surface.classes.tolist()), classes.table(project.pk)) == ({0, value}, before)
    truth = truths.label_folder(run, [])
    assert (truth / "classes.txt").read_text().splitlines()[value] == "object"


def test_a_cancelled_training_can_be_resumed_or_discarded(owner, labelled, ask, monkeypatch):
    def cancelled():
        path = f"/trainings/{ask().json()['id']}"
        assert owner.api("post", f"{path}/resume").status_code == 422
        stop_at(10, monkeypatch, lambda: owner.api("post", f"{path}/cancel"))
        work()
        assert owner.api("get", path).json()["task"]["state"] == "cancelled"
        return path, Training.objects.first()

    path, training = cancelled()
    assert "Resume" in owner.browser.get(path).text
    owner.api("post", f"{path}/resume")
    work()
    assert "Resuming from step 9." in owner.api("get", path).json()["task"]["log"]
    assert owner.api("delete", path).status_code == 422
    path, training = cancelled()
    assert training.folder.exists()
    assert owner.api("delete", path).status_code == 204
    assert not training.folder.exists()


def test_the_form_starts_a_training_and_keeps_what_was_typed(owner, project, labelled):
    url = f"/projects/{project.pk}/train"
    assert "4 photos" in owner.browser.get(url).text
    typed = {"name": "<Pots>", "captures": [labelled[1].pk], "minutes": "5"}
    refused = owner.browser.post(url, typed | {"head_width": "64"}).text
    assert "need a head width of 256" in refused
    assert "&lt;Pots&gt;" in refused
    assert "Waiting for a worker" in owner.browser.post(url, typed, follow=True).text
    training = Training.objects.get()
    assert training.settings["minutes"] == 5
    assert {file.version.dataset for file in training.truth.all()} == {labelled[1]}


def test_a_new_version_starts_from_the_settings_of_the_last(owner, project, labelled):
    model = stub_model(project, owner.user, settings={"minutes": 77, "steps": 5})
    form = owner.browser.get(f"/projects/{project.pk}/train?after={model.pk}").context["form"]
    assert (form["name"].value(), form["minutes"].value()) == ("Vases", 77)
    assert form["steps"].value() is None


def test_a_new_version_goes_on_from_the_last_through_a_renaming(owner, project, labelled, ask):
    ask(settings=SETTINGS | {"batch_size": 3})
    work()
    first = project.models.get()
    LabelClass.objects.update(name="vessel")
    classes.values_for(project, ["lid"])
    started = ask(earlier=first.pk, settings={"steps": 1}).json()
    assert (started["earlier_id"], started["settings"]["batch_size"]) == (first.pk, 3)
    work()
    second = project.models.get(version=2)
    assert second.card["classes"] == [*first.card["classes"], "lid"]
    assert [each["sha256"] for each in second.card["lineage"]] == [first.blob.sha256]
    assert "Pots v1" in owner.browser.get(second.get_absolute_url()).text.split("Went on from")[1]
    url, typed = f"/projects/{project.pk}/train?after={first.pk}", {"captures": [labelled[0].pk]}
    for ticked, earlier in [({"goes_on": "on"}, first), ({}, None)]:
        owner.browser.post(url, typed | ticked | {"name": "Pots"})
        assert Training.objects.first().earlier == earlier
    other = stub_model(project, owner.user, job="parts", method="deeplab-crf", settings={})
    assert "a model for deeplab-crf" in ask(earlier=other.pk).json()["detail"]


def test_a_job_learns_only_from_its_own_kind_of_dataset(owner, project, labelled, ask, monkeypatch):
    project.datasets.filter(pk=labelled[0].pk).update(kind="photos")
    assert f"no capture {labelled[0].pk} with" in ask(captures=[labelled[0].pk]).json()["detail"]
    monkeypatch.setitem(JOBS, "isolate", job := replace(JOBS["isolate"], input_kind="photos"))
    page = owner.browser.get(f"/projects/{project.pk}/train").text
    assert ("pot-0" in page, "pot-1" in page) == (True, False)
    settings = job.trainer().parse_settings(SETTINGS | {"validation_share": 0.25})
    trainings.start(project, owner.user, job, job.trainer(), settings, "Pots")
    work()
    used = [(each["use"], len(each["photos"])) for each in project.models.get().card["data"]]
    assert used == [("training", 3), ("validation", 1)]


def test_a_training_needs_ground_truth_and_sound_settings(owner, project, ask):
    assert "No capture has ground truth" in ask().json()["detail"]
    assert "No capture has ground truth" in owner.browser.get(f"/projects/{project.pk}/train").text
    assert "no capture 7 with" in ask(captures=[7]).json()["detail"]
    assert "Did you mean minutes?" in ask(settings={"minute": 1}).json()["detail"]


def test_a_blind_annotator_sees_no_samples(viewer, labelled, ask):
    started = ask().json()
    work()
    Assignment.objects.create(dataset=labelled[0], assignee=viewer.user, blind=True)
    assert viewer.api("get", f"/trainings/{started['id']}/samples").status_code == 403
    assert "Sample predictions" not in viewer.browser.get(started["page"], follow=True).text


def test_an_upload_becomes_a_model_once(owner, project):
    def upload(content):
        (file := io.BytesIO(content)).name = "model.safetensors"
        url = f"/projects/{project.pk}/models/upload"
        return owner.browser.post(url, {"file": file}, follow=True).text

    assert "Vases v1" in upload(model_file())
    assert "Vases v2" in upload(model_file(steps=2))
    sha256 = owner.begin_upload(project, len(model_file()), model_file())["Upload-Sha256"]
    assert (
        owner.api("post", f"/projects/{project.pk}/models", {"sha256": sha256}).json()["version"]
        == 1
    )
    assert "not a whole Facetry model" in upload(b"\x80\x04 a pickle")
    assert "“picture_size” is not valid" in upload(model_file(settings={"picture_size": 10**6}))
    assert "Upgrade Facetry" in upload(model_file(job="unheard-of"))
    assert project.models.count() == 2


def test_a_run_selects_one_of_its_own_projects_models(owner, project, capture):
    model = stub_model(project, owner.user)
    assert "Vases v1" in owner.browser.get(f"/captures/{capture.pk}").text
    owner.browser.post(f"/captures/{capture.pk}/isolate", {"model": model.pk})
    again = owner.api("post", f"/runs/{Run.objects.get().pk}/repeat")
    Task.objects.filter(state="queued").update(state="cancelled")
    settings = {"method": "maskrcnn-onecut", "model": model.pk}
    run = owner.finish(owner.start(capture, **settings))
    assert again.json()["model_id"] == model.pk
    for each in Run.objects.all():
        assert (each.model, each.settings["method"]) == (model, "maskrcnn-onecut")
    assert "These weights do not fit" in run.task.error
    foreign = stub_model(people.create_project(owner.user, "Other"), owner.user)
    assert owner.start(capture, model=foreign.pk).status_code == 404
    owner.api("patch", f"/models/{model.pk}", {"retired": True})
    assert "is retired" in owner.start(capture, model=model.pk).json()["detail"]
    assert "Vases v1" not in owner.browser.get(f"/captures/{capture.pk}").text.split("<dialog")[1]


def test_the_list_of_models_takes_no_more_queries_as_it_grows(owner, project):
    counts = set()
    owner.api("get", "/projects")  # A token's first use is written down.
    for steps in range(3):
        stub_model(project, owner.user, steps=steps)
        with CaptureQueriesContext(connection) as queries:
            assert f"Vases v{steps + 1}" in owner.browser.get(f"/projects/{project.pk}/models").text
            owner.api("get", f"/projects/{project.pk}/models")
        counts.add(len(queries))
    assert len(counts) == 1
