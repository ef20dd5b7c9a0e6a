"""The one camera convention: world to camera, x right, y down, z forward, in float64, with the
first pixel's centre at (0.5, 0.5)."""

from dataclasses import dataclass, replace

import numpy as np

from pipelines.capture.lens import Lens


@dataclass(frozen=True, eq=False)
class Camera:
    lens: Lens
    rotation: np.ndarray  # (3, 3)
    translation: np.ndarray  # (3,)

    @property
    def centre(self) -> np.ndarray:
        return -self.rotation.T @ self.translation

    @property
    def forward(self) -> np.ndarray:
        return self.rotation[2]

    def to_camera(self, points: np.ndarray) -> np.ndarray:
        """World (N, 3) -> camera (N, 3)."""
        return points @ self.rotation.T + self.translation

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """World (N, 3) -> pixels (N, 2), NaN where the lens cannot see, and z depths (N,)."""
        local = self.to_camera(points)
        return self.lens.project(local), local[:, 2]

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Pixels (N, 2) -> unit directions (N, 3) in the world, leaving `centre`."""
        return self.lens.rays(pixels) @ self.rotation

    def resized(self, width: int, height: int) -> "Camera":
        return replace(self, lens=self.lens.resized(width, height))

    def in_frame(self, to_world: np.ndarray) -> "Camera":
        """This camera as seen from a frame that the similarity `to_world` (4, 4) takes to ours."""
        scale = np.cbrt(np.linalg.det(to_world[:3, :3]))
        return replace(
            self,
            rotation=self.rotation @ to_world[:3, :3] / scale,
            translation=(self.rotation @ to_world[:3, 3] + self.translation) / scale,
        )
