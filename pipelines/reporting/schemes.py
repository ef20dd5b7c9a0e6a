"""What each job is scored by."""

from pipelines.reporting.notations import ERROR, FINE_SHARE, SHARE, SQUARE_METRES, Notation
from pipelines.reporting.scheme import Aim, Measure, Scheme

BY_AREA = "area_"
TRUTH_FILE = "truth.json"

_OBJECT = (
    Measure("iou", "Surface IoU", "How far what was kept and the true object overlap"),
    Measure("precision", "Surface precision", "How much of what was kept is object"),
    Measure("recall", "Surface recall", "How much of the object was kept"),
    Measure("f1", "Surface F1", "Precision and recall in one figure"),
    Measure("accuracy", "Surface accuracy", "How much of the surface has the right label"),
    Measure(
        "wrongly_deleted", "Wrongly deleted share", "How much of the object was lost", aim=None
    ),
    Measure("remaining", "Remaining share", "How much of the whole model was kept", aim=None),
)
_CLASSES = (
    Measure("accuracy", "Surface accuracy", "How much of the surface has the right class"),
    Measure("macro_f1", "Mean class F1", "How well each class is found, small or large"),
    Measure("mean_iou", "Mean class IoU", "Each class's overlap with its truth, averaged"),
    Measure(
        "mean_precision", "Mean class precision", "How much of what a class was given is right"
    ),
    Measure("mean_accuracy", "Mean class recall", "How much of each class was found"),
)
_PHOTOS = (
    Measure("photo_iou", "Photo IoU", "How far a photo's mask and its truth overlap"),
    Measure("photo_precision", "Photo precision", "How much of each mask is right"),
    Measure("photo_recall", "Photo recall", "How much of the object each mask covers"),
    Measure("photo_accuracy", "Mean pixel accuracy", "How much of each class is right in a photo"),
    Measure("photo_boundary_f", "Boundary F", "How closely outlines follow the true ones"),
)


def _by_area(measures: tuple[Measure, ...]) -> tuple[Measure, ...]:
    return tuple(
        Measure(BY_AREA + one.key, f"{one.title} by area", "", aim=one.aim, is_variant=True)
        for one in measures
    )


def _fault(key: str, title: str, meaning: str, notation: Notation = ERROR) -> Measure:
    return Measure(key, title, meaning, notation, Aim.AT_MOST)


ISOLATION = Scheme(
    measures=(*_OBJECT, *_by_area(_OBJECT), *_PHOTOS),
    headlines=("iou", "recall", "photo_iou", "photo_boundary_f"),
    default_thresholds={"iou": 0.95, "photo_iou": 0.9},
    scorer="pipelines.reporting.labelling.scores:score_isolation",
    sections="pipelines.reporting.labelling.sections:isolation_sections",
)
PARTS = Scheme(
    measures=(*_CLASSES, *_by_area(_CLASSES), *_PHOTOS),
    headlines=("macro_f1", "accuracy", "photo_iou", "photo_boundary_f"),
    default_thresholds={"accuracy": 0.95, "macro_f1": 0.9, "photo_iou": 0.8},
    scorer="pipelines.reporting.labelling.scores:score_parts",
    sections="pipelines.reporting.labelling.sections:parts_sections",
)
FRAGMENTS = Scheme(
    measures=(
        Measure("f1", "Lump F1", "Precision and recall in one figure, counted in lumps"),
        Measure("precision", "Lump precision", "How many of the outlines are true lumps"),
        Measure("recall", "Lump recall", "How many of the true lumps were found"),
        Measure("large_found", "Large lumps found", "Of the largest fifth by area", FINE_SHARE),
        _fault("large_false", "False large lumps", "Large outlines that are no lump", FINE_SHARE),
        Measure("small_found", "Small lumps found", "Of the other four fifths", FINE_SHARE),
        _fault("small_false", "False small lumps", "Small outlines that are no lump", FINE_SHARE),
        _fault("d50_error", "D50 error", "In the size that half of the lumps' area passes"),
        _fault("d80_error", "D80 error", "In the size that 80% of the lumps' area passes"),
    ),
    headlines=("f1", "large_found", "d50_error", "d80_error"),
    default_thresholds={"f1": 0.75, "large_found": 0.9, "d80_error": 0.1},
    scorer="pipelines.reporting.fragments.scores:score",
    sections="pipelines.reporting.fragments.sections:sections",
    noun="photo set",
    truth_name="annotations.json",
    source_name="images",
    variations=(),
)
MEASURE = Scheme(
    measures=(
        _fault("median_error", "Median error", "The typical error, as a share of the true length"),
        _fault("mean_error", "Mean error", "The same errors, averaged"),
        _fault("largest_error", "Largest error", "That of the worst length"),
        Measure("within_5_percent", "Lengths within 5%", "Of their true length", SHARE),
        _fault("squared_error", "Mean squared error", "Long lengths weigh most", SQUARE_METRES),
        Measure("intervals_hold", "Intervals that hold", "Those that contain the truth", SHARE),
        _fault("half_width", "Half-width", "How far the median interval reaches to each side"),
        Measure("mean_error_without_k", "Mean error without k", "", ERROR, aim=None),
        Measure("squared_error_without_k", "Mean squared error without k", "", SQUARE_METRES, None),
    ),
    headlines=("median_error", "largest_error", "squared_error", "intervals_hold"),
    default_thresholds={"median_error": 0.01, "largest_error": 0.05},
    scorer="pipelines.reporting.lengths.scores:score",
    sections="pipelines.reporting.lengths.sections:sections",
    noun="photo",
    part=None,
    truth_name=TRUTH_FILE,
    source_name=None,
    variations=("depth", "depth_model", "k"),
)
SHAPES = Scheme(
    measures=(
        Measure("accuracy", "Accuracy", "How often the best guess is the true class", SHARE),
        Measure("map", "mAP", "How early all parts of the query's class are listed"),
        Measure("nearest_neighbour", "Nearest neighbour", "First matches of that class", SHARE),
        Measure("first_tier", "First tier", "Of a class's N parts, those in the first N", SHARE),
        Measure("second_tier", "Second tier", "Those in the first 2N", SHARE),
        Measure("unknown_noticed", "Unknown parts noticed", "Of those of no known class", SHARE),
        _fault("wrongly_unknown", "Wrongly called unknown", "Of those of a known class", SHARE),
    ),
    headlines=("accuracy", "map", "unknown_noticed", "wrongly_unknown"),
    default_thresholds={"accuracy": 0.95, "map": 0.9},
    scorer="pipelines.reporting.shapes.scores:score",
    sections="pipelines.reporting.shapes.sections:sections",
    noun="library",
    part="query",
    truth_name=TRUTH_FILE,
    source_name=None,
    variations=("size_within", "min_size", "max_size", "restarts", "seed"),
)
