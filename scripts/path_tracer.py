"""path_tracer.py WOBBLE PICTURE: scores the scorer's own vessels and more, and draws five of those."""

import os
import sys
import tempfile
from pathlib import Path

import optics
from PIL import Image

Profile = list[tuple[float, float]]

# The outer and the inner wall as (radius, height), from the axis up to the rim; and the water's height.
VESSELS: dict[str, tuple[Profile, Profile, float]] = {
    "goblet": (
        [(0, 0.001), (0.035, 0.001), (0.035, 0.004), (0.005, 0.009), (0.005, 0.0705)] + optics.arc(0.048, 0.118, -83, 35),
        optics.arc(0.0455, 0.118, -90, 37.2),
        0.118,
    ),
    "bottle": (
        [(0, 0.001), (0.036, 0.001), (0.036, 0.11), (0.03, 0.128), (0.014, 0.148), (0.013, 0.195)],
        [(0, 0.012), (0.032, 0.008), (0.032, 0.109), (0.0265, 0.126), (0.0105, 0.146), (0.0095, 0.195)],
        0.09,
    ),
    "bowl": (optics.arc(0.085, 0.086, -90, -5), optics.arc(0.077, 0.086, -90, -5.52), 0.06),
    "conical": (
        [(0, 0.001), (0.06, 0.001), (0.06, 0.008), (0.018, 0.13), (0.018, 0.17)],
        [(0, 0.004), (0.0575, 0.004), (0.0575, 0.008), (0.0157, 0.13), (0.0157, 0.17)],
        0.06,
    ),
    "shot": (
        [(0, 0.001), (0.035, 0.001), (0.055, 0.13)],
        [(0, 0.045), (0.018, 0.047), (0.028, 0.058), (0.047, 0.13)],
        0.115,
    ),
}
SHOWN = ["goblet", "bottle_ringed", "bowl", "conical_ringed", "shot"]
CROP = (50, 20, 270, 290)


def ringed(outer: Profile, inner: Profile, level: float) -> tuple[Profile, Profile, float]:
    """The scorer cuts the inner wall at the water before it smooths the normals that it traces, but not
    for the model. With a ring of vertices there, both have the same normals."""
    wet, dry = optics.split(inner, level - 0.0002)
    return outer, wet + dry[1:], level


def main(wobble: str, picture: str, work: Path) -> None:
    optics.make(work, VESSELS | {f"{name}_ringed": ringed(*VESSELS[name]) for name in ("bottle", "conical")})
    # The full limits come last, as theirs are the frames that are kept.
    for limits in ("webgl2", "functionality"):
        os.environ["WGPU_SETTINGS_PRIO"] = limits
        for folder in (Path(optics.__file__).parent, work):
            print(limits, optics.score(folder, wobble, work))

    width, height = CROP[2] - CROP[0], CROP[3] - CROP[1]
    sheet = Image.new("RGB", (width * len(SHOWN), 2 * height))
    for column, name in enumerate(SHOWN):
        for row, ending in enumerate(("png", "reference.png")):
            sheet.paste(Image.open(work / f"{name}.{ending}").crop(CROP), (column * width, row * height))
    sheet.save(picture)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], Path(scratch))
