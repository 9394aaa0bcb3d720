# SPDX-License-Identifier: MIT
"""The Python package against Open3D's RaycastingScene, on one thread, from NumPy to NumPy.

Each figure is our speed divided by Open3D's: the best of several alternating runs, in CPU time.
"""
from __future__ import annotations

import argparse
import re
import resource
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import open3d
from numpy.typing import NDArray

import rtaccel

Floats = NDArray[np.float32]
Contest = tuple[str, Callable[[], Any], Callable[[], Any]]

DEVICE = "soft:threads=1"
SIDE = 384  # of the picture; there are as many random rays
GRID = 32  # the side of the lattice; there are as many points of the other kinds


def flatten(path: str) -> tuple[Floats, NDArray[np.uint32]]:
    """Return a file's instances as one mesh, since Open3D has no instances."""
    scene = rtaccel.load(path, DEVICE)
    vertices, faces, first = [], [], 0
    for instance in range(scene.instance_count):
        (own, indices), matrix = scene.mesh(instance), scene.transform(instance)
        vertices.append(own @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(indices + first)
        first += len(own)
    return np.concatenate(vertices).astype(np.float32), np.concatenate(faces).astype(np.uint32)


def make_rays(bounds: NDArray[np.float64]) -> dict[str, tuple[Floats, Floats]]:
    """A picture of the whole scene, and rays from anywhere in its box in any direction."""
    random = np.random.default_rng(1)
    middle, size = bounds.mean(axis=0), np.linalg.norm(bounds[1] - bounds[0])
    eye = middle + size * np.array([0.3, 0.3, 0.8])
    camera = rtaccel.Camera.perspective(eye, middle, up=(0, 1, 0), size=(SIDE, SIDE))
    scattered = random.uniform(*bounds, (SIDE**2, 3)), random.normal(size=(SIDE**2, 3))
    return {
        name: (origins.astype(np.float32), directions.astype(np.float32))
        for name, (origins, directions) in {"picture": camera.rays(), "random": scattered}.items()
    }


def make_points(triangles: Floats, bounds: NDArray[np.float64]) -> dict[str, Floats]:
    """A lattice over the box, points anywhere in it, and points within about 1% of the surface."""
    random = np.random.default_rng(2)
    count = GRID**3
    axes = np.linspace(*bounds, GRID + 2)[1:-1].T
    edges = triangles[:, 1:] - triangles[:, :1]
    areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).astype(np.float64)
    chosen = triangles[random.choice(len(triangles), count, p=areas / areas.sum())]
    surface = (chosen * random.dirichlet((1, 1, 1), count)[:, :, None]).sum(axis=1)
    points = {
        "lattice": np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1),
        "random": random.uniform(*bounds, (count, 3)),
        "near": surface + random.normal(0, 0.01 * (bounds[1] - bounds[0]).max(), (count, 3)),
    }
    return {name: array.astype(np.float32) for name, array in points.items()}


def ray_contests(
    ours: rtaccel.Scene, theirs: Any, name: str, rays: tuple[Floats, Floats]
) -> Iterator[Contest]:
    """Open3D gets its rays packed ahead of time."""
    packed = open3d.core.Tensor.from_numpy(np.concatenate(np.broadcast_arrays(*rays), axis=-1))

    def cast_with_normals() -> Floats:
        hits = ours.cast(*rays)
        assert hits.normals.shape[-1] == 3
        return hits.t

    def their_cast() -> Any:
        return theirs.cast_rays(packed, nthreads=1)["t_hit"].numpy()

    yield f"cast_{name}", lambda: ours.cast(*rays).t, their_cast
    yield f"cast_normals_{name}", cast_with_normals, their_cast
    yield (
        f"count_{name}",
        lambda: ours.count(*rays),
        lambda: theirs.count_intersections(packed, nthreads=1).numpy(),
    )


def point_contests(
    ours: rtaccel.Scene, theirs: Any, name: str, points: Floats
) -> Iterator[Contest]:
    """Both sides return the closest points themselves."""
    tensor = open3d.core.Tensor.from_numpy(points)
    yield (
        f"closest_{name}",
        lambda: ours.closest(points).points,
        lambda: theirs.compute_closest_points(tensor, nthreads=1)["points"].numpy(),
    )
    yield (
        f"signed_distance_{name}",
        lambda: ours.signed_distance(points),
        lambda: theirs.compute_signed_distance(tensor, nthreads=1).numpy(),
    )


def seconds(work: Callable[[], Any]) -> float:
    """Return the CPU time that `work` takes."""
    start = time.process_time()
    work()
    return time.process_time() - start


def measure_scene(path: str, rows: str, rounds: int) -> None:
    """Print a row for each contest. The last column guards against racing unlike work."""
    vertices, faces = flatten(path)
    ours, theirs = rtaccel.Scene(DEVICE), open3d.t.geometry.RaycastingScene(nthreads=1)
    ours.add(vertices, faces)
    theirs.add_triangles(open3d.core.Tensor(vertices), open3d.core.Tensor(faces))
    tolerance = 1e-4 * np.ptp(ours.bounds, axis=0).max()
    contests: list[Contest] = []
    for name, rays in make_rays(ours.bounds).items():
        contests += ray_contests(ours, theirs, name, rays)
    for name, points in make_points(vertices[faces], ours.bounds).items():
        contests += point_contests(ours, theirs, name, points)

    print(f"{path}: {len(faces)} triangles, {'closed' if ours.is_closed() else 'open'}")
    for name, our_work, their_work in sorted(contests, key=lambda contest: contest[0]):
        if re.search(rows, name):
            agreement = np.isclose(our_work(), their_work(), 0, tolerance).mean()
            times = np.min([(seconds(our_work), seconds(their_work)) for _ in range(rounds)], 0)
            print(
                f"  {name:26}{times[1] / times[0]:6.2f}  {1e3 * times[0]:7.1f} ms against"
                f"{1e3 * times[1]:7.1f} ms  {100 * agreement:.2f}% agree",
                flush=True,
            )


def measure_one_ray(scene: rtaccel.Scene) -> None:
    """The whole call is timed, which bounds what it costs beyond the same call in C."""
    origin, direction = scene.bounds[0], scene.bounds[1] - scene.bounds[0]

    def cast_often() -> None:
        for _ in range(10_000):
            scene.cast(origin, direction)

    print(f"one_ray: {min(seconds(cast_often) for _ in range(5)) * 100:.2f} us for a call")


def measure_memory(scene: rtaccel.Scene) -> None:
    """Cast 100 million rays from float64 origins and directions that are broadcast."""

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6

    low, high = scene.bounds
    origins = np.linspace(low, [high[0], low[1], low[2]], 10_000)[:, None]
    directions = np.linspace([0, 0, 1], [0, 1, 1], 10_000)
    before = peak()
    hits = scene.cast(origins, directions)
    results = sum(a.nbytes for a in (hits.t, hits.primitive, hits.instance, hits.uv)) / 1e6
    print(f"memory: {hits.t.size} rays, {results:.0f} MB of results, {peak() - before:.0f} MB used")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", metavar="SCENE")
    parser.add_argument("--rows", default="", help="a pattern for the rows to measure")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    first = rtaccel.load(options.scenes[0], DEVICE)
    first.build()
    if re.search(options.rows, "memory"):
        measure_memory(first)
    if re.search(options.rows, "one_ray"):
        measure_one_ray(first)
    for path in options.scenes:
        measure_scene(path, options.rows, options.rounds)


if __name__ == "__main__":
    main()
