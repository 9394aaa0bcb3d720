# SPDX-License-Identifier: MIT
"""A slice through the signed distance field of a knotted tube, as distance_field.png."""
import numpy as np

import rtaccel
import town

# A trefoil knot. The last row and column of vertices repeat the first, which closes the tube.
along, around = (2 * np.pi * (np.arange(n + 1) % n) / n for n in (400, 32))
radius = 2 + np.cos(3 * along)
outward = np.stack([np.cos(2 * along), np.sin(2 * along), 0 * along], axis=-1)
curve = radius[:, None] * outward + np.sin(3 * along)[:, None] * (0, 0, 0.45)
ring = np.cos(around)[:, None] * outward[:, None] + np.sin(around)[:, None] * (0, 0, 1)

scene = rtaccel.Scene()
scene.add(curve[:, None] + 0.4 * ring, town.grid_faces(401, 33))

x, y = np.meshgrid(np.linspace(-5.4, 5.4, 600), np.linspace(3.6, -3.6, 400))
distance = scene.signed_distance(np.stack([x, y, np.full_like(x, 0.15)], axis=-1))
print(f"closed: {scene.is_closed()}; from {distance.min():.2f} to {distance.max():.2f}")

# Inside is blue, and there is a band for every 0.15.
outside = town.ramp(distance / 2.5, [(255, 235, 200), (235, 140, 50), (110, 45, 30)])
inside = town.ramp(-distance / 0.4, [(120, 190, 255), (10, 50, 150)])
bands = 0.92 + 0.08 * np.cos(2 * np.pi * distance / 0.15)
picture = np.where(distance[..., None] < 0, inside, outside) * bands[..., None]
town.save(picture, "distance_field.png")
