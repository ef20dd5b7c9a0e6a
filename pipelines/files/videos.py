"""The one video reader. Keep this module light: the web application imports it."""

import math
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.limits import MAX_FILES, MAX_PIXELS, check_limit

# FFmpeg goes by content, and would follow a playlist to other files and to other hosts.
_ONLY_PLAIN_FILES = "format_whitelist;mov,avi,matroska,mpeg,mpegts,asf|protocol_whitelist;file"
_FRAME_NAME = re.compile(r"(.+\.\w+)_(\d+\.\d{3})s\.jpg")
_JPEG_QUALITY = 95
# A video states its length roughly. One that ends before this share of it was cut short.
_LEAST_WHOLE_SHARE = 0.9


def frame_origin(name: str) -> tuple[str, float] | None:
    """The video's name and the time in seconds, for a photo that `write_frames` named."""
    match = _FRAME_NAME.fullmatch(name)
    return (match[1], float(match[2])) if match else None


def sampled_videos(photo_paths: Iterable[str]) -> set[str]:
    """The paths of the videos that have frames among these photos."""
    return {origin[0] for origin in map(frame_origin, photo_paths) if origin}


def live_clips(videos: Iterable[str], photo_paths: Iterable[str]) -> set[str]:
    """The seconds of video that an iPhone saves with each photo, and which show the same."""
    names = {PurePath(path).with_suffix("") for path in photo_paths}
    clips = (video for video in videos if video.lower().endswith(".mov"))
    return {clip for clip in clips if PurePath(clip).with_suffix("") in names}


def write_frames(video: Path, name: str, rate: float, out: Path, progress: Progress) -> list[str]:
    """Save `rate` frames a second, upright, as `NAME_00012.500s.jpg` below `out`.

    Returns their names.
    """
    names: list[str] = []
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    for seconds, jpeg in _sample(video, rate, progress):
        names.append(f"{name}_{seconds:09.3f}s.jpg")
        (out / names[-1]).write_bytes(jpeg)
    if not names:
        raise InputError(
            "This is not a video that can be read.", file=video, mend="Save it as MP4 (H.264)."
        )
    return names


def _sample(video: Path, rate: float, progress: Progress) -> Iterator[tuple[float, bytes]]:
    """The first frame in each 1 / `rate` seconds, by the frames' own times, which may be uneven."""
    os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = _ONLY_PLAIN_FILES
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    reader = cv2.VideoCapture(os.fsencode(video.absolute()), cv2.CAP_FFMPEG)
    try:
        if not reader.isOpened():
            return
        count, own_rate = reader.get(cv2.CAP_PROP_FRAME_COUNT), reader.get(cv2.CAP_PROP_FPS)
        pixels = reader.get(cv2.CAP_PROP_FRAME_WIDTH) * reader.get(cv2.CAP_PROP_FRAME_HEIGHT)
        check_limit(int(pixels), MAX_PIXELS, "pixels", video, "Save a smaller copy.")
        wanted = int(count * rate / max(own_rate, rate))
        check_limit(wanted, MAX_FILES, "frames at this rate", video, "Choose a lower rate.")
        seconds, latest = 0.0, -1
        while reader.grab():
            # A frame that states no time reads as 0.
            seconds = max(seconds, round(reader.get(cv2.CAP_PROP_POS_MSEC)) / 1000)
            # Times are whole milliseconds, so a frame may be stated a little before it is due.
            if (slot := math.floor((seconds + 0.001) * rate)) > latest:
                latest, options = slot, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY)
                progress.advance(reader.get(cv2.CAP_PROP_POS_FRAMES), max(count, 0))
                yield seconds, cv2.imencode(".jpg", reader.retrieve()[1], options)[1].tobytes()
        if seconds * own_rate + 1 < _LEAST_WHOLE_SHARE * count:
            progress.warn(f"{video.name} breaks off after {seconds:,.1f} s. Copy it again.")
    finally:
        reader.release()
