# SPDX-License-Identifier: MIT
"""One sweep of a spinning lidar in the town square, drawn from above as lidar.png."""
import numpy as np

import town

scene = town.make_town()
sensor = town.CENTRE + (0, 0, 4)

# 48 beams, each fired 2,000 times in a turn, reach 70 m.
azimuth, elevation = np.meshgrid(
    np.linspace(0, 2 * np.pi, 2000, endpoint=False), np.radians(np.linspace(-30, 15, 48))
)
directions = np.stack(
    [np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)],
    axis=-1,
)
hits = scene.cast(sensor, directions, tmin=0.5, tmax=70)
cloud = hits.points[hits.hit]
print(f"{len(cloud)} returns, of which {np.count_nonzero(hits.instance > 0)} from houses")

# Colour what the camera sees by the height of any return that fell within its pixel.
eye, view = town.overview().rays()
picture = 20 + 25 * np.nan_to_num(scene.cast(eye, view).normals[..., 2:]) * np.ones(3)
visible = cloud[~scene.occluded(eye, cloud - eye, tmax=0.999)]
frame = np.array([view[0, 1] - view[0, 0], view[1, 0] - view[0, 0], view[0, 0]])
right, down, depth = ((visible - eye) @ np.linalg.inv(frame)).T
rows, columns = np.rint(down / depth).astype(int), np.rint(right / depth).astype(int)
shown = (rows >= 0) & (rows < view.shape[0]) & (columns >= 0) & (columns < view.shape[1])
heights = (visible[shown, 2] - town.CENTRE[2] + 1) / 12
picture[rows[shown], columns[shown]] = town.ramp(
    heights, [(40, 130, 255), (60, 230, 190), (250, 240, 80), (255, 110, 60)]
)
town.save(picture, "lidar.png")
