"""More cases from a real photo: as another camera at the same spot would have taken it."""

import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from pipelines.samples.facades.street import Shot

VARIATIONS = ("turned", "small", "distorted", "cropped", "cropped-3-by-2")
_FEWEST_SEGMENTS = 5


def write_variation(case: Path, folder: Path, variation: str, seed: int) -> None:
    """Its known length is one of the shorter true ones, in place of the case's own."""
    rng = np.random.default_rng([seed, *f"{case.name} {variation}".encode()])
    photo = cv2.imread(str(case / "photo.jpg"))
    spec, truth = (json.loads((case / f"{n}.json").read_text()) for n in ("rectangle", "truth"))
    size = photo.shape[1::-1]
    original = Shot(np.zeros(3), np.eye(3), size, spec["focal_px"], np.divide(size, 2))

    def moved(mark: dict[str, Any]) -> dict[str, Any] | None:
        points = shot.project(original.rays(np.array(mark["points"])))
        is_within = np.all((points > 0) & (points < shot.size))
        return mark | {"points": points.round(2).tolist()} if is_within else None

    while True:
        shot = _other_camera(rng, original, variation)
        segments, rectangle = (
            list(filter(None, map(moved, spec["segments"]))),
            moved(spec["reference"]),
        )
        if rectangle and len(segments) >= _FEWEST_SEGMENTS:
            break
    known = sorted(segments, key=lambda segment: truth[segment["name"]])[rng.integers(3)]
    common = spec | {"focal_px": shot.focal, "segments": [s for s in segments if s is not known]}
    length = {"points": known["points"], "length": truth[known["name"]]}
    folder.mkdir(parents=True)
    for name, reference in (("length", length), ("rectangle", rectangle)):
        (folder / f"{name}.json").write_text(json.dumps(common | {"reference": reference}))
    (folder / "truth.json").write_text(json.dumps(truth))
    pixels = np.stack(np.meshgrid(*(np.arange(n, dtype=np.float32) + 0.5 for n in shot.size)), -1)
    sources = np.float32(original.project(shot.rays(pixels)) - 0.5)
    soft = cv2.GaussianBlur(photo, (0, 0), 0.4 * original.focal / shot.focal)
    cv2.imwrite(str(folder / "photo.jpg"), cv2.remap(soft, sources, None, cv2.INTER_LINEAR))


def _other_camera(rng: np.random.Generator, original: Shot, variation: str) -> Shot:
    scale = rng.uniform(0.25, 0.4) if variation == "small" else rng.uniform(0.5, 0.7)
    turn = rng.uniform(-1, 1, 3) * [0.05, 0.08, 0.15] * (variation == "turned")
    zoom = {"turned": 1.3, "distorted": 1.1}.get(variation, 1)
    size = np.multiply(original.size, scale)
    shares = {"cropped": rng.uniform(0.6, 0.9, 2), "cropped-3-by-2": rng.uniform(0.65, 0.85)}
    kept = (size * shares.get(variation, 1)).astype(int)
    centre = size / 2 - rng.uniform(0, size - kept)
    distortion = rng.uniform(-0.1, 0.25) * (variation == "distorted")
    focal, axes = original.focal * scale * zoom, cv2.Rodrigues(turn)[0]
    return Shot(original.place, axes, tuple(kept.tolist()), focal, centre, distortion)
