"""Painted triangles with their light baked in: what the photos are rendered from."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from scipy.sparse import coo_array

from pipelines.samples.paints import TEXTURE_SIDE, Paint
from pipelines.samples.scene import FLOOR, Room

# Rays to the lamps leave this far above the surface, so that it does not shade itself.
_LIFT = 0.006
# Nothing farther than this casts a shadow, as if lamps hung between the walls.
_LAMP_DISTANCE = 1.1
_AMBIENT = 0.4
_ROOM_HALF_WIDTH, _CEILING = 6.0, 5.0


@dataclass(frozen=True, eq=False)
class Patch:
    """One part's triangles."""

    vertices: np.ndarray  # (V, 3) float32
    faces: np.ndarray  # (F, 3)
    normals: np.ndarray  # (V, 3) float32
    paint: Paint


class Surface:
    """Patches that may run through one another, lit by lamps (L, 3): directions times strengths."""

    def __init__(self, patches: list[Patch], lamps: np.ndarray, shadows: bool = True) -> None:
        counts = [len(patch.vertices) for patch in patches]
        starts = np.cumsum([0, *counts[:-1]]).tolist()
        self.paints = [patch.paint for patch in patches]
        self.lamps = lamps.astype(np.float32)
        self.shadows = shadows
        self.vertices = np.vstack([patch.vertices for patch in patches])
        self.normals = np.vstack([patch.normals for patch in patches])
        self.faces = np.vstack([p.faces + start for p, start in zip(patches, starts, strict=True)])
        self.vertex_patch = np.repeat(np.arange(len(patches), dtype=np.int16), counts)
        self.face_patch = self.vertex_patch[self.faces[:, 0]]
        self.uvs = np.vstack(
            [p.paint.chart(p.vertices[p.faces], p.normals[p.faces[:, 0]]) for p in patches],
            dtype=np.float32,
        )
        self._atlas = np.vstack([paint.texture for paint in self.paints], dtype=np.float32)
        self._tracer = EmbreeScene()
        TriangleMesh(self._tracer, self.vertices, self.faces.astype(np.int32))

    def cast(self, origin: np.ndarray, rays: np.ndarray) -> dict[str, np.ndarray]:
        """Embree's hits for rays (N, 3) float32 from one point: `primID` is -1 for a miss."""
        origins = np.broadcast_to(origin.astype(np.float32), rays.shape).copy()
        return self._tracer.run(origins, rays, output=1)

    def albedo(self, patch: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Patch indices and chart coordinates, each (N,) -> colours (N, 3) float32."""
        x = (u - np.floor(u)) * (TEXTURE_SIDE - 1)
        y = (v - np.floor(v)) * (TEXTURE_SIDE - 1) + patch * np.float32(TEXTURE_SIDE)
        # OpenCV takes only pictures with sides under 32,767, so the list is folded into rows.
        folded = [np.pad(each, (0, 1024 - len(each) % 1024)).reshape(-1, 1024) for each in (x, y)]
        return cv2.remap(self._atlas, *folded, cv2.INTER_LINEAR).reshape(-1, 3)[: len(u)]

    @cached_property
    def light(self) -> np.ndarray:
        """(V,) diffuse light, with soft shadows."""
        facing = (self.lamps @ self.normals.T).clip(0)
        if not self.shadows:
            return _AMBIENT + facing.sum(axis=0)
        lifted = self.vertices + _LIFT * self.normals
        lost = np.zeros(len(lifted), dtype=np.float32)
        for lamp, strength in zip(self.lamps, facing, strict=True):
            lit = np.flatnonzero(strength)
            towards = np.tile(lamp / np.linalg.norm(lamp), (len(lit), 1))
            blocked = self._tracer.run(lifted[lit], towards, _LAMP_DISTANCE, query="OCCLUDED") >= 0
            lost[lit] += strength[lit] * blocked
        return _AMBIENT + (facing.sum(axis=0) - self._blurred(lost)).clip(0)

    def highlights(self, eye: np.ndarray, lamp: np.ndarray) -> np.ndarray:
        """(V,) the glint, in grey levels, of a lamp in the direction `lamp` as seen from `eye`."""
        halfway = _unit(_unit(eye.astype(np.float32) - self.vertices) + lamp.astype(np.float32))
        miss = 1 - np.einsum("ij,ij->i", halfway, self.normals)
        gloss = np.array([paint.gloss for paint in self.paints], np.float32)[self.vertex_patch]
        return gloss * self.light * (190 * np.exp(-(150 * miss).clip(0, 20)) + 45 / (1 + 30 * miss))

    def _blurred(self, values: np.ndarray) -> np.ndarray:
        edges = self.faces.ravel(), np.roll(self.faces, 1, axis=1).ravel()
        ones = np.ones(len(edges[0]), dtype=np.float32)
        neighbours = coo_array((ones, edges), shape=(len(values),) * 2).tocsr()
        count = 1 + neighbours.sum(axis=1)
        for _ in range(12):
            values = (values + neighbours @ values) / count
        return values


def gallery_lamps(rng: np.random.Generator, key_azimuth: float) -> np.ndarray:
    """(L, 3): a broad key light, whose first lamp also makes the glints, and a ring of fill."""
    key = np.radians(rng.normal((key_azimuth, 45), 7, (4, 2)))
    fill = np.radians([(key_azimuth + 60 * step + 30, 22 + 54 * (step % 2)) for step in range(6)])
    azimuth, elevation = np.vstack([key, fill]).T
    strengths = np.array([0.125] * len(key) + [0.11] * len(fill))
    return direction(azimuth, elevation) * strengths[:, None]


def direction(azimuth: np.ndarray, elevation: np.ndarray) -> np.ndarray:
    """Radians (N,) -> unit vectors (N, 3)."""
    level = np.cos(elevation)
    return np.column_stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)])


def room_patches(room: Room) -> list[Patch]:
    corner = np.array([_ROOM_HALF_WIDTH, _ROOM_HALF_WIDTH, 0])
    under, floor, ceiling = np.outer([FLOOR - 1, FLOOR, _CEILING], (0, 0, 1))
    return [
        _box_patch(under - corner, floor + corner, room.floor),
        _box_patch(ceiling + corner, under - corner, room.walls),
        *(_box_patch(*piece) for piece in room.furniture),
    ]


def _box_patch(low: np.ndarray, high: np.ndarray, paint: Paint) -> Patch:
    """Six flat sides. They face inwards where `low` and `high` are given the other way round."""
    side = np.array([[0, 0, 0], [0, 1, 0], [0, 1, 1], [0, 0, 1]])
    sides = [(axis, far) for axis in range(3) for far in (0, 1)]
    corners = np.vstack([np.roll(np.add(side, (far, 0, 0)), axis, axis=1) for axis, far in sides])
    normals = np.repeat([np.eye(3)[axis] * (2 * far - 1) for axis, far in sides], 4, axis=0)
    faces = (4 * np.arange(6)[:, None, None] + [[0, 1, 2], [0, 2, 3]]).reshape(-1, 3)
    vertices, normals = low + corners * (high - low), normals * np.sign(high - low)
    return Patch(vertices.astype(np.float32), faces, normals.astype(np.float32), paint)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
