"""A run's size report."""

from pipelines.core.progress import Progress
from pipelines.fragments.records import Sizes
from pipelines.fragments.spec import FragmentsSettings
from pipelines.reporting.document import Document
from webapp.datasets import blobs
from webapp.runs.models import Run


def build(run: Run, progress: Progress) -> Document:
    from pipelines.fragments.report import size_report

    with progress.stage("Gathering the sizes"):
        folder, result = blobs.lay_out(blobs.by_path(run.files.all())), run.result
        sizing, sizes = FragmentsSettings.parse(run.settings), Sizes.model_validate(result["sizes"])
        method = str(run.model or result["method"])
        return size_report(run.dataset.name, folder, sizing, method, sizes, result["warnings"])
