"""The schemes of the jobs that label surfaces and photos."""

from pipelines.reporting.scheme import Measure, Scheme

BY_AREA = "area_"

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
