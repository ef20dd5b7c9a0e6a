"""How long a report on 100 captures takes, from the request to the PDF, when their scores exist.

python -m benchmarks.reports [CASE] [--keep FOLDER]

CASE holds capture/ and truth/; by default one is generated. It is isolated in two ways and scored,
and its records are then copied under 99 other names.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import django
import httpx

from benchmarks.server import Server, seconds, wait_for
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size

CAPTURES = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path, nargs="?")
    parser.add_argument("--keep", type=Path, help="Leave the server's data in this new folder.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        case = arguments.case or folder / "case"
        if not arguments.case:
            write_sample(case, "handles", 0, Size(photos=48, photo_side=800, faces=100_000))
        server = Server(folder)
        with server, server.api(token := server.add_user("manager")[-1]) as api:
            _isolate(server, token, api, case, folder / "capture")
            os.environ.update(server.environment, DJANGO_SETTINGS_MODULE="webapp.settings")
            django.setup()
            _import_truth(case / "truth")
            for run in (1, 2):
                taken = seconds(partial(_await_scores, api, run))
            print(f"scoring one result: {taken:.1f} s")
        _copy_capture()
        # Started anew, so that the first report pays for its worker's imports.
        with server, server.api(token) as api:
            methods = [one["method"] for one in api.get("/projects/1/methods").json()["items"]]
            asks: dict[str, dict] = {"first": {}, "later": {}, "two methods": {"methods": methods}}
            for title, ask in asks.items():
                print(f"{CAPTURES} captures, {title}: {seconds(partial(_report, api, ask)):.1f} s")


def _isolate(server: Server, token: str, api: httpx.Client, case: Path, capture: Path) -> None:
    """From the true masks, which needs no network."""
    for source, target in (("capture", capture), ("truth/masks", capture / "masks")):
        shutil.copytree(case / source, target, copy_function=shutil.copyfile)
        target.chmod(0o755)
    subprocess.run(server.push_command(token, capture), check=True, capture_output=True)
    for start in ({"settings": {"masks": "masks"}}, {"settings": {"base": "with"}, "parent": 1}):
        _finish(api, f"/runs/{api.post('/captures/1/runs/isolate', json=start).json()['id']}")


def _await_scores(api: httpx.Client, run: int) -> None:
    wait_for(lambda: api.get(f"/runs/{run}/scores").raise_for_status().status_code == 200)


def _report(api: httpx.Client, ask: dict) -> None:
    report = f"/reports/{api.post('/projects/1/reports', json=ask).json()['id']}"
    _finish(api, report)
    api.get(f"{report}/download/pdf").raise_for_status()


def _finish(api: httpx.Client, path: str) -> None:
    wait_for(lambda: api.get(path).json()["task"]["finished"], pause=0.2)
    if error := api.get(path).json()["task"]["error"]:
        raise SystemExit(error)


def _import_truth(folder: Path) -> None:
    from pipelines.exchange.reading import read_labels
    from pipelines.files.labels import Runs
    from pipelines.files.masks import mask_names
    from webapp.annotations import revisions
    from webapp.projects import classes
    from webapp.runs.models import Run

    run, truth = Run.objects.get(pk=1), read_labels(folder)
    classes.values_for(run.project, truth.classes)
    masks = mask_names(photo["name"] for photo in run.version.photos.values())
    for item in run.dataset.items.all():
        photo = run.version.photos.get(item.path)
        if labels := truth.photos.get(masks[photo["name"]]) if photo else truth.surface:
            content = revisions.store(run.version, item, Runs.of(labels))
            revisions.import_labels(item, run.author, content)


def _copy_capture() -> None:
    from django.db import transaction

    from webapp.annotations import revisions
    from webapp.annotations.truth import truth_of
    from webapp.datasets.models import Dataset
    from webapp.projects import classes
    from webapp.reports import scores, truths
    from webapp.reports.models import Score

    original = Dataset.objects.get()
    truth, table = list(truth_of(original.version)), classes.table(original.project_id)
    with transaction.atomic():
        for number in range(2, CAPTURES + 1):
            capture = _copy(original, name=f"capture {number}", current=None)
            task = _copy(original.version.task)
            capture.current = version = _copy(original.version, dataset=capture, task=task)
            capture.save()
            for file in original.version.files.all():
                _copy(file, version=version)
            for one in truth:
                item = _copy(one.item, dataset=capture)
                revisions.import_labels(item, one.author, revisions.Content.of(one))
            for run in original.runs.order_by("pk"):
                copy = _copy(run, dataset=capture, version=version, task=_copy(run.task))
                for output in run.files.all():
                    _copy(output, run=copy)
                key = scores.key(copy, truths.of([copy])[copy], table)
                _copy(Score.objects.get(run=run), run=copy, key=key, task=None)


def _copy(record: Any, **changes: Any) -> Any:
    fields = (field for field in record._meta.concrete_fields if not field.primary_key)
    values = {
        one.attname: getattr(record, one.attname) for one in fields if one.name not in changes
    }
    return type(record).objects.create(**values, **changes)


if __name__ == "__main__":
    main()
