import tempfile
from pathlib import Path

import pytest

from pipelines.core.progress import Progress
from tests.shapes import see_coarsely, write_part
from tests.webapp.cast import work
from webapp.datasets import blobs, versions
from webapp.shapes import describing, runs

ROUTES = {
    "libraries/<capture_id>": "GET",
    "libraries/<capture_id>/reclass": "POST:annotate",
    "libraries/<capture_id>/remove": "POST:upload",
    "libraries/<capture_id>/rename": "POST:annotate",
    "libraries/<capture_id>/index": "POST:upload",
    "libraries/<capture_id>/add": "GET:upload",
    "libraries/<capture_id>/duplicates": "GET",
    "libraries/<capture_id>/queries": "GET POST:run",
    "parts/<part_id>": "GET POST:annotate",
    "queries/<query_id>": "GET",
    "queries/<query_id>/confirm": "POST:annotate",
    "queries/<query_id>/add": "POST:upload",
    "queries/<query_id>/forget": "POST:upload",
    "runs/<run_id>/find": "GET:upload POST:upload",
    "runs/<run_id>/shapes": "GET",
    "api/libraries/<capture_id>/parts": "GET",
    "api/libraries/<capture_id>/classes": "GET",
    "api/libraries/<capture_id>/renaming": "POST:annotate",
    "api/libraries/<capture_id>/duplicates": "GET",
    "api/libraries/<capture_id>/queries": "GET",
    "api/libraries/<capture_id>/scoring": "POST:run",
    "api/libraries/<capture_id>/picture": "GET",
    "api/projects/<project_id>/queries": "POST:upload",
    "api/runs/<run_id>/query": "POST:upload",
    "api/queries/<query_id>": "DELETE:upload",
    "api/queries/<query_id>/search": "POST",
    "api/queries/<query_id>/class": "PUT:annotate",
    "api/queries/<query_id>/part": "POST:upload",
    "api/parts/<part_id>": "DELETE:upload",
    "api/parts/<part_id>/search": "POST",
    "api/parts/<part_id>/class": "PUT:annotate",
    "api/shapes/<shape_id>/picture": "GET",
    "api/shapes/<shape_id>/mesh": "GET",
}
BODIES = {
    "renaming": '{"old": "bushing", "new": "sleeve"}',
    "queries": '{"capture": 1, "files": {}}',
    "query": '{"capture": 1}',
    "class": '{"class_name": "sleeve"}',
    "part": '{"class_name": "sleeve"}',
}


def records(run, viewer):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        see_coarsely(patch)
        own, other = (
            blobs.store(run.project_id, write_part(Path(folder, f"{seed}.stl"), "bushing", seed))
            for seed in range(2)
        )
        files = {"bushing/a.stl": own}
        library = versions.receive_folder(run.project_id, "Stores", files, Progress(), "library")
        search = runs.start(library, run.author, {"b.stl": other})
        work()
    query = library.queries.get()
    describing.make_mesh(query.shape_id)
    return {
        "capture_id": library.pk,
        "run_id": search.pk,
        "part_id": library.parts.get().pk,
        "query_id": query.pk,
        "shape_id": query.shape_id,
    }
