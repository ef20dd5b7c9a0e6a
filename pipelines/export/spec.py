"""The export job's declaration. Keep it light: `facetry --help` imports it."""

from typing import Literal

from pydantic import Field

from pipelines.core.job import Job, Settings
from pipelines.core.units import Unit

MaskStyle = Literal["colmap", "metashape", "realityscan", "cutouts"]


class ExportSettings(Settings):
    part: Literal["object", "background"] = Field(
        "object",
        title="Part",
        description="The object, or everything that was cut away from it.",
        json_schema_extra={"labels": {"object": "The object", "background": "The background"}},
    )
    format: Literal["obj", "glb", "ply", "stl", "las"] | None = Field(
        None,
        title="Format",
        description="By default, that of the input. STL holds no colours, and LAS only points.",
        json_schema_extra={
            "labels": {
                "": "Same as the input",
                "obj": "OBJ, with materials and textures",
                "glb": "GLB",
                "ply": "PLY",
                "stl": "STL (meshes)",
                "las": "LAS (points)",
            }
        },
    )
    close_cut: bool = Field(
        False,
        title="Close the cut",
        description="Cap the openings where the object was cut from its background.",
    )
    between: list[float] | None = Field(
        None,
        min_length=6,
        max_length=6,
        title="Ends of a known distance",
        description="Two spots as X Y Z X Y Z, in the model's own coordinates.",
    )
    length: str | None = Field(
        None, title="Known distance", description="How far apart they really are, as in 12.5cm."
    )
    unit: Literal[Unit, "model"] | None = Field(
        None,
        title="Unit",
        description="For a model with a known distance. GLB is always in metres.",
        json_schema_extra={"labels": {"": "That of the scale", "model": "The model's own"}},
    )
    masks: MaskStyle | None = Field(
        None,
        title="Photo masks",
        description="Write the photos' masks instead of the model, named as that tool imports "
        "them, or the photos as transparent cut-outs.",
        json_schema_extra={
            "labels": {
                "": "None: export the model",
                "colmap": "Masks for COLMAP",
                "metashape": "Masks for Metashape",
                "realityscan": "Masks for RealityScan",
                "cutouts": "Transparent cut-outs",
            }
        },
    )


EXPORT = Job(
    name="export",
    title="Export",
    summary="Write an isolated object, its background or its masks for another tool.",
    settings=ExportSettings,
    input_kind="capture",
    output_kind="files",
    run="pipelines.export.run:run",
    parent="isolate",
    needs_parent=True,
)
