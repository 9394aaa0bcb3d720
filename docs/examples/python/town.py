# SPDX-License-Identifier: MIT
"""What the examples share: a small town in map coordinates, and saving pictures."""
from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

import rtaccel

Doubles = NDArray[np.float64]

# Metres east, north and up. Float32 alone would round the northing to half a metre.
CENTRE = np.array([448_250.0, 5_411_900.0, 35.0])

HOUSE_VERTICES = [[x, y, z] for z in (-0.2, 1) for y in (-1, 1) for x in (-1, 1)]
HOUSE_VERTICES += [[0, -1, 1.5], [0, 1, 1.5]]
HOUSE_FACES = [[0, 2, 1], [1, 2, 3], [0, 1, 4], [1, 5, 4], [2, 6, 3], [3, 6, 7], [0, 4, 2]]
HOUSE_FACES += [[2, 4, 6], [1, 3, 5], [3, 7, 5], [4, 5, 8], [6, 9, 7], [4, 8, 6], [6, 8, 9]]
HOUSE_FACES += [[5, 7, 8], [7, 9, 8]]


def grid_faces(rows: int, columns: int) -> NDArray[np.int64]:
    """Return two triangles for each cell of a grid of vertices."""
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1, None, None]
    return np.asarray(corners + [[0, 1, columns], [1, columns + 1, columns]])


def make_town() -> rtaccel.Scene:
    """Return rolling ground, which is instance 0, and instances of one house."""
    scene = rtaccel.Scene()
    x, y = np.meshgrid(np.linspace(-70, 70, 71), np.linspace(-70, 70, 71))
    ground = np.stack([x, y, 0.6 * np.sin(x / 13) * np.cos(y / 17)], axis=-1)
    scene.add(CENTRE + ground, grid_faces(71, 71))

    random = np.random.default_rng(4)
    plots = [(x, y) for x in range(-48, 49, 24) for y in range(-36, 37, 24) if abs(x) + abs(y) > 12]
    for plot in plots:
        angle = random.uniform(-0.5, 0.5)
        transform = np.eye(4)
        transform[:2, :2] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        transform[:3, :3] *= random.uniform((3, 4, 4), (6, 8, 11))
        transform[:3, 3] = CENTRE + (*plot, 0)
        if scene.instance_count == 1:
            scene.add(HOUSE_VERTICES, HOUSE_FACES, transform)
        else:
            scene.add_instance(1, transform)
    return scene


def overview() -> rtaccel.Camera:
    """Return a view of the town from the south-east."""
    return rtaccel.Camera.perspective(CENTRE + (45, -95, 105), CENTRE, fov=34, size=(600, 400))


def ramp(values: ArrayLike, colours: ArrayLike) -> Doubles:
    """Map values from 0 to 1 onto evenly spaced colours."""
    channels = np.asarray(colours, np.float64).T
    stops = np.linspace(0, 1, channels.shape[1])
    return np.stack([np.interp(np.asarray(values), stops, c) for c in channels], axis=-1)


def save(pixels: Doubles, name: str) -> None:
    """Write RGB values from 0 to 255 as a PNG file."""
    image = Image.fromarray(np.clip(np.nan_to_num(pixels), 0, 255).astype(np.uint8))
    image.quantize(128).save(name, optimize=True)
