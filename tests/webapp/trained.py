"""Models that have a card and next to no weights."""

import numpy as np
from safetensors.numpy import save

from pipelines.core.card import CARD_KEY, Card
from webapp.datasets import blobs
from webapp.training import library


def model_file(**changes):
    point = {"step": 1, "seconds": 1, "phase": "Only", "values": {"IoU": 0.5}}
    card = {
        "name": "Vases",
        "job": "isolate",
        "method": "maskrcnn-onecut",
        "created": "2026-01-01T00:00:00Z",
        "classes": ["background", "object"],
        "settings": {"backbone": "mobilenetv2_100.ra_in1k", "head_width": 8},
        "started_from": {},
        "data": [{"name": "vase", "use": "training", "photos": ["0" * 16]}],
        "steps": 1,
        "seconds": 1,
        "device": "cpu",
        "scores": {"IoU": 0.5},
        "scored_photos": 1,
        "curves": {"losses": [point], "checks": [point]},
    }
    return save({"weight": np.zeros(1)}, {CARD_KEY: Card(**card | changes).model_dump_json()})


def stub_model(project, author, **changes):
    return library.add_stored(author, blobs.store_bytes(project.pk, model_file(**changes)), "")
