"""Starting a comparison, and working it out on a worker."""

from pathlib import Path
from zipfile import ZipFile

from django.db import transaction
from django.db.models import QuerySet

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.isolate.spec import ISOLATE
from pipelines.preview.findings import Findings
from pipelines.registry import JOBS
from webapp.annotations.truth import truth_of
from webapp.comparisons.models import Comparison
from webapp.datasets import blobs
from webapp.projects import classes
from webapp.projects.models import User
from webapp.reports import scores, truths
from webapp.runs.models import Run, open_to
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane, State
from webapp.tasks.queue import enqueue


def comparable_runs(user: User) -> QuerySet[Run]:
    jobs = [name for name, job in JOBS.items() if job.output_kind == "surface_labels"]
    finished = Run.objects.filter(job__in=jobs, task__state=State.SUCCEEDED)
    return finished.filter(open_to(user))


@transaction.atomic
def ask_for(run: Run, against: Run | None, *, retry: bool) -> Comparison:
    """The comparison that is there or under way, or else a new one. `retry` redoes a failure."""
    truth = [] if against else sorted(truth_of(run.version).values_list("pk", flat=True))
    if not (against or truth):
        raise InputError(
            "This capture has no ground truth for the files that the run used.",
            mend="Approve or import some labels, or compare with another run.",
        )
    # Classes are matched by name, so renaming one changes the outcome.
    depends_on = against.pk if against else (truth, classes.table(run.project_id))
    key = truths.digest(depends_on, run.preview is None)
    Run.objects.select_for_update(no_key=True).only("pk").get(pk=run.pk)
    known = Comparison.objects.filter(run=run, key=key).select_related("task").first()
    if known and (known.task.is_active or known.task.has_succeeded or not retry):
        return known
    comparison = known or Comparison(project_id=run.project_id, run=run, against=against, key=key)
    comparison.task = enqueue(f"{__name__}:perform", Lane.SHORT, urgent=True)
    comparison.save()
    comparison.truth.set(truth)
    return comparison


def perform(attempt: Attempt) -> None:
    comparison = Comparison.objects.get(task=attempt.task_id)
    with attempt.progress.stage("Comparing"), attempt.scratch() as scratch:
        try:
            comparison.findings = _work_out(comparison, scratch, attempt.progress).model_dump()
        except InputError as error:
            raise InputError(error.cause, mend=error.mend) from error  # Less the worker's path.
        comparison.maps = blobs.store(comparison.project_id, scratch / "maps")
    with attempt.publishing():
        comparison.save()


def _work_out(comparison: Comparison, scratch: Path, progress: Progress) -> Findings:
    import numpy as np

    from pipelines.preview.comparison import SurfacePair, compare
    from pipelines.reporting.labelling.pairing import pair

    run, other = comparison.run, comparison.against or comparison.run
    if comparison.against:
        reference = blobs.lay_out(blobs.by_path(other.files.all()))
    else:
        reference = truths.label_folder(run, comparison.truth.select_related("item", "blob"))
    pairing = pair(scores.lay_out(run, reference), is_object=run.job == ISOLATE.name)
    assert pairing.capture is not None
    surface = None
    if run.preview and have_one_model(run, other) and (labels := pairing.surface()):
        blobs.fetch(run.preview.arrays, scratch / "preview")
        with blobs.read(run.preview.sources) as sources:
            surface = SurfacePair(*labels, scratch / "preview", np.load(sources))
    names = {run.version.photos.get(path, {}).get("name") for path in _shared_paths(run, other)}
    names &= pairing.photo_names.keys()
    shared = [photo for photo in pairing.capture.photos if photo.name in names]
    photos = ((photo, *pairing.photo(photo.name)) for photo in progress.each(shared))
    with ZipFile(scratch / "maps", "w") as maps:
        return compare(pairing.result.classes, surface, photos, maps)


def _shared_paths(first: Run, second: Run) -> set[str]:
    """The files that were the same for both runs."""
    these, those = (set(run.version.files.values_list("path", "blob")) for run in (first, second))
    return {path for path, _ in these & those}


def have_one_model(first: Run, second: Run) -> bool:
    """A run on photos alone made a cloud of its own, which nothing else labels."""
    if first.own_preview_id or second.own_preview_id:
        return False
    path = first.version.geometry_path
    return first.version_id == second.version_id or (
        path == second.version.geometry_path and path in _shared_paths(first, second)
    )
