import hashlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipelines.files.limits import MAX_FILE_BYTES
from tests.webapp.cast import CHUNK, TUS
from webapp.datasets import blobs, uploads
from webapp.datasets.models import Blob, Upload


def stored(project, sha256):
    with blobs.read(project.blobs.get(sha256=sha256)) as file:
        return file.read()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(chunks=st.lists(st.binary(min_size=1, max_size=40), max_size=5))
def test_any_run_of_chunks_becomes_the_file(owner, project, chunks):
    content = b"".join(chunks)
    response = owner.begin_upload(project, len(content))
    location = response["Location"]
    assert location.startswith("/api/uploads/")
    for chunk in chunks:
        response = owner.append(location, response["Upload-Offset"], chunk)
    assert response["Upload-Sha256"] == hashlib.sha256(content).hexdigest()
    assert stored(project, response["Upload-Sha256"]) == content


def test_a_repeated_chunk_is_refused_and_the_offset_told(owner, project):
    location = owner.begin_upload(project, 6, b"abc")["Location"]
    assert owner.append(location, "0", b"abc").status_code == 409
    assert owner.program.head(location, headers=TUS)["Upload-Offset"] == "3"


def test_the_same_key_finds_the_upload_again(owner, project):
    first = owner.begin_upload(project, 6, b"abc", key="photo")
    again = owner.begin_upload(project, 6, b"abc", key="photo")
    assert (again["Location"], again["Upload-Offset"]) == (first["Location"], "3")
    offers = {"files": [{"key": "photo", "size": 6}]}
    [answer] = owner.api("post", f"/projects/{project.pk}/uploads/check", offers).json()
    assert answer["location"] == first["Location"]


def test_a_file_that_was_whole_at_a_crash_is_stored_on_the_next_question(owner, project):
    location = owner.begin_upload(project, 6, b"abc")["Location"]
    Upload.objects.get().part.write_bytes(b"abcdef")
    assert stored(project, owner.program.head(location, headers=TUS)["Upload-Sha256"]) == b"abcdef"


def test_identical_files_are_stored_once(owner, project, settings):
    for _ in range(2):
        owner.begin_upload(project, 3, b"abc")
    assert Blob.objects.count() == 1
    assert len([p for p in settings.DATA.glob("*/**/*") if p.is_file()]) == 1


def test_a_stored_size_asks_for_the_hash_which_then_settles_it(owner, project):
    sha256 = owner.begin_upload(project, 3, b"abc")["Upload-Sha256"]
    offers = [{"key": "a", "size": 3}, {"key": "a", "size": 3, "sha256": sha256}]
    path = f"/projects/{project.pk}/uploads/check"
    unsure, sure = owner.api("post", path, {"files": offers}).json()
    assert (unsure["worth_hashing"], unsure["sha256"], sure["sha256"]) == (True, None, sha256)


def test_a_request_that_wakes_after_it_was_overtaken_writes_nothing(owner, project):
    location = owner.begin_upload(project, 6)["Location"]

    def hang_and_wake(_):
        owner.append(location, "0", b"abcd")
        return b"abc"

    with pytest.raises(uploads.OffsetError):
        uploads.append(Upload.objects.get(), 0, hang_and_wake)
    assert stored(project, owner.append(location, "4", b"ef")["Upload-Sha256"]) == b"abcdef"


def test_a_chunk_may_not_pass_the_stated_length(owner, project):
    location = owner.begin_upload(project, 2)["Location"]
    assert owner.append(location, "0", b"abc").status_code == 400


def test_a_file_past_the_limit_is_refused_before_any_of_it_comes(owner, project):
    assert owner.begin_upload(project, MAX_FILE_BYTES + 1).status_code == 413


def test_a_full_disk_is_named(owner, project, monkeypatch):
    monkeypatch.setattr(uploads, "DISK_RESERVE_BYTES", 2**62)
    assert "no room" in owner.begin_upload(project, 1).json()["detail"]


@pytest.mark.parametrize(
    ("headers", "content_type", "status"), [({}, CHUNK, 412), (TUS, "text/plain", 415)]
)
def test_requests_outside_the_protocol_are_refused(owner, project, headers, content_type, status):
    location = owner.begin_upload(project, 3)["Location"]
    headers = headers | {"Upload-Offset": "0"}
    response = owner.program.patch(location, b"abc", content_type, headers=headers)
    assert (response.status_code, response["Tus-Resumable"]) == (status, "1.0.0")
