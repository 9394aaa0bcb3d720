# SPDX-License-Identifier: MIT
"""Meshes and transforms for the tests."""
import numpy as np

CUBE = (
    np.array([[x, y, z] for z in (0, 1) for y in (0, 1) for x in (0, 1)], float),
    np.array(
        [[0, 2, 1], [1, 2, 3], [4, 5, 6], [5, 7, 6], [0, 1, 4], [1, 5, 4]]
        + [[2, 6, 3], [3, 6, 7], [0, 4, 2], [2, 4, 6], [1, 3, 5], [3, 7, 5]]
    ),
)
MAP = np.array([448_250.37, 5_411_900.81, 35.0])


def grid_faces(rows, columns):
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1, None, None]
    return (corners + np.array([[0, 1, columns], [1, columns + 1, columns]])).reshape(-1, 3)


def ball(rings):
    """A closed sphere with outward faces, and degenerate ones at its poles."""
    around = 2 * np.pi * (np.arange(2 * rings + 1) % (2 * rings)) / (2 * rings)
    z = -np.cos(np.linspace(0, np.pi, rings + 1))[:, None]
    radius = np.sqrt(1 - z * z)
    coordinates = np.broadcast_arrays(radius * np.cos(around), radius * np.sin(around), z)
    return np.stack(coordinates, -1).reshape(-1, 3), grid_faces(rings + 1, 2 * rings + 1)


def placed(linear=np.eye(3), offset=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, offset
    return matrix


def random_vectors(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=(*shape, 3))


def same_hits(a, b):
    names = ("t", "primitive", "instance", "uv", "points", "normals")
    return all(getattr(a, name).tobytes() == getattr(b, name).tobytes() for name in names)
