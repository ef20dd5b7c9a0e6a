"""The true outlines of the discs that `belts` draws."""

import json

import numpy as np

from tests import belts


def coco(photos):
    """From each photo's name and discs."""
    turns = np.exp(2j * np.pi * np.arange(64) / 64)
    width, height = belts.SIZE
    images = [{"id": name, "file_name": name, "width": width, "height": height} for name in photos]
    annotations = [
        {"image_id": name, "category_id": 1, "segmentation": [outline.view(float).tolist()]}
        for name, discs in photos.items()
        for outline in (complex(x + 0.5, y + 0.5) + radius * turns for x, y, radius in discs)
    ]
    categories = [{"id": 1, "name": "ore"}]
    return json.dumps({"images": images, "annotations": annotations, "categories": categories})
