"""What a result's method is called. Results of one name are averaged together."""

from collections.abc import Mapping
from typing import Any

from pydantic.fields import FieldInfo

from pipelines.capture.choice import CaptureChoice
from pipelines.core.job import Job
from pipelines.reporting.scheme import Scheme

# These are named in their own way, or belong to the capture or its labels.
_NOT_VARIATIONS = {"method", "model", "classes", *CaptureChoice.model_fields}


def method_title(job: Job, result: Mapping[str, Any]) -> str:
    """In the words of the job's form, with any trained model and each setting that was changed."""
    settings, fields = result["settings"], job.settings.model_fields
    if "method" not in settings or not job.scoring:
        return job.title
    if is_made_from_labels(result):
        return "Made from labels"
    titles = {"auto": "Automatic"} | {trainer.method: trainer.title for trainer in job.trainers}
    method = result.get("method", settings["method"])  # What "auto" came to, where it says.
    title = (titles | _labels(fields["method"])).get(method, method)
    if model := result.get("model"):
        title += f", {model['name']}"
    variations = Scheme.of(job).variations
    changes = [
        _change(field, settings[name])
        for name, field in fields.items()
        if name in (fields.keys() - _NOT_VARIATIONS if variations is None else variations)
        and settings.get(name, field.default) != field.default
    ]
    return f"{title} ({', '.join(changes)})" if changes else title


def is_made_from_labels(result: Mapping[str, Any]) -> bool:
    """Whether someone's labels were turned into this result, and no method found it."""
    return bool(result["settings"].get("labels"))


def _labels(field: FieldInfo) -> dict[str, str]:
    extra: Any = field.json_schema_extra or {}
    return extra.get("labels", {})


def _change(field: FieldInfo, value: Any) -> str:
    """Files and spots differ from capture to capture, so it only counts that there were some."""
    title = (field.title or "").lower()
    if value is True or field.default in (None, []):
        return title
    choice = "no" if value is False else _labels(field).get(value, str(value))
    return f"{title}: {choice.lower()}"
