"""A capture's items, each with the sheet that one person sees."""

from dataclasses import dataclass

from webapp.annotations.access import covering, is_blind_on
from webapp.annotations.models import LabelRevision, Sheet
from webapp.annotations.truth import drawn_in
from webapp.datasets.models import Dataset, Item
from webapp.projects.models import User


@dataclass(frozen=True)
class Entry:
    item: Item
    name: str
    shape: tuple[int, ...]
    sheet: Sheet  # Unsaved where nobody has labelled the item.
    # Its latest labels were drawn on a file that has since been replaced.
    is_stale: bool
    is_assigned: bool

    @property
    def head(self) -> LabelRevision | None:
        return self.sheet.head

    @property
    def is_photo(self) -> bool:
        return self.item.kind == Item.Kind.PHOTO


def entries(dataset: Dataset, user: User, only_own: bool = False) -> list[Entry]:
    """The geometry, and then the photos that most need a person first.

    `user` sees the shared sheets, and their own where they are blind. With `only_own`, just
    the items for which they have, or are to make, a sheet of their own.
    """
    version = dataset.version
    sheets = Sheet.objects.filter(item__dataset=dataset).select_related(
        "owner", "head__author", "head__reviewer"
    )
    found = {
        (sheet.item_id, sheet.owner_id): sheet
        for sheet in sheets.annotate(is_fresh=drawn_in(version, "head__"))
    }
    listed = []
    for item in dataset.items.annotate(
        is_blind=is_blind_on(user), is_assigned=covering(user.assignments.all())
    ):
        is_own = item.is_blind or (only_own and (item.pk, user.pk) in found)
        if (shape := version.shape_of(item.path)) is None or (only_own and not is_own):
            continue
        owner = user if is_own else None
        known = found.get((item.pk, owner.pk if owner else None))
        sheet: Sheet = known or Sheet(owner=owner)
        sheet.item = item
        if sheet.head:
            sheet.head.item = item
        name = version.photos.get(item.path, {}).get("name", item.path)
        is_stale = bool(known and known.head and not known.is_fresh)
        listed.append(Entry(item, name, shape, sheet, is_stale, item.is_assigned))
    return sorted(listed, key=lambda entry: (entry.is_photo, -entry.sheet.doubt, entry.name))


def photos_for(listed: list[Entry]) -> list[Entry]:
    """Those to step through: the ones assigned, so that people keep out of each other's way."""
    photos = [entry for entry in listed if entry.is_photo]
    return [entry for entry in photos if entry.is_assigned] or photos


def blind_owner(listed: list[Entry]) -> User | None:
    """The annotator whose blind work is among these, if there is any."""
    return next((entry.sheet.owner for entry in listed if entry.sheet.owner), None)
