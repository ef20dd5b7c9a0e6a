"""A capture's surface, ready to take labels: of a workable size, in patches, and in colour."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from pipelines.capture.capture import Capture, View
from pipelines.core.progress import Progress
from pipelines.files.geometry import Geometry
from pipelines.projection.alignment import align, measure_fit, trusted
from pipelines.projection.graph import Graph
from pipelines.projection.site import Frame, Site
from pipelines.projection.surface import Surface, group_means
from pipelines.projection.survey import Survey, survey
from pipelines.projection.threads import in_threads
from pipelines.projection.visibility import reduced
from pipelines.projection.voting import Observation, Tally, observe

# A model without colours of its own takes them from this many photos, of this size.
_COLOUR_VIEWS = 8
_COLOUR_SIDE = 768
# An element of the full model chooses among this many of the proxy's, by distance and colour.
_NEAREST = 6
_OTHER_COLOUR = 25.0


@dataclass(frozen=True, eq=False)
class Canvas:
    """Arrays have a row for each of the N elements of the site's proxy."""

    site: Site
    survey: Survey
    colours: np.ndarray  # (N, 3) float32, 0..255
    own_colours: np.ndarray | None  # those of the full model's elements, where it has any

    @classmethod
    def of(cls, capture: Capture) -> "Canvas":
        site = Site.of(capture, Frame.of(capture))
        found, own = survey(site), _element_colours(capture.geometry)
        surface, stand_ins = found.surface, site.proxy.stand_ins
        tally = Tally(len(surface.areas), 3)
        if own is None:
            _colour_from_photos(tally, site, surface, found.views[:_COLOUR_VIEWS])
        else:
            rows = np.arange(len(own)) if stand_ins is None else stand_ins
            sums = [np.bincount(rows, values, len(tally.weights)) for values in (None, *own.T)]
            tally.weights[:], tally.sums[:] = sums[0], np.column_stack(sums[1:])
        return cls(site, found, _filled(tally.means(), surface.centres), own)

    @property
    def surface(self) -> Surface:
        return self.survey.surface

    @property
    def patches(self) -> np.ndarray:
        return self.survey.patches

    @cached_property
    def spacing(self) -> float:
        """The usual width of an element."""
        return float(np.sqrt(np.median(self.surface.areas)))

    @cached_property
    def patch_prices(self) -> Graph:
        """What it costs to part patches: least in a crease where the colour changes."""
        prices = self.surface.crease_prices() * self.surface.colour_prices(self.colours)
        return self.surface.graph.scaled(prices).merged(self.patches)

    def patch_means(self, values: np.ndarray) -> np.ndarray:
        """(N, C) -> (P, C), by area."""
        return group_means(self.patches, values, self.surface.areas)

    def from_full(self, labels: np.ndarray) -> np.ndarray:
        """The full model's labels -> (N,), each the label of the nearest element."""
        if self.site.proxy.stand_ins is None:
            return labels
        return labels[self._originals]

    @cached_property
    def _originals(self) -> np.ndarray:
        centres = self.site.geometry.element_centres()
        tree = KDTree(centres, balanced_tree=False, compact_nodes=False)
        return tree.query(self.surface.centres, workers=-1)[1]

    def to_full(self, labels: np.ndarray) -> np.ndarray:
        """Labels (N,) -> the full model's, whose borders may run inside the proxy's cells."""
        proxy = self.site.proxy
        if proxy.stand_ins is None:
            return labels.copy()
        full, near = proxy.to_full(labels), proxy.to_full(self.surface.graph.border(labels))
        if near.any():
            centres = self.site.geometry.select(near).element_centres()
            tree = KDTree(self.surface.centres)
            distances, nearest = tree.query(centres, min(_NEAREST, tree.n), workers=-1)
            if self.own_colours is not None:
                steps = self.colours[nearest] - self.own_colours[near, None]
                distances += self.spacing * np.linalg.norm(steps, axis=2) / _OTHER_COLOUR
            full[near] = labels[nearest[np.arange(len(nearest)), distances.argmin(axis=1)]]
        return full


def study(capture: Capture, check_poses: bool, progress: Progress) -> Canvas:
    """The canvas of a capture as it was read. Poses nearly always fit, so it does not wait."""
    with ThreadPoolExecutor(1) as pool:
        hoped_for = pool.submit(Canvas.of, trusted(capture))
        if check_poses:
            with progress.stage("Checking the poses"):
                fit = measure_fit(capture.views, capture.geometry, capture.frames)
            aligned = align(capture, progress, fit)
            if fit.frame is not capture.frames[0]:
                hoped_for = pool.submit(Canvas.of, aligned)
        with progress.stage("Studying the model"):
            return hoped_for.result()


def _element_colours(geometry: Geometry) -> np.ndarray | None:
    colours = geometry.colours
    if colours is None or (colours == colours[0]).all():
        return None
    if geometry.faces is None:
        return colours
    return (colours[geometry.faces.T].sum(axis=0, dtype=np.uint16) // 3).astype(np.uint8)


def _colour_from_photos(tally: Tally, site: Site, surface: Surface, views: list[View]) -> None:
    def look(view: View) -> tuple[Observation, np.ndarray]:
        sight = site.scene.look(reduced(view.camera, _COLOUR_SIDE))
        return observe(surface, sight), view.photo.read(_COLOUR_SIDE)

    for observation, picture in in_threads(look, views):
        tally.add(observation, picture)


def _filled(colours: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Where a colour is NaN, the nearest that is known."""
    known = np.isfinite(colours[:, 0])
    if known.any() and not known.all():
        nearest = KDTree(centres[known]).query(centres[~known], eps=1, workers=-1)[1]
        colours[~known] = colours[known][nearest]
    return np.nan_to_num(colours)
