# SPDX-License-Identifier: MIT
"""Cameras, which make the rays of a picture."""
from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Doubles, affine, finite, require


class Camera:
    """A ray for each pixel, with row 0 at the top. Make one with a class method.

    A hit's t is its depth: the distance along the camera's axis, as in a depth image.

    >>> camera = rtaccel.Camera.perspective([0, -5, 2], [0, 0, 0], size=(640, 480))
    >>> depth = scene.cast(*camera.rays()).t
    """

    def __init__(self, eye: Doubles, pixels: Doubles, size: tuple[int, int], parallel: bool):
        self._eye = eye
        self._pixels = pixels  # rows: a step right, a step down, and the axis
        self._size = size
        self._parallel = parallel

    @classmethod
    def perspective(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        *,
        up: ArrayLike = (0, 0, 1),
        fov: float = 45.0,
        size: tuple[int, int] = (640, 480),
    ) -> Camera:
        """A pinhole camera. `fov` is vertical, in degrees, and `size` is (width, height)."""
        angle = finite(fov, "fov", ())
        require((angle > 0) & (angle < 180), angle, "fov", "it must lie between 0 and 180")
        return cls._aim(eye, target, up, 2 * np.tan(np.radians(angle) / 2), size, parallel=False)

    @classmethod
    def orthographic(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        *,
        height: float,
        up: ArrayLike = (0, 0, 1),
        size: tuple[int, int] = (640, 480),
    ) -> Camera:
        """Parallel rays from a rectangle around `eye`, whose `height` is in the world's units."""
        extent = finite(height, "height", ())
        require(extent > 0, extent, "height", "it must be above 0")
        return cls._aim(eye, target, up, float(extent), size, parallel=True)

    @classmethod
    def from_intrinsics(
        cls, intrinsics: ArrayLike, extrinsics: ArrayLike, size: tuple[int, int]
    ) -> Camera:
        """A calibrated camera, in OpenCV's convention.

        Args:
            intrinsics: the 3x3 matrix K. The centre of the top left pixel is (0, 0).
            extrinsics: 4x4 or 3x4, from the world to a frame with x right, y down and z ahead.
        """
        width, height = size = _check_size(size)
        matrix = finite(intrinsics, "intrinsics", (3, 3))
        if np.linalg.det(matrix) == 0:
            raise ValueError("intrinsics is singular")
        pose = affine(extrinsics, "extrinsics")
        right, down, corner = np.linalg.inv(matrix @ pose[:, :3]).T
        middle = corner + (width - 1) / 2 * right + (height - 1) / 2 * down
        eye = np.linalg.solve(pose[:, :3], -pose[:, 3])
        return cls(eye, np.array([right, down, middle]), size, parallel=False)

    @classmethod
    def _aim(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        up: ArrayLike,
        height: float,
        size: tuple[int, int],
        parallel: bool,
    ) -> Camera:
        size = _check_size(size)
        start = finite(eye, "eye", (3,))
        ahead = _unit(finite(target, "target", (3,)) - start, "target must differ from eye")
        right = _unit(np.cross(ahead, finite(up, "up", (3,))), "up must not lie along the view")
        step = height / size[1]
        pixels = np.array([right * step, np.cross(ahead, right) * step, ahead])
        return cls(start, pixels, size, parallel)

    def rays(self) -> tuple[Doubles, Doubles]:
        """Return the origins and the directions, which broadcast to (height, width, 3)."""
        right, down, axis = self._pixels
        x, y = (np.arange(side) - (side - 1) / 2 for side in self._size)
        row = x[:, None] * right + (self._eye if self._parallel else axis)
        grid = row + y[:, None, None] * down
        return (grid, axis.copy()) if self._parallel else (self._eye.copy(), grid)


def _unit(vector: Doubles, rule: str) -> Doubles:
    length = float(np.linalg.norm(vector))
    if not length > 0:
        raise ValueError(rule)
    return vector / length


def _check_size(size: tuple[int, int]) -> tuple[int, int]:
    sides = finite(size, "size", (2,))
    require((sides >= 1) & (sides % 1 == 0), sides, "size", "it must be a whole number above 0")
    return int(sides[0]), int(sides[1])
