# SPDX-License-Identifier: MIT
"""Hours of direct sunlight on every surface in view, at the equinox, as sunlight.png."""
import numpy as np

import rtaccel
import town

LATITUDE = np.radians(48.9)
STEP = 0.25  # hours


def sun_directions() -> town.Doubles:
    """Return the way to the sun through the day. At the equinox it follows the equator."""
    angle = np.radians(15 * np.arange(-6 + STEP / 2, 6, STEP))
    height = np.cos(angle)
    return np.stack([-np.sin(angle), -np.sin(LATITUDE) * height, np.cos(LATITUDE) * height], -1)


def hours_of_sun(scene: rtaccel.Scene, eye: town.Doubles, view: town.Doubles) -> town.Doubles:
    """Return the hours for each pixel of `view`, or NaN for the sky."""
    hits = scene.cast(eye, view)
    hours = np.full(hits.t.shape, np.nan)

    # Each ray starts a millimetre off its surface. Points broadcast against sun positions.
    starts = (hits.points + 0.001 * hits.normals)[hits.hit]
    shaded = scene.occluded(starts, sun_directions()[:, None])
    hours[hits.hit] = STEP * np.count_nonzero(~shaded, axis=0)
    return hours


if __name__ == "__main__":
    result = hours_of_sun(town.make_town(), *town.overview().rays())
    print(f"{np.nanmean(result):.1f} hours on average, and {np.nanmax(result):.1f} at most")
    colours = [(25, 20, 80), (130, 40, 130), (225, 90, 70), (250, 190, 50), (255, 250, 190)]
    town.save(town.ramp(result / 12, colours), "sunlight.png")
