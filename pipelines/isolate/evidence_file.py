"""Evidence on disk, beside the result that it gave."""

import hashlib
import zipfile
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.capture.capture import Capture
from pipelines.core.errors import InputError
from pipelines.files.geometry import Geometry
from pipelines.isolate.evidence import Evidence
from pipelines.projection.graph import Graph
from pipelines.projection.proxy import Proxy
from pipelines.projection.site import Frame, Site
from pipelines.projection.surface import Surface

EVIDENCE_FILE = "evidence.npz"
FORMAT_VERSION = 1

_ARRAYS = [field.name for field in fields(Evidence) if field.type is np.ndarray]
_RUN_AFRESH = "Run the isolation afresh, without starting from this result."


def write_evidence(folder: Path, capture: Capture, site: Site, evidence: Evidence) -> None:
    surface, proxy = evidence.surface, site.proxy
    arrays: dict[str, Any] = {name: getattr(evidence, name) for name in _ARRAYS} | {
        "format_version": FORMAT_VERSION,
        "fingerprint": _fingerprint(capture.geometry),
        "origin": site.frame.origin,
        "scale": site.frame.scale,
        "centres": surface.centres,
        "normals": surface.normals,
        "areas": surface.areas,
        "edges": surface.graph.edges,
        "costs": surface.graph.costs,
        "masks_rule": evidence.masks_rule,
    }
    if proxy.stand_ins is not None:
        arrays |= {"stand_ins": proxy.stand_ins, "proxy_vertices": proxy.geometry.vertices}
        if proxy.geometry.faces is not None:
            arrays["proxy_faces"] = proxy.geometry.faces
    np.savez(folder / EVIDENCE_FILE, allow_pickle=False, **arrays)


def read_evidence(folder: Path, capture: Capture) -> tuple[Site, Evidence]:
    path = folder / EVIDENCE_FILE
    try:
        with path.open("rb") as file:
            arrays = dict(np.load(file, allow_pickle=False))
        if arrays["format_version"] != FORMAT_VERSION:
            raise InputError("Another version of Facetry wrote this.", file=path, mend=_RUN_AFRESH)
        if arrays["fingerprint"] != _fingerprint(capture.geometry):
            raise InputError(
                "This result was made from another mesh or point cloud.",
                file=folder,
                mend=_RUN_AFRESH,
            )
        return _site(arrays, capture), _evidence(arrays)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            "The stored evidence is missing or damaged.", file=path, mend=_RUN_AFRESH
        ) from error


def _site(arrays: dict[str, np.ndarray], capture: Capture) -> Site:
    proxy = None
    if "stand_ins" in arrays:
        geometry = Geometry(arrays["proxy_vertices"], arrays.get("proxy_faces"))
        proxy = Proxy(geometry, arrays["stand_ins"])
    return Site.of(capture, Frame(arrays["origin"], float(arrays["scale"])), proxy)


def _evidence(arrays: dict[str, np.ndarray]) -> Evidence:
    graph = Graph(len(arrays["areas"]), arrays["edges"], arrays["costs"])
    return Evidence(
        surface=Surface(arrays["centres"], arrays["normals"], arrays["areas"], graph),
        masks_rule=bool(arrays["masks_rule"]),
        **{name: arrays[name] for name in _ARRAYS},
    )


def _fingerprint(geometry: Geometry) -> str:
    digest = hashlib.sha256(np.ascontiguousarray(geometry.vertices, np.float64).data)
    if geometry.faces is not None:
        digest.update(np.ascontiguousarray(geometry.faces, np.int32).data)
    return digest.hexdigest()
