"""Every job that Facetry offers."""

from pipelines.annotate.spec import SPREAD
from pipelines.core.job import Job
from pipelines.export.spec import EXPORT
from pipelines.fragments.spec import FRAGMENTS
from pipelines.isolate.spec import ISOLATE
from pipelines.measure.spec import MEASURE
from pipelines.parts.spec import PARTS
from pipelines.shapes.spec import SHAPES

JOBS: dict[str, Job] = {
    job.name: job for job in (ISOLATE, EXPORT, SPREAD, PARTS, FRAGMENTS, MEASURE, SHAPES)
}
