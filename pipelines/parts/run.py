"""The part labelling job: some masks or a network in; the labelled model and its parts out."""

from concurrent.futures import ThreadPoolExecutor

from pipelines.capture.inventory import open_capture
from pipelines.core.card import read_card
from pipelines.core.job import Order, Outcome
from pipelines.parts.method import from_masks, from_model
from pipelines.parts.outputs import write_masks, write_parts
from pipelines.parts.spec import PARTS, PartsSettings
from pipelines.projection.canvas import study
from pipelines.projection.framing import up_direction
from pipelines.projection.given import read_given

_SUGGESTIONS = 5


def run(order: Order, settings: PartsSettings) -> Outcome:
    progress, out = order.progress, order.out
    if settings.model:
        read_card(settings.model, PARTS.name)  # Refuses another kind of file before the wait.
    with progress.stage("Reading the capture"):
        capture = open_capture(order.source, settings, progress)
    masks = settings.masks and read_given(settings.masks, capture, progress, settings.classes)
    canvas = study(capture, settings.check_poses, progress)
    with progress.stage("Labelling the model"):
        if masks:
            labelling, sources = from_masks(canvas, masks, settings.method, progress), masks.files
        else:
            assert settings.model
            labelling = from_model(canvas, settings.model, settings.method, progress)
            sources = [settings.model]
    labelled = sorted(masks.photos if masks else ())
    with progress.stage("Saving the parts and the photo masks"), ThreadPoolExecutor(1) as pool:
        parts = pool.submit(write_parts, out, capture, labelling)
        doubts = write_masks(out, capture, labelling, progress)
    wanted = sorted(doubts.keys() - labelled, key=lambda name: (-doubts[name], name))
    suggested = [name for name in wanted if doubts[name]][:_SUGGESTIONS]
    if suggested and masks:
        progress.log(f"The photo to label next is {suggested[0]}.")
    facts = {
        "classes": labelling.classes,
        "parts": parts.result(),
        "labelled_photos": labelled,
        "next_photos": [{"photo": name, "doubt": doubts[name]} for name in suggested],
        "up": up_direction(canvas.site.views).tolist(),
        "elements": len(labelling.surface),
    }
    return Outcome([*capture.files, *sources], facts)
