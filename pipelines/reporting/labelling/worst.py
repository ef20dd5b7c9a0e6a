"""The weakest results as pictures, with their mistakes in colour."""

import math
from collections.abc import Iterator, Mapping

from pipelines.core.progress import Progress
from pipelines.preview.pictures import encode_jpeg
from pipelines.reporting.cells import score
from pipelines.reporting.document import Block, Gallery, Paragraph, Picture, Section
from pipelines.reporting.labelling.details import Details
from pipelines.reporting.labelling.pairing import Pairing, pair
from pipelines.reporting.labelling.pictures import photo_mistakes, surface_mistakes
from pipelines.reporting.study import Entry, Study
from pipelines.scoring.matches import PALETTES, Match

_MOST_RESULTS = 4
_PHOTOS_IN_A_ROW = 4


def worst_section(
    study: Study, details: Mapping[Entry, Details], progress: Progress, *, is_object: bool
) -> Section:
    worst = study.weakest(_MOST_RESULTS)
    photo_count = _PHOTOS_IN_A_ROW * (1 if worst[1:] else 2)
    legend = [
        (match.title, colour)
        for match, colour in PALETTES[study.palette].items()
        if not (is_object and match == Match.WRONG_CLASS)
    ]
    blocks: list[Block] = []
    for entry in progress.each(worst):
        pairing = pair(entry.case(), is_object=is_object)
        pictures = [
            *_surface(study, entry, pairing),
            *_photos(study, entry, pairing, details[entry], photo_count),
        ]
        if pictures:
            title = study.title_of(entry)
            blocks.append(
                Gallery(title=title, pictures=pictures, columns=_PHOTOS_IN_A_ROW, legend=legend)
            )
    if any(entry.case().source is None for entry in worst):
        words = "Photos, 3D views and scores by area need the capture: give it to --input."
        blocks.append(Paragraph(text=words, is_quiet=True))
    return Section(title="The worst cases", blocks=blocks)


def _surface(study: Study, entry: Entry, pairing: Pairing) -> Iterator[Picture]:
    capture = pairing.capture
    if capture and capture.geometry and capture.views and (labels := pairing.surface()):
        picture = surface_mistakes(*labels, capture, pairing.record.get("up"), study.palette)
        measure = study.headlines[0]
        yield Picture(
            content=encode_jpeg(picture),
            title="From three sides",
            caption=f"{measure.title} {score(entry.value(measure)).text}",
            link=entry.link,
            is_wide=True,
        )


def _photos(
    study: Study, entry: Entry, pairing: Pairing, details: Details, count: int
) -> Iterator[Picture]:
    scores = ((values["photo_iou"], name) for name, values in details.photos.items())
    photos = {photo.name: photo for photo in pairing.capture.photos} if pairing.capture else {}
    for iou, name in sorted(one for one in scores if not math.isnan(one[0]))[:count]:
        picture = photo_mistakes(*pairing.photo(name), photos.get(name), study.palette)
        caption = f"IoU {score(iou).text}"
        yield Picture(content=encode_jpeg(picture), title=name, caption=caption, link=entry.link)
