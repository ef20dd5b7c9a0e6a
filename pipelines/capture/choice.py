"""The settings that say how to read a capture's folder; every job on a capture inherits them."""

from pydantic import Field

from pipelines.core.job import Settings


class CaptureChoice(Settings):
    cameras: str | None = Field(
        None,
        title="Camera file",
        description="The solve to use where there are several, as a path inside the capture.",
    )
    geometry: str | None = Field(
        None,
        title="Geometry file",
        description="The mesh or cloud to use where there are several, as a path inside the "
        "capture.",
    )
    transform: list[float] | None = Field(
        None,
        min_length=16,
        max_length=16,
        title="Geometry transform",
        description="A row-major 4x4 similarity that takes the geometry into the cameras' frame.",
    )
    check_poses: bool = Field(
        True,
        title="Check that the poses fit the geometry",
        description="Turn this off only where Facetry refuses poses that you know to be right.",
    )
