# SPDX-License-Identifier: MIT
"""Scenes from files."""
from __future__ import annotations

import os
import warnings

import numpy as np

from . import _native
from ._geometry import Mesh
from ._scene import Scene


def load(
    path: str | bytes | os.PathLike[str], device: str | None = None, *, keep_axes: bool = False
) -> Scene:
    """Read any file that the rtaccel command reads, such as PLY, OBJ, STL or glTF.

    The file's instances keep their order. The parts of a mesh are joined, so its primitives are
    numbered through all of them. Alpha masks are ignored.

    Args:
        device: as for `Scene`.
        keep_axes: do not convert the axes and units of formats that state their own.
    """
    name = os.fsencode(path)
    scene = Scene(device)
    # The library would take "-" for standard input.
    blases, instances, origin, rounded = _native.read_model(
        b"./-" if name == b"-" else name, keep_axes
    )
    if rounded:
        message = f"{os.fsdecode(name)} is in map coordinates, but its format is read as float32"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    scene._meshes.extend(_join(geometries) for geometries in blases)
    for blas, transform in instances:
        matrix = np.frombuffer(transform, np.float32).reshape(3, 4).astype(np.float64)
        matrix[:, 3] += origin
        scene._place(blas, matrix)
    return scene


def _join(geometries: list[tuple[bytes, bytes]]) -> Mesh:
    vertices, faces, first = [], [], 0
    for positions, indices in geometries:
        vertices.append(np.frombuffer(positions, np.float32).reshape(-1, 3))
        faces.append(np.frombuffer(indices, np.uint32).reshape(-1, 3) + np.uint32(first))
        first += len(vertices[-1])
    return Mesh(np.concatenate(vertices), np.concatenate(faces))
