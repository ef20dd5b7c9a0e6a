"""Naming, tagging and binning captures."""

import re
from collections.abc import Iterable

from django.db import IntegrityError, transaction

from pipelines.core.errors import InputError
from webapp.datasets.models import Dataset, Tag

LONGEST_TAG = 50


def rename(dataset: Dataset, name: str) -> None:
    dataset.name = name
    try:
        with transaction.atomic():
            dataset.save(update_fields=["name"])
    except IntegrityError as error:
        raise InputError(f"Another capture, perhaps in the bin, is called “{name}”.") from error


def split_tags(text: str) -> list[str]:
    return re.split("[,;\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}]", text)


def add_tags(datasets: Iterable[Dataset], names: Iterable[str]) -> None:
    tags = {" ".join(name.split()) for name in names} - {""}
    for tag in tags:
        if len(tag) > LONGEST_TAG or not tag.isprintable():
            raise InputError(f"A tag is plain text of at most {LONGEST_TAG} characters.")
    new = [Tag(dataset=dataset, name=tag) for dataset in datasets for tag in tags]
    Tag.objects.bulk_create(new, ignore_conflicts=True)


@transaction.atomic
def set_tags(dataset: Dataset, names: Iterable[str]) -> None:
    dataset.tags.all().delete()
    add_tags([dataset], names)


def set_in_bin(datasets: Iterable[Dataset], in_bin: bool) -> None:
    Dataset.objects.filter(pk__in=[dataset.pk for dataset in datasets]).update(in_bin=in_bin)
