"""The weakest results as pictures, with their mistakes in colour."""

import math
from collections.abc import Iterator, Mapping
from itertools import zip_longest

from pipelines.core.progress import Progress
from pipelines.preview.pictures import encode_jpeg
from pipelines.reporting.cells import listed, score_text
from pipelines.reporting.document import Block, Gallery, Paragraph, Picture, Section
from pipelines.reporting.labelling.details import Details
from pipelines.reporting.labelling.pairing import Pairing, pair
from pipelines.reporting.labelling.pictures import photo_mistakes, surface_mistakes
from pipelines.reporting.study import Entry, Study
from pipelines.scoring.matches import PALETTES, Match

_MOST_RESULTS = 4
_PHOTOS_IN_A_ROW = 3


def worst_section(
    study: Study, details: Mapping[Entry, Details], progress: Progress, *, is_object: bool
) -> Section:
    ranks = zip_longest(*map(study.worst_first, study.methods.values()))
    worst = [entry for rank in ranks for entry in rank if entry][:_MOST_RESULTS]
    photo_count = _PHOTOS_IN_A_ROW * (1 if worst[1:] else 2)
    legend = [
        (match.title, colour)
        for match, colour in PALETTES[study.palette].items()
        if not (is_object and match == Match.WRONG_CLASS)
    ]
    galleries: list[Gallery] = []
    for entry in progress.each(worst):
        pairing = pair(entry.case(), is_object=is_object)
        if surface := _surface(study, entry, pairing):
            galleries.append(Gallery(pictures=[surface], legend=legend))
        if photos := list(_photos(study, entry, pairing, details[entry], photo_count)):
            key = [] if surface else legend
            galleries.append(Gallery(pictures=photos, columns=_PHOTOS_IN_A_ROW, legend=key))
    blocks: list[Block] = [*galleries]
    if any(entry.case().source is None for entry in worst):
        words = "Photos, 3D views and scores by area need the capture: give it to --capture."
        blocks.append(Paragraph(text=words, is_quiet=True))
    return Section(title="The worst cases", blocks=blocks)


def _surface(study: Study, entry: Entry, pairing: Pairing) -> Picture | None:
    capture, labels = pairing.capture, pairing.surface()
    if not (capture and labels):
        return None
    picture = surface_mistakes(*labels, capture, pairing.up, study.palette)
    scores = [(measure.title, entry.value(measure)) for measure in study.headlines[:2]]
    words = listed(
        [f"{name} {score_text(value)}" for name, value in scores if not math.isnan(value)]
    )
    return Picture(
        content=encode_jpeg(picture),
        title=study.title_of(entry),
        caption=f"from three sides. {words}.",
        link=entry.link,
    )


def _photos(
    study: Study, entry: Entry, pairing: Pairing, details: Details, count: int
) -> Iterator[Picture]:
    scores = ((values["photo_iou"], name) for name, values in details.photos.items())
    photos = {photo.name: photo for photo in pairing.capture.photos} if pairing.capture else {}
    for iou, name in sorted(score for score in scores if not math.isnan(score[0]))[:count]:
        picture = photo_mistakes(*pairing.photo(name), photos.get(name), study.palette)
        whose = f" in {study.title_of(entry)}" if study.entries[1:] else ""
        caption = f"IoU {score_text(iou)}{whose}"
        yield Picture(content=encode_jpeg(picture), title=name, caption=caption, link=entry.link)
