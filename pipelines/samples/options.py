"""How large a generated capture is, and what is wrong with it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Size:
    photos: int = 16
    photo_side: int = 800  # the longer one, in pixels
    faces: int = 100_000  # about; fewer where the scene has little surface

    def __post_init__(self) -> None:
        if self.photos < 3 or self.photo_side < 64 or self.faces < 1000:
            raise ValueError("The smallest capture has 3 photos of 64 pixels, and 1000 faces.")


@dataclass(frozen=True)
class Flaws:
    # Each camera's error in aim, as a share of the photo's longer side. The default is what
    # structure from motion leaves: under half a pixel in a photo 800 wide.
    pose_noise: float = 0.0004
    # The blur's standard deviation, as a share of the photo's longer side.
    blur: float = 0.0
    # How far every part's paint is moved towards one plain grey, from 0 to 1.
    fading: float = 0.0
    # The share of the mesh that is missing, in patches.
    holes: float = 0.0
    # The number of stray scraps of surface that hang around the object.
    floaters: int = 0
    # The share of the photos that were taken.
    photos_taken: float = 1.0


DEGRADATIONS = {
    "none": Flaws(),
    "pose-noise": Flaws(pose_noise=0.012),
    "blur": Flaws(blur=0.008),
    "few-photos": Flaws(photos_taken=0.25),
    "low-contrast": Flaws(fading=0.93),
    "holes": Flaws(holes=0.25, floaters=40),
}
