"""A capture made ready for the method: centred, at unit scale, and light enough to work on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pipelines.capture.capture import Capture, View
from pipelines.files.geometry import Geometry
from pipelines.projection.framing import aim_point
from pipelines.projection.proxy import Proxy, make_proxy
from pipelines.projection.visibility import Scene

PROXY_ELEMENTS = 200_000
# An object that fits the frame lies within this share of the cameras' distance from their aim.
_DETAILED_RADIUS = 0.3


@dataclass(frozen=True, eq=False)
class Frame:
    """Working coordinates: the aim is the origin, and the cameras are about 1 away from it."""

    origin: np.ndarray  # (3,) in the geometry's own coordinates
    scale: float

    @classmethod
    def of(cls, capture: Capture, aim: np.ndarray | None = None) -> "Frame":
        origin = aim_point(capture.views) if aim is None else aim
        distances = [np.linalg.norm(view.camera.centre - origin) for view in capture.views]
        return cls(origin, float(np.median(distances)) or 1.0)

    def points(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin) / self.scale

    def view(self, view: View) -> View:
        to_world = np.diag([self.scale] * 3 + [1.0])
        to_world[:3, 3] = self.origin
        return replace(view, camera=view.camera.in_frame(to_world))


@dataclass(frozen=True, eq=False)
class Site:
    frame: Frame
    views: list[View]
    geometry: Geometry
    proxy: Proxy

    @classmethod
    def of(cls, capture: Capture, frame: Frame, proxy: Proxy | None = None) -> "Site":
        geometry = Geometry(frame.points(capture.geometry.vertices), capture.geometry.faces)
        proxy = proxy or make_proxy(geometry, PROXY_ELEMENTS, _DETAILED_RADIUS)
        return cls(frame, [frame.view(view) for view in capture.views], geometry, proxy)

    @cached_property
    def scene(self) -> Scene:
        return Scene(self.proxy.geometry)
