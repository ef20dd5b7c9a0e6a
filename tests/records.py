"""A result.json for results that a test writes, so that their scores are known."""

import json

from pipelines.registry import JOBS


def write_record(folder, job, settings=None, **facts):
    fields = JOBS[job].settings.model_fields
    defaults = {name: "given" if one.is_required() else one.default for name, one in fields.items()}
    record = {"format_version": 1, "facetry": "1", "job": job, "timings": {"total": 2.0}}
    record |= {"settings": defaults | (settings or {}), "weights": {}, "inputs": {}} | facts
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "result.json").write_text(json.dumps(record))
    return folder
