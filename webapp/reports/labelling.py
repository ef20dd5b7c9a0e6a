"""What a report says of the labelling behind its truth: progress, agreement and origins."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from django.db.models import F, OuterRef, Q, QuerySet

from pipelines.core.progress import Progress
from pipelines.reporting import cells
from pipelines.reporting.document import Block, Cell, Figures, Paragraph, Row, Section, Table, table
from pipelines.reporting.provenance import digest
from pipelines.scoring.agreement import agreement
from pipelines.scoring.intervals import mean_interval
from pipelines.scoring.overlap import Confusion
from webapp.annotations import revisions
from webapp.annotations.models import LabelRevision, LabelState
from webapp.annotations.truth import drawn_in, origins
from webapp.datasets.models import Dataset, DatasetVersion
from webapp.reports.results import method_of
from webapp.runs.models import Run

_TRUE, _UNLABELLED = "Ground truth", "No labels"
# An item counts under the first of these that any of its sheets has reached.
_STAGES = (_TRUE, "Submitted", "Sent back", "Draft", "Proposed", _UNLABELLED)
_FINISHED = (LabelState.SUBMITTED, LabelState.APPROVED)
_MOST_SHOWN = 12


def annotation_section(captures: Sequence[Dataset], progress: Progress) -> Section:
    blocks = [*_progress(captures), *_agreement(captures, progress)]
    return Section(title="Annotation", blocks=blocks)


def truth_table(truth: Sequence[LabelRevision], began_as: Mapping[int, Sequence[Run]]) -> Table:
    rows: list[Row] = [
        [
            one.item.dataset.name,
            one.item.path,
            Cell(text=str(one.pk)),
            one.author.username,
            "Imported" if one.state == LabelState.IMPORTED else str(one.reviewer),
            _origin(one, began_as[one.pk]),
            digest(one.blob.sha256),
        ]
        for one in truth
    ]
    columns = ["File", "Revision", "Made by", "Approved by", "Began as", "SHA-256"]
    return table(
        "Ground truth", [_kind(truth[0].item.dataset), *columns], rows, most_shown=_MOST_SHOWN
    )


def _kind(dataset: Dataset) -> str:
    return dataset.get_kind_display().capitalize()


def _origin(revision: LabelRevision, runs: Sequence[Run]) -> str:
    if runs:
        return "; ".join(f"{run}, {method_of(run)}" for run in runs)
    if revision.state == LabelState.IMPORTED:
        return "A file"
    return "Clicks with SAM" if revision.assisted else "Drawing"


def _fresh(captures: Sequence[Dataset]) -> QuerySet[LabelRevision]:
    is_fresh = drawn_in(OuterRef("item__dataset__current"))
    return LabelRevision.objects.filter(is_fresh, item__dataset__in=captures)


def _progress(captures: Sequence[Dataset]) -> list[Block]:
    live = _fresh(captures).filter(Q(is_truth=True) | Q(sheet__head=F("pk")))
    reached: dict[tuple[int, str | None], set[str]] = defaultdict(set)
    for capture_id, path, state, is_truth in live.values_list(
        "item__dataset", "item__path", "state", "is_truth"
    ):
        reached[capture_id, path].add(_TRUE if is_truth else LabelState(state).label)

    def stage(capture: Dataset, path: str | None) -> str:
        return next((one for one in _STAGES if one in reached[capture.pk, path]), _UNLABELLED)

    versions = DatasetVersion.objects.in_bulk(capture.current_id for capture in captures)
    rows: list[Row] = []
    total: Counter[str] = Counter()
    for capture in captures:
        version = versions[capture.current_id]
        counts = Counter(stage(capture, path) for path in version.photos)
        surface = stage(capture, version.geometry_path)
        rows.append([capture.name, counts.total(), *(counts[one] for one in _STAGES), surface])
        total += counts
    rows.sort(key=lambda row: row[1] == row[2])  # Those with work left come first.
    surfaces = sum(row[-1] == _TRUE for row in rows)
    figures = [
        ("Photos with ground truth", f"{total[_TRUE]:,} of {total.total():,}"),
        ("Surfaces with ground truth", f"{surfaces:,} of {len(rows):,}"),
        ("Photos awaiting review", f"{total['Submitted']:,}"),
    ]
    columns = [_kind(captures[0]), "Photos", *_STAGES, "Surface"]
    if captures[0].kind != Dataset.Kind.CAPTURE:  # It has no surface.
        figures, columns, rows = figures[::2], columns[:-1], [row[:-1] for row in rows]
    return [Figures(items=figures), table("Annotation progress", columns, rows, "", _MOST_SHOWN)]


def _agreement(captures: Sequence[Dataset], progress: Progress) -> list[Block]:
    own = _fresh(captures).filter(sheet__head=F("pk"), sheet__owner__isnull=False)
    heads = own.filter(state__in=_FINISHED).select_related("sheet__owner", "item", "blob")
    by_item = defaultdict(list)
    for head in heads.order_by("sheet__owner__username"):
        by_item[head.item].append(head)
    pairs: dict[tuple[str, str], list[Confusion]] = defaultdict(list)
    began_as, began_alike = origins(heads), Counter[tuple[str, str]]()
    for item in progress.each([item for item in by_item if by_item[item][1:]]):
        labels = {head: revisions.read(head) for head in by_item[item]}
        for first, second in combinations(labels, 2):
            whose = f"{first.sheet.owner} and {second.sheet.owner}", item.get_kind_display()
            pairs[whose].append(agreement(labels[first], labels[second]))
            began_alike[whose] += not set(began_as[first.pk]).isdisjoint(began_as[second.pk])
    if not pairs:
        words = (
            "Agreement between annotators is not known: nothing here has been submitted by two "
            "people who could not see each other's work."
        )
        return [Paragraph(text=words, is_quiet=True)]
    rows: list[Row] = [
        [
            *whose,
            len(counts),
            cells.score(mean_interval(one.foreground.iou for one in counts)),
            cells.score(mean_interval((one.kappa for one in counts), (-1, 1))),
        ]
        for whose, counts in sorted(pairs.items())
    ]
    note = (
        "On what both labelled without seeing each other's work. A method can hardly be shown to "
        "score higher than people agree."
    )
    if count := began_alike.total():
        note += f" On {count:,} of these both started from the same run, which inflates agreement."
    columns = ["Annotators", "Kind", "Both labelled", "Mean IoU", "Mean Cohen's kappa"]
    return [table("Agreement between annotators", columns, rows, note)]
