"""Who is to label what, and how far they have got."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from pipelines.core.errors import InputError
from webapp.annotations.access import covering, is_blind_on
from webapp.annotations.models import Assignment, LabelRevision, LabelState, Sheet
from webapp.annotations.truth import drawn_in
from webapp.datasets.models import Dataset, Item
from webapp.projects.access import projects_of
from webapp.projects.models import RIGHTS, Project, Right, Role, User

_ANNOTATING_ROLES = [role for role in Role if Right.ANNOTATE in RIGHTS[role]]


@dataclass
class Standing:
    """How many of some photos are in each state."""

    dataset: Dataset
    total: int
    states: Counter[str] = field(default_factory=Counter)
    blind: bool = False

    @property
    def truth(self) -> int:
        return self.states[LabelState.APPROVED] + self.states[LabelState.IMPORTED]

    @property
    def submitted(self) -> int:
        return self.states[LabelState.SUBMITTED]

    @property
    def to_do(self) -> int:
        return max(self.total - self.truth - self.submitted, 0)


def annotators(project: Project) -> QuerySet[User]:
    members = project.memberships.filter(role__in=_ANNOTATING_ROLES)
    return User.objects.filter(memberships__in=members).order_by("username")


@transaction.atomic
def assign(dataset: Dataset, names: Collection[str], items: Collection[int], blind: bool) -> None:
    """Without items, the whole dataset. Assigning again changes whether it is blind."""
    people = list(annotators(dataset.project).filter(username__in=names))
    if missing := set(names) - {person.username for person in people}:
        raise InputError(f"“{min(missing)}” is not a member who can annotate.")
    if not people:
        raise InputError("Nobody is chosen.")
    if unknown := set(items) - set(dataset.items.values_list("pk", flat=True)):
        raise InputError(f"This capture has no item {min(unknown)}.")
    for person in people:
        mine = dataset.assignments.filter(assignee=person)
        # The whole dataset takes the place of its parts.
        (mine.filter(item__in=items) if items else mine).delete()
        targets: Iterable[int | None] = set(items) or [None]
        Assignment.objects.bulk_create(
            Assignment(dataset=dataset, item_id=item, assignee=person, blind=blind)
            for item in targets
        )


def standings(datasets: Iterable[Dataset]) -> list[Standing]:
    """Of each dataset's shared sheets."""
    found = {d.pk: Standing(d, d.version.summary.get("photos", 0)) for d in datasets}
    _count(_photo_sheets().filter(item__dataset__in=found, owner=None), found)
    return list(found.values())


def work_of(user: User) -> list[Standing]:
    """What is assigned to `user`, the most left to do first."""
    mine = user.assignments.filter(dataset__in_bin=False, dataset__project__in=projects_of(user))
    by_dataset = defaultdict(list)
    loaded = mine.select_related("dataset__current", "dataset__project")
    for assignment in loaded.defer("dataset__current__findings"):
        by_dataset[assignment.dataset].append(assignment)
    found = {
        dataset.pk: Standing(
            dataset,
            len(own) if all(a.item_id for a in own) else dataset.version.summary.get("photos", 0),
            blind=any(a.blind for a in own),
        )
        for dataset, own in by_dataset.items()
    }
    sheets = _photo_sheets().filter(item__dataset__in=found)
    _count(sheets.filter(covering(mine, "item__"), _is_seen_by(user)), found)
    return sorted(found.values(), key=lambda standing: -standing.to_do)


def sent_back_to(user: User) -> QuerySet[Sheet]:
    """Those that `user` has worked on, or is assigned to."""
    has_worked = Exists(LabelRevision.objects.filter(sheet=OuterRef("pk"), author=user))
    is_theirs = has_worked | covering(user.assignments.all(), "item__")
    sheets = _in_state(LabelState.SENT_BACK).filter(_is_seen_by(user), is_theirs)
    return sheets.filter(item__dataset__project__in=projects_of(user))


def awaiting_review(project: Project, reviewer: User) -> QuerySet[Sheet]:
    sheets = _in_state(LabelState.SUBMITTED).filter(item__dataset__project=project)
    return sheets.filter(~is_blind_on(reviewer, "item__") | Q(owner=reviewer))


def _is_seen_by(user: User) -> Q:
    is_blind = is_blind_on(user, "item__")
    return Q(is_blind, owner=user) | Q(~is_blind, owner=None)


def _in_state(state: LabelState) -> QuerySet[Sheet]:
    # As a subquery, so that SQLite starts from these few and not from every sheet.
    heads = LabelRevision.objects.filter(state=state)
    sheets = _fresh_sheets().filter(head__in=heads, item__dataset__in_bin=False)
    return sheets.select_related("owner", "item__dataset", "head__author").order_by("head")


def _fresh_sheets() -> QuerySet[Sheet]:
    return Sheet.objects.filter(drawn_in(OuterRef("item__dataset__current"), "head__"))


def _photo_sheets() -> QuerySet[Sheet]:
    return _fresh_sheets().filter(item__kind=Item.Kind.PHOTO)


def _count(sheets: QuerySet[Sheet], found: dict[int, Standing]) -> None:
    rows = sheets.values_list("item__dataset", "head__state").annotate(count=Count("pk"))
    for dataset, state, count in rows:
        found[dataset].states[state] = count
