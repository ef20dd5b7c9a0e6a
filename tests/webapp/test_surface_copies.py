from safetensors.numpy import load

from pipelines.preview import editing
from tests.webapp.cast import work


def test_the_editors_copy_is_made_once_and_again_only_after_a_failure(viewer, capture, monkeypatch):
    address = f"/versions/{capture.version.pk}/editing-copy"
    with monkeypatch.context() as patch:
        patch.setattr(editing, "MOST_EDITED", 10)
        assert viewer.api("post", address).json()["state"] == "queued"
        assert viewer.api("get", f"{address}/arrays").status_code == 404
        work()
    assert "the limit is 10" in viewer.api("get", address).json()["error"]

    viewer.api("post", address)
    work()
    assert viewer.api("post", address).json()["state"] == "succeeded"
    arrays = load(viewer.api("get", f"{address}/arrays").getvalue())
    assert len(arrays["faces"]) == capture.version.summary["faces"]
