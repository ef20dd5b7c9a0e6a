"""Exporting a whole project, on a worker. Its files are not copied: the download streams them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.db.models import F

from pipelines import __version__
from pipelines.core.errors import InputError
from pipelines.files.kinds import is_litter
from webapp.annotations.models import LabelRevision
from webapp.datasets import blobs
from webapp.datasets.blobs import Files
from webapp.datasets.models import Blob, Dataset, VersionFile
from webapp.datasets.paths import clean_path
from webapp.exchange.exporting import write_labels_of
from webapp.exchange.exports import revisions_for
from webapp.exchange.models import LabelExport, Stage
from webapp.keeping import archive, graph, rows
from webapp.keeping.graph import Table
from webapp.keeping.models import ProjectExport
from webapp.names import safe_name
from webapp.projects.models import Project
from webapp.reports.models import ReportFile
from webapp.runs.models import RunFile
from webapp.tasks.attempt import Attempt

README = """\
This is a project exported from Facetry. `facetry import-project` reads it back.

project.json                    its name, guidelines and members, and this format's version
datasets/NAME/files/            what was uploaded, under its own names
datasets/NAME/truth/            approved and imported labels: classes.txt, a PNG of class numbers
                                for each photo, and labels.npy with one for each face or point
datasets/NAME/latest-labels/    the same with drafts and proposals, where those differ
datasets/NAME/runs/             the files of each run
models/, reports/               trained models as safetensors; reports as PDF and spreadsheets
other/                          earlier versions and revisions, named by SHA-256
records/                        every record, as JSON Lines; datasets.blob.jsonl locates files
"""


def perform(attempt: Attempt) -> None:
    export = ProjectExport.objects.get(task=attempt.task_id)
    with attempt.progress.stage("Reading the records"), attempt.scratch() as scratch:
        with rows.snapshot():
            project = export.project
            datasets = list(project.datasets.select_related("current__task").order_by("pk"))
            folders = _folders(datasets)
            files = {path: blob for path, blob in _named(project, folders) if _is_plain(path)}
            files |= _write_records(project, scratch / archive.RECORDS, files)
            (scratch / archive.MANIFEST).write_text(_manifest(project), "utf-8")
            labels = {stage: _revisions(project, stage) for stage in Stage}
        (scratch / "README.txt").write_text(README, "utf-8")
        files |= blobs.store_folder(project.pk, scratch)
    with attempt.progress.stage("Writing the labels"):
        for dataset in attempt.progress.each(datasets):
            truth, latest = labels[Stage.APPROVED][dataset.pk], labels[Stage.LATEST][dataset.pk]
            chosen = {"truth": truth, "latest-labels": latest if set(latest) != set(truth) else []}
            for name, revisions in chosen.items():
                order = LabelExport(project=project, format="indexed")
                written = write_labels_of(order, dataset.version, revisions, attempt)
                files |= {f"{folders[dataset.pk]}/{name}/{p}": b for p, b in written.items()}
    export.files = {path: blob.sha256 for path, blob in files.items()}
    export.size = sum(blob.size for blob in files.values())
    with attempt.publishing():
        export.save()


def _folders(datasets: list[Dataset]) -> dict[int, str]:
    """No two differ only in case, which some systems ignore."""
    folders, taken = {}, set()
    for dataset in datasets:
        name = safe_name(dataset.name)
        while name.casefold() in taken:
            name = f"{name} {dataset.pk}"
        taken.add(name.casefold())
        folders[dataset.pk] = f"datasets/{name}"
    return folders


def _named(project: Project, folders: dict[int, str]) -> Iterator[tuple[str, Blob]]:
    """The files that people will look for, by the paths at which they would look."""
    present = graph.rows(VersionFile, project.pk).filter(version=F("version__dataset__current"))
    for file in present.select_related("blob").annotate(dataset=F("version__dataset")):
        yield f"{folders[file.dataset]}/files/{file.path}", file.blob
    outputs = graph.rows(RunFile, project.pk).filter(run__private_to=None).select_related("blob")
    for file in outputs.annotate(dataset=F("run__dataset"), job=F("run__job")):
        yield f"{folders[file.dataset]}/runs/{file.run_id}-{file.job}/{file.path}", file.blob
    for model in project.models.select_related("blob").defer("card"):
        yield f"models/{model.pk} {safe_name(str(model))}.safetensors", model.blob
    reported = graph.rows(ReportFile, project.pk).select_related("blob")
    for file in reported.annotate(title=F("report__title")):
        yield f"reports/{file.report_id} {safe_name(file.title)}/{file.path}", file.blob


def _is_plain(path: str) -> bool:
    """Whether an upload would carry a file at this path."""
    with suppress(InputError):
        return not is_litter(clean_path(path))
    return False


def _write_records(project: Project, folder: Path, named: Files) -> Files:
    """Returns the files that the records name, and that have no place yet."""
    folder.mkdir()
    wanted: dict[Table, set[int]] = defaultdict(set)
    for table in archive.travelling():
        fields = archive.fields(table)
        keys = [key for key in graph.keys_of(table) if key in fields]
        with (folder / rows.file_name(table)).open("wb") as file:
            for row in rows.read(graph.rows(table, project.pk), fields):
                file.write(rows.as_line(row))
                for key in (key for key in keys if row[key.name] is not None):
                    wanted[graph.target(key)].add(row[key.name])
    places, others = {blob.pk: path for path, blob in named.items()}, {}
    for table in archive.REFERENCED:
        with (folder / rows.file_name(table)).open("wb") as file:
            for batch in graph.batches(sorted(wanted[table])):
                found = graph.everything_in(table).filter(pk__in=batch)
                for row in rows.read(found, archive.fields(table)):
                    if table is Blob and row["id"] not in places:
                        places[row["id"]] = path = f"other/{row['sha256']}"
                        others[path] = Blob(**row)
                    place = {"path": places[row["id"]]} if table is Blob else {}
                    file.write(rows.as_line(row | place))
    return others


def _manifest(project: Project) -> str:
    members = project.memberships.order_by("pk").values_list("user__username", "role")
    return archive.Manifest(
        format="facetry-project",
        version=archive.VERSION,
        facetry=__version__,
        name=project.name,
        guidelines=project.guidelines,
        members=[archive.Member(name=name, role=role) for name, role in members],
    ).model_dump_json(indent=2)


def _revisions(project: Project, stage: Stage) -> dict[int, list[LabelRevision]]:
    by_dataset = defaultdict(list)
    for revision in revisions_for(LabelExport(project=project, labels=stage)):
        by_dataset[revision.item.dataset_id].append(revision)
    return by_dataset
