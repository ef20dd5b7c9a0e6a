from os.path import commonpath
from pathlib import PurePosixPath

from django.db.models import Prefetch, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.pagination import paginate

from pipelines.core.errors import InputError
from pipelines.shapes.layout import FORMATS, is_part
from webapp.datasets import deliveries, downloads
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.models import Right
from webapp.runs.api import RunOut
from webapp.runs.models import Run
from webapp.shapes import editing, runs, schemas, searching
from webapp.shapes.editing import libraries
from webapp.shapes.models import Part, Query, Shape
from webapp.shapes.schemas import FoundOut, PartOut, QueryOut, SearchIn
from webapp.shapes.searching import Found, with_shapes

router = Router(tags=["Libraries of parts"])


@router.get("/libraries/{int:capture_id}/parts", response=list[PartOut])
@paginate
def list_parts(
    request: HttpRequest, capture_id: int, class_name: str | None = None, search: str = ""
) -> QuerySet[Part]:
    library = get_record(request, libraries(), capture_id)
    return with_shapes(editing.find_parts(library, class_name, search))


@router.get("/libraries/{int:capture_id}/classes", response=list[schemas.PartClassOut])
@paginate
def list_part_classes(request: HttpRequest, capture_id: int) -> QuerySet:
    return editing.class_counts(get_record(request, libraries(), capture_id))


@router.post("/libraries/{int:capture_id}/renaming", response={204: None})
def rename_part_class(request: HttpRequest, capture_id: int, body: schemas.RenamingIn) -> Status:
    """Rename a class, or merge it into another."""
    library = get_record(request, libraries(), capture_id, Right.ANNOTATE)
    editing.rename_class(library, body.old, body.new)
    return Status(204, None)


@router.get("/libraries/{int:capture_id}/duplicates", response=list[schemas.DuplicatesOut])
@paginate
def list_duplicates(request: HttpRequest, capture_id: int) -> QuerySet[Part]:
    """Parts that have others of the same shape, whatever their pose, scale and meshing."""
    firsts = with_shapes(editing.duplicated(get_record(request, libraries(), capture_id)))
    return firsts.prefetch_related(Prefetch("duplicates", with_shapes(Part.objects.order_by("pk"))))


@router.get("/libraries/{int:capture_id}/queries", response=list[QueryOut])
@paginate
def list_queries(request: HttpRequest, capture_id: int) -> QuerySet[Query]:
    return with_shapes(get_record(request, libraries(), capture_id).queries)


@router.post("/libraries/{int:capture_id}/scoring", response={202: RunOut})
def score_library(request: HttpRequest, capture_id: int, body: schemas.ScoringIn) -> Status:
    """Search again for every confirmed query that is not in the library, for a report."""
    library = get_record(request, libraries(), capture_id, Right.RUN)
    return Status(202, runs.score(library, signed_in(request), body.method))


@router.get("/libraries/{int:capture_id}/picture")
def library_picture(request: HttpRequest, capture_id: int) -> HttpResponse:
    indexed = get_record(request, libraries(), capture_id).parts.exclude(shape=None)
    if not (picture := indexed.order_by("shape").values_list("shape__picture", flat=True).first()):
        raise Http404
    return _picture(picture)


@router.post("/projects/{int:project_id}/queries", response={201: schemas.AskedOut})
def add_queries(request: HttpRequest, project_id: int, body: schemas.QueriesIn) -> Status:
    """Look for uploaded parts in a library. One becomes a query at once; several start a run."""
    project, author = get_project(request, project_id, Right.UPLOAD), signed_in(request)
    library = get_object_or_404(libraries(), project=project, pk=body.capture)
    files = deliveries.stored(project.pk, body.files)
    if not (parts := [path for path in files if is_part(path)]):
        raise InputError("There is no part among these files.", mend=f"Give {FORMATS} files.")
    if len(parts) == 1 and runs.TRUTH_FILE not in {PurePosixPath(path).name for path in files}:
        query = searching.add_query(library, author, parts[0], files[parts[0]])
        return Status(201, {"query_id": query.pk, "run_id": None, "page": query.get_absolute_url()})
    folder = commonpath([PurePosixPath(path).parent for path in files])
    run = runs.start(library, author, {p.removeprefix(f"{folder}/"): b for p, b in files.items()})
    return Status(201, {"query_id": None, "run_id": run.pk, "page": run.get_absolute_url()})


@router.post("/runs/{int:run_id}/query", response={201: QueryOut})
def query_object(request: HttpRequest, run_id: int, body: schemas.ObjectIn) -> Status:
    """Make the object that a run has isolated a query of one of the project's libraries."""
    run = get_record(request, Run, run_id, Right.UPLOAD)
    library = get_object_or_404(libraries(), project=run.project, pk=body.capture)
    found = searching.isolated_object(run)
    return Status(201, searching.add_query(library, signed_in(request), *found))


@router.post("/queries/{int:query_id}/search", response=FoundOut)
def search_for_query(request: HttpRequest, query_id: int, body: SearchIn) -> Found:
    """Its class and its matches in the library as it is now."""
    return searching.search(get_record(request, Query, query_id), body)


@router.put("/queries/{int:query_id}/class", response=QueryOut)
def confirm_class(request: HttpRequest, query_id: int, body: schemas.ConfirmationIn) -> Query:
    query = get_record(request, Query, query_id, Right.ANNOTATE)
    editing.confirm(query, body.class_name)
    return query


@router.post("/queries/{int:query_id}/part", response={201: PartOut})
def add_to_library(request: HttpRequest, query_id: int, body: schemas.PartClassIn) -> Status:
    query = get_record(request, Query, query_id, Right.UPLOAD)
    return Status(201, editing.add_part(query, body.class_name))


@router.delete("/queries/{int:query_id}", response={204: None})
def forget_query(request: HttpRequest, query_id: int) -> Status:
    editing.forget(get_record(request, Query, query_id, Right.UPLOAD))
    return Status(204, None)


@router.post("/parts/{int:part_id}/search", response=FoundOut)
def search_for_part(request: HttpRequest, part_id: int, body: SearchIn) -> Found:
    """More like this one."""
    return searching.search(get_record(request, Part, part_id), body)


@router.put("/parts/{int:part_id}/class", response=PartOut)
def reclass_part(request: HttpRequest, part_id: int, body: schemas.PartClassIn) -> Part:
    part = get_record(request, Part, part_id, Right.ANNOTATE)
    editing.set_class(part.dataset, Part.objects.filter(pk=part.pk), body.class_name)
    part.refresh_from_db()
    return part


@router.delete("/parts/{int:part_id}", response={204: None})
def remove_part(request: HttpRequest, part_id: int) -> Status:
    """Make a version of the library without it."""
    part = get_record(request, Part, part_id, Right.UPLOAD)
    editing.remove_parts(part.dataset, Part.objects.filter(pk=part.pk))
    return Status(204, None)


@router.get("/shapes/{int:shape_id}/picture")
def shape_picture(request: HttpRequest, shape_id: int) -> HttpResponse:
    return _picture(get_record(request, Shape, shape_id).picture)


@router.get("/shapes/{int:shape_id}/mesh")
def shape_mesh(request: HttpRequest, shape_id: int) -> HttpResponseBase:
    """Safetensors with `positions` and `faces`, in the standard pose, from -1 to 1."""
    mesh = searching.mesh_of(get_record(request, Shape, shape_id))
    return downloads.show(mesh, "application/octet-stream")


def _picture(webp: bytes | memoryview) -> HttpResponse:
    headers = {"Cache-Control": downloads.KEEP_PRIVATELY}
    return HttpResponse(bytes(webp), content_type="image/webp", headers=headers)
