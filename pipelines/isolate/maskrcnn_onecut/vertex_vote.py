"""The photos' masks vote on each triangle through its vertices."""

import numpy as np

from pipelines.capture.camera import Camera
from pipelines.files.geometry import Geometry
from pipelines.projection.surface import surface_of
from pipelines.projection.visibility import Scene
from pipelines.projection.voting import in_frame, observe

# Each photo's votes are kept for about this many elements, to compare it with the result.
_POLLED = 50_000


class VertexVote:
    """A point of a cloud is an element with one vertex."""

    def __init__(self, geometry: Geometry) -> None:
        self._scene, self.surface = Scene(geometry), surface_of(geometry)
        count = geometry.element_count
        self._corners = np.arange(count)[:, None] if geometry.faces is None else geometry.faces
        # For each element, how often its vertices fell on the object, and in the frame at all.
        self.inside, self.seen = np.zeros(count, np.int32), np.zeros(count, np.int32)
        self._stride = 1 + count // _POLLED
        self._polls: list[np.ndarray] = []

    def add(self, camera: Camera, mask: np.ndarray) -> None:
        """Count a `mask` (H, W) bool of the camera's whole frame. Hidden elements get no vote."""
        height, width = mask.shape
        camera = camera.resized(width, height)
        visible = observe(self.surface, self._scene.look(camera)).elements
        pixels = camera.project(self._scene.vertices)[0]
        framed = in_frame(pixels / (width, height))
        columns, rows = pixels[framed].astype(np.intp).T
        on_object = framed.copy()
        on_object[framed] = mask[rows, columns]
        inside, seen = np.zeros((2, len(self._corners)), np.uint8)
        inside[visible] = on_object[self._corners[visible]].sum(axis=1)
        seen[visible] = framed[self._corners[visible]].sum(axis=1)
        self.inside += inside
        self.seen += seen
        self._polls.append(np.array([inside[:: self._stride], seen[:: self._stride]]))

    def shares(self) -> np.ndarray:
        """(N,) the share of the observations that are object; a half where there are none."""
        return np.divide(self.inside, self.seen, np.full(len(self.seen), 0.5), where=self.seen > 0)

    def agreements(self, labels: np.ndarray) -> np.ndarray:
        """The IoU of each photo that was added with `labels` (N,) bool, on what it sees."""
        kept = labels[:: self._stride]
        inside, seen = np.stack(self._polls, axis=1)
        shared = inside[:, kept].sum(axis=1)
        either = seen[:, kept].sum(axis=1) + inside[:, ~kept].sum(axis=1)
        return np.divide(shared, either, np.ones(len(shared)), where=either > 0)
