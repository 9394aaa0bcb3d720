# SPDX-License-Identifier: MIT
"""What queries return."""
from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Doubles

_Floats = NDArray[np.float32]
_Ints = NDArray[np.int32]


class _OnTriangles:
    """Places on a scene's triangles. Points and normals are computed when first read."""

    _surfaces: _native.Surfaces
    _points: Doubles | None = None
    _normals: Doubles | None = None

    primitive: _Ints
    instance: _Ints
    uv: _Floats

    @property
    def points(self) -> Doubles:
        """The places in the world, as float64 of shape (..., 3). NaN where there is none."""
        if self._points is None:
            self._points = self._evaluate(normals=False)
        return self._points

    @property
    def normals(self) -> Doubles:
        """The triangles' unit normals in the world, like `points`.

        A normal points to the side from which its triangle is counterclockwise in its mesh.
        """
        if self._normals is None:
            self._normals = self._evaluate(normals=True)
        return self._normals

    def _evaluate(self, normals: bool) -> Doubles:
        results = np.empty(self.instance.shape + (3,))
        _native.evaluate_surfaces(
            self._surfaces, self.instance, self.primitive, self.uv, normals, results
        )
        return results

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_points": self.points, "_normals": self.normals}
        state.pop("_surfaces", None)
        return state

    def __repr__(self) -> str:
        found = np.count_nonzero(self.instance >= 0)
        return f"<rtaccel.{type(self).__name__} of shape {self.instance.shape}, {found} found>"


class Hits(_OnTriangles):
    """The first hit of each ray, in arrays of the rays' shape.

    Attributes:
        t: float32. The hit is at origin + t * direction. inf on a miss.
        primitive: int32, the row of the mesh's faces. -1 on a miss.
        instance: int32, as `Scene.add` returned it. -1 on a miss.
        uv: float32 of shape (..., 2), the weights of the second and third vertex. 0 on a miss.
    """

    t: _Floats

    def __init__(self, surfaces: _native.Surfaces, arrays: _native._Triangles) -> None:
        self._surfaces = surfaces
        self.t, self.primitive, self.instance, self.uv = arrays

    @property
    def hit(self) -> NDArray[np.bool_]:
        """Whether each ray hit anything."""
        return self.instance >= 0


class AllHits(Hits):
    """Every hit of every ray, in flat arrays that are sorted by ray and then by t.

    Attributes:
        counts: int32 of the rays' shape, the number of hits of each.
    """

    def __init__(
        self, surfaces: _native.Surfaces, counts: _Ints, arrays: _native._Triangles
    ) -> None:
        super().__init__(surfaces, arrays)
        self.counts = counts

    @property
    def ray(self) -> NDArray[np.intp]:
        """The ray of each hit, as an index into the flattened rays."""
        return np.repeat(np.arange(self.counts.size), self.counts.ravel())


class Closest(_OnTriangles):
    """The closest point of the scene to each point, in arrays of the points' shape.

    Attributes:
        distance: float32. inf if nothing lies within the radius.
        primitive, instance, uv: as in `Hits`.
    """

    distance: _Floats

    def __init__(self, surfaces: _native.Surfaces, arrays: _native._Triangles) -> None:
        self._surfaces = surfaces
        self.distance, self.primitive, self.instance, self.uv = arrays
