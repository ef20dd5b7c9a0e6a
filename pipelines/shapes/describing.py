"""From a part to its row of numbers. The default method's come from views and from geometry."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.networks.weights import find_weights
from pipelines.projection.threads import in_threads
from pipelines.shapes import measures
from pipelines.shapes.part import Part, read_part
from pipelines.shapes.views import look, shrunk

DINO = "facebook/dinov2-small"

_SEEN_SIDE, _DRAWN_SIDE = 98, 196
_AXES = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
_CORNERS = ((1, 1, 1), (-1, -1, -1), (1, -1, -1))


@dataclass(frozen=True, eq=False)
class Described:
    part: Part
    row: np.ndarray  # float32, laid out as `layout` says


class Describer:
    """Five views through DINOv2, and six geometric descriptors."""

    # Names its rows in an index. The number goes up with any change to what they hold, and a
    # migration then has the app's libraries indexed again.
    name = "views-1"

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        # Network name -> revision, once a part has needed it.
        self.weights: dict[str, str] = {}
        self._network: Callable[[np.ndarray], np.ndarray] | None = None

    def describe(self, paths: Iterable[Path]) -> Iterator[Described | InputError]:
        """In order. A file that is no part gives its fault, and the rest go on."""
        for prepared in in_threads(self._prepare, paths):
            if isinstance(prepared, InputError):
                yield prepared
                continue
            part, measured, pictures = prepared
            seen = self._see(pictures) if len(pictures) else ()
            yield Described(part, np.hstack([measured, seen], dtype=np.float32))

    def study(self, part: Part) -> tuple[np.ndarray, np.ndarray]:
        """Its own features, and pictures (V, H, W) for the network.

        Stretched to fill a cube, a long bar and a slice of it look the same, and a screw's head
        is not lost on its shank. Two more views keep the true proportions.
        """
        stretched, grid = part.vertices / part.reach, measures.occupancy(part)
        measured = (
            measures.proportions(part),
            measures.distances(part),
            measures.angles(part),
            measures.waves(grid),
            measures.symmetries(part, grid),
            measures.outlines([look(stretched, part.faces, axis, _DRAWN_SIDE) for axis in _AXES]),
        )
        cube = stretched[:, _by_role(part)]
        views = [look(cube, part.faces, corner, _DRAWN_SIDE) for corner in _CORNERS]
        views += [look(part.vertices, part.faces, corner, _DRAWN_SIDE) for corner in _CORNERS[:2]]
        return np.hstack(measured), np.stack([shrunk(view.shaded(), _SEEN_SIDE) for view in views])

    def _prepare(self, path: Path) -> tuple[Part, np.ndarray, np.ndarray] | InputError:
        try:
            part = read_part(path)
        except InputError as fault:
            return fault
        features, pictures = self.study(part)
        return part, np.hstack([part.size, measures.fingerprint(part), features]), pictures

    def _see(self, pictures: np.ndarray) -> np.ndarray:
        """The mean over the views, to which their order is all one."""
        if self._network is None:
            weights = find_weights(DINO, self.progress)
            self.weights[DINO] = weights.revision
            # By name, so that whoever imports this module stays free of torch.
            self._network = pkgutil.resolve_name("pipelines.networks.dino:load_dino")(weights)
        return self._network(pictures).mean(axis=0)


def _by_role(part: Part) -> np.ndarray:
    """Its axes by how much of it faces each once it is stretched, so that a bar always stands.

    Length would turn a short bar on its side. It only settles ties.
    """
    facing = part.nodes.mean(np.abs(part.nodes.normals)) * part.reach
    return np.argsort(-facing * (1.04, 1.02, 1))
