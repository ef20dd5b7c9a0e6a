"""Which labels count as ground truth, and where they came from."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.fields.json import KT

from webapp.annotations.models import LabelRevision, Proposing
from webapp.datasets.models import DatasetVersion, Item, VersionFile
from webapp.projects.models import Project
from webapp.runs.models import Run


def drawn_in(version: DatasetVersion | OuterRef, revision: str = "") -> Exists:
    """Whether a revision was drawn on the file that `version` holds. Otherwise it is stale.

    `revision` leads from the query's model to the revision, as in "head__".
    """
    return Exists(
        VersionFile.objects.filter(
            version=version,
            path=OuterRef(f"{revision}item__path"),
            blob=OuterRef(f"{revision}drawn_on"),
        )
    )


def truth_of(version: DatasetVersion) -> QuerySet[LabelRevision]:
    """At most one revision for each photo of `version`, and one for its chosen geometry."""
    return truth_for([version.pk])


def truth_for(version_ids: Collection[int | OuterRef]) -> QuerySet:
    """`truth_of` many versions in one query, each revision with its `version_id`."""
    version = DatasetVersion.objects.filter(pk=OuterRef("version_id"))
    geometry_path = Subquery(version.values(path=KT("findings__geometry_files__0")))
    is_used = Q(item__kind=Item.Kind.PHOTO) | Q(item__path=geometry_path)
    paired = _truth().annotate(version_id=F("item__dataset__versions"))
    return paired.filter(drawn_in(OuterRef("version_id")), is_used, version_id__in=version_ids)


def truth_in(project: Project) -> QuerySet[LabelRevision]:
    """The truth for the present files of every dataset outside the bin."""
    is_fresh = drawn_in(OuterRef("item__dataset__current"))
    return _truth().filter(is_fresh, project=project, item__dataset__in_bin=False)


def origins(revisions: Collection[LabelRevision]) -> dict[int, list[Run]]:
    """Revision id -> the runs whose proposals it began as, also by way of spreading."""
    runs = Run.objects.in_bulk({revision.source_run_id for revision in revisions} - {None})
    behind = defaultdict(list, {pk: [run] for pk, run in runs.items()})
    for proposing in Proposing.objects.filter(run__in=runs).prefetch_related("upstream"):
        behind[proposing.run_id] += proposing.upstream.all()
    return {revision.pk: behind[revision.source_run_id] for revision in revisions}


def _truth() -> QuerySet[LabelRevision]:
    return LabelRevision.objects.filter(is_truth=True).select_related("item", "blob")
