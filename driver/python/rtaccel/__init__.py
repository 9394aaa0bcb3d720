# SPDX-License-Identifier: MIT
"""Watertight ray casting, distances and inside tests on triangle meshes, from NumPy to NumPy.

>>> scene = rtaccel.Scene()
>>> scene.add([[0, 0, 0], [4, 0, 0], [0, 4, 0]], [[0, 1, 2]])
0
>>> float(scene.cast([1, 2, 3], [0, 0, -1]).t)
3.0
"""
from . import _native, trimesh
from ._camera import Camera
from ._devices import devices
from ._files import load
from ._results import AllHits, Closest, Hits
from ._scene import Scene

__all__ = ["AllHits", "Camera", "Closest", "Hits", "Scene", "devices", "load", "trimesh"]
__version__: str = _native.version
