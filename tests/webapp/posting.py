"""A camera above the belt of discs, on which the one cut disc is oversize."""

from types import SimpleNamespace
from unittest.mock import patch

from tests.belts import SIZE, jpeg
from webapp.fragments.models import Camera
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane


def make_camera(person, project):
    settings = {"mm_per_px": 2, "oversize": 150, "photo_size": SIZE}
    body = {"name": "Belt", "method": "otsu", "settings": settings}
    return Camera.objects.get(
        pk=person.api("post", f"/projects/{project.pk}/cameras", body).json()["id"]
    )


def post_frame(person, camera, content=None, taken=""):
    """Only the interactive lane works while the request waits."""
    url = f"/api/cameras/{camera.pk}/frames" + (taken and f"?taken={taken}")
    clock = SimpleNamespace(sleep=lambda _: Attempt.claim(Lane.INTERACTIVE).perform())
    with patch("webapp.tasks.asking.time", clock):
        return person.program.post(url, jpeg() if content is None else content, "image/jpeg")
