"""What the geometry and the cameras say before any photo is opened."""

from dataclasses import dataclass, replace

import numpy as np

from pipelines.capture.capture import View
from pipelines.core.errors import InputError
from pipelines.projection.framing import spread_views
from pipelines.projection.patches import divide
from pipelines.projection.site import Site
from pipelines.projection.surface import Surface, dot, group_means, surface_of, unit
from pipelines.projection.threads import in_threads
from pipelines.projection.visibility import reduced
from pipelines.projection.voting import Observation, in_frame, observe

_VIEWS = 32
_SIDE = 192
_PATCHES = 6000
# Patches are finest within this distance of the aim.
_INTEREST_RADIUS = 0.3


@dataclass(frozen=True, eq=False)
class Survey:
    surface: Surface  # normals face the cameras
    patches: np.ndarray  # (N,) each element's patch
    views: list[View]  # a well-spread choice, the best spread first
    visible: np.ndarray  # (views, P) the share of each patch that each view sees well
    framed: np.ndarray  # (P,) the share of views whose frame holds each patch, hidden or not


def survey(site: Site) -> Survey:
    surface, scene = surface_of(site.proxy.geometry), site.scene
    views = [site.views[index] for index in spread_views(site.views, np.zeros(3), _VIEWS)]
    sights = in_threads(scene.look, [reduced(view.camera, _SIDE) for view in views])
    seen = list(in_threads(lambda sight: observe(surface, sight, from_behind=1), sights))
    useful = [index for index, observation in enumerate(seen) if len(observation.elements)]
    if not useful:
        raise InputError(
            "No camera sees the geometry.",
            mend="Export the cameras and the geometry from one project, in the same coordinates.",
        )
    views, seen = [views[index] for index in useful], [seen[index] for index in useful]
    surface = _face_the_cameras(surface, views, seen, is_cloud=scene.faces is None)
    interest = 1 / (1 + dot(surface.centres, surface.centres) / _INTEREST_RADIUS**2)
    patches = divide(surface, _PATCHES, interest)
    sizes = np.bincount(patches)
    visible = [np.bincount(patches[o.elements], o.weights, len(sizes)) / sizes for o in seen]
    centres = group_means(patches, surface.centres, surface.areas)
    framed = np.mean([_holds(view, centres) for view in views], axis=0)
    return Survey(surface, patches, views, np.array(visible), framed)


def _holds(view: View, points: np.ndarray) -> np.ndarray:
    lens = view.camera.lens
    return in_frame(view.camera.project(points)[0] / (lens.width, lens.height))


def _face_the_cameras(
    surface: Surface, views: list[View], seen: list[Observation], *, is_cloud: bool
) -> Surface:
    towards = np.zeros_like(surface.centres)
    for view, observation in zip(views, seen, strict=True):
        rays = unit(view.camera.centre - surface.centres[observation.elements])
        towards[observation.elements] += rays * observation.weights[:, None]
    facing = dot(surface.normals, towards)
    if not is_cloud:
        # A mesh's winding is consistent, but may be inside out.
        pieces = surface.graph.components()
        return surface.flipped(np.bincount(pieces, facing)[pieces] < 0)
    # Neighbours persuade the points that were seen badly or not at all.
    first, second = surface.graph.edges
    alike = dot(surface.normals[first], surface.normals[second]) ** 3
    links = replace(surface.graph, costs=alike).matrix()
    for _ in range(12):
        facing = facing + 0.2 * (links @ np.tanh(facing))
    return surface.flipped(facing < 0)
