"""What a result's method is called. Results of one name are averaged together."""

from collections.abc import Mapping
from typing import Any

from pydantic.fields import FieldInfo

from pipelines.capture.choice import CaptureChoice
from pipelines.core.job import Job

# These are named in their own way, or belong to the capture.
_NOT_VARIATIONS = {"method", "model", *CaptureChoice.model_fields}


def method_title(job: Job, result: Mapping[str, Any]) -> str:
    """In the words of the job's form, with any trained model and each setting that was changed."""
    settings, fields = result["settings"], job.settings.model_fields
    if is_made_from_labels(result):
        return "Made from labels"
    titles = {"auto": "Automatic"} | {trainer.method: trainer.title for trainer in job.trainers}
    title = titles.get(settings["method"]) or _label(fields["method"], settings["method"])
    if model := result.get("model"):
        title += f", {model['name']}"
    changes = [
        _change(field, settings[name])
        for name, field in fields.items()
        if name not in _NOT_VARIATIONS and settings.get(name, field.default) != field.default
    ]
    return f"{title} ({', '.join(changes)})" if changes else title


def is_made_from_labels(result: Mapping[str, Any]) -> bool:
    """Whether someone's labels were turned into this result, and no method found it."""
    return bool(result["settings"].get("labels"))


def _label(field: FieldInfo, value: Any) -> str:
    extra: Any = field.json_schema_extra or {}
    return extra.get("labels", {}).get(value, str(value))


def _change(field: FieldInfo, value: Any) -> str:
    """Files and spots differ from capture to capture, so it only counts that there were some."""
    title = (field.title or "").lower()
    if value is True or field.default in (None, []):
        return title
    return f"{title}: {'no' if value is False else _label(field, value).lower()}"
