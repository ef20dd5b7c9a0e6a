"""From a proxy's labels to the full geometry's, with the cut made again in full detail."""

import numpy as np
from scipy.spatial import KDTree

from pipelines.projection.site import Site
from pipelines.projection.surface import Surface, dot, surface_of

# How hard an element holds to the proxy's label, as the inverse of a length in proxy elements.
_LOYALTY = 0.15


def full_labels(site: Site, proxy: Surface, labels: np.ndarray) -> np.ndarray:
    """Labels of the proxy's elements -> bool for each element of the full geometry."""
    full = site.proxy.to_full(labels)
    band = proxy.graph.grown(proxy.graph.border(labels), 2)
    if site.proxy.stand_ins is None or not band.any():
        return full
    around = proxy.graph.grown(band, 3)
    near = site.proxy.to_full(around)
    surface = surface_of(site.geometry.select(near))
    nearest = np.flatnonzero(around)[KDTree(proxy.centres[around]).query(surface.centres)[1]]
    surface = surface.flipped(dot(surface.normals, proxy.normals[nearest]) < 0)
    graph = surface.graph.scaled(surface.crease_prices())
    width = np.sqrt(np.median(proxy.areas[band]))
    gains = np.where(labels[nearest], _LOYALTY, -_LOYALTY) * surface.areas / width
    full[near] = graph.recut(labels[nearest], band[nearest], gains)
    return full
