# SPDX-License-Identifier: MIT
"""The answers to rays, and cameras."""
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rtaccel
from shapes import CUBE, MAP, ball, grid_faces, placed, random_vectors, same_hits


def test_a_hit_and_a_miss(cube):
    hits = cube.cast([[0.25, 0.5, 3], [2, 2, 3]], [0, 0, -2])
    assert_array_equal(hits.t, [1, np.inf])
    assert_array_equal(hits.primitive, [2, -1])
    assert_array_equal(hits.instance, [0, -1])
    assert_array_equal(hits.uv, [[0.25, 0.5], [0, 0]])
    assert_array_equal(hits.points, [[0.25, 0.5, 1], [np.nan] * 3])
    assert_array_equal(hits.normals, [[0, 0, 1], [np.nan] * 3])
    assert_array_equal(hits.hit, [True, False])


def test_the_interval_is_open_and_broadcasts(cube):
    ray, tmin, tmax = ([0.25, 0.5, 3], [0, 0, -1]), [[0], [2]], [2, 3, 3.5]
    assert_array_equal(cube.cast(*ray, tmin, tmax).t, [[np.inf, 2, 2], [np.inf, np.inf, 3]])
    assert_array_equal(cube.count(*ray, tmin, tmax), [[0, 1, 2], [0, 0, 1]])
    assert_array_equal(cube.occluded(*ray, tmin, tmax), [[0, 1, 1], [0, 0, 1]])


def test_rays_at_vertices_and_edges_cross_once(sphere):
    vertices, faces = sphere.mesh(0)
    targets = np.concatenate([vertices, vertices[faces[:, :2]].mean(axis=1)])
    assert (sphere.count([0, 0, 0], targets) == 1).all()
    assert (sphere.count(-3 * targets, targets) == 2).all()


def test_all_hits_agree_with_the_other_queries(cube):
    cube.add_instance(0, placed(offset=(0.5, 0.25, 0.125)))
    origins, directions = random_vectors(40, 1), random_vectors(1700, seed=1)
    every, first = cube.all_hits(origins, directions), cube.cast(origins, directions)
    assert_array_equal(every.counts, cube.count(origins, directions))
    assert_array_equal(every.counts > 0, cube.occluded(origins, directions))
    assert every.counts.max() == 4
    assert_array_equal(np.lexsort((every.t, every.ray)), np.arange(len(every.t)))
    starts = np.unique(every.ray, return_index=True)[1]
    assert_array_equal(every.t[starts], first.t[first.hit])
    assert_array_equal(every.points[starts], first.points[first.hit])


@pytest.mark.parametrize("planks", [40, 1500])
def test_counts_in_packets_through_long_slanting_triangles(planks):
    """The builder splits these over many leaves, and many planks overflow the lists."""
    starts, across = random_vectors(planks, 1) * 0.3, random_vectors(planks, 1, seed=1) * 0.1
    along = random_vectors(planks, 1, seed=2) * 0.2 + 3
    corners = starts + np.array([[-1], [-1], [1], [1]]) * along + np.array([[0], [1]] * 2) * across
    scene = rtaccel.Scene()
    scene.add(corners, 4 * np.arange(planks)[:, None, None] + grid_faces(2, 2))
    scene.add_instance(0, placed(offset=(0, 0.2, 0)))
    rays = rtaccel.Camera.perspective([5, -6, 2], [0, 0, 0], fov=8, size=(60, 44)).rays()
    counts = scene.all_hits(*rays).counts
    assert counts.max() > planks / 20
    assert_array_equal(scene.count(*rays), counts)
    order = np.random.default_rng(0).permutation(counts.size)[:500]
    assert_array_equal(scene.count(rays[0], rays[1].reshape(-1, 3)[order]), counts.flat[order])


def test_points_and_normals_under_a_mirror_and_a_shear():
    linear = np.array([[-2, 0.5, 0], [0, 1, 0.3], [0.2, 0, 0.5]])
    scene = rtaccel.Scene()
    scene.add(*ball(64), placed(linear, (1, 2, 3)))
    directions = random_vectors(500)
    hits = scene.cast([1, 2, 3], directions)
    assert_allclose(hits.points, (1, 2, 3) + hits.t[:, None] * directions, atol=1e-5)
    gradients = (hits.points - (1, 2, 3)) @ np.linalg.inv(linear @ linear.T)
    gradients /= np.linalg.norm(gradients, axis=1)[:, None]
    assert (np.sum(gradients * hits.normals, axis=1) > 0.99).all()


@pytest.mark.parametrize("where", ["vertices", "transform", "both"])
def test_map_coordinates_keep_their_precision(where):
    scene, (vertices, faces) = rtaccel.Scene(), CUBE
    if where == "vertices":
        scene.add(vertices + MAP, faces)
    elif where == "transform":
        scene.add(vertices, faces, placed(offset=MAP))
    else:
        scene.add(vertices - MAP, faces, placed(offset=2 * MAP))
    hits = scene.cast(MAP + [[0.0001, -2.0003, 0.5], [-0.0001, -2, 0.5]], [0, 1, 0])
    assert_allclose(hits.t, [2.0003, np.inf], atol=1e-6)
    assert_allclose(hits.points[0] - MAP, [0.0001, 0, 0.5], atol=1e-6)
    assert_allclose(scene.signed_distance(MAP + [0.5, 0.0002, 0.5]), -0.0002, atol=1e-6)


@pytest.mark.parametrize("axis", range(3))
def test_float32_rays_meet_a_scene_that_is_far_along_one_axis(axis):
    scene, offset = rtaccel.Scene(), 1000 * np.eye(3)[axis]
    scene.add(CUBE[0] + offset, CUBE[1])
    assert scene.cast((offset + [0.25, 0.5, 3]).astype(np.float32), [0, 0, -1]).t == 2


def test_an_unused_vertex_does_not_spoil_recentring():
    scene = rtaccel.Scene()
    scene.add(np.vstack([CUBE[0] + MAP, [0, 0, 0], [np.nan] * 3]), CUBE[1])
    assert_allclose(scene.cast(MAP + [0.5, -0.001, 0.5], [0, 1, 0]).t, 0.001, atol=1e-6)


def test_tiles_in_map_coordinates_have_no_cracks():
    x, y = np.meshgrid(np.arange(41) * 0.37, np.arange(41) * 0.37)
    ground = MAP + np.stack([x, y, np.sin(x) * np.cos(y) / 4], -1)
    scene = rtaccel.Scene()
    scene.add(ground[:, :21], grid_faces(41, 21))
    scene.add(ground[:, 20:], grid_faces(41, 21))
    seam = np.linspace(ground[1:-2, 20], ground[2:-1, 20], 50)
    eye = MAP + (3.3, 6.1, 40)
    assert (scene.count(eye, seam - eye) == 1).all()


def test_every_device_gives_the_same_bytes():
    directions, results = random_vectors(200), []
    for name in ["soft", "soft:isa=portable,threads=1"] + ["sim"] * ("sim" in rtaccel.devices()):
        scene = rtaccel.Scene(name)
        scene.add(*ball(8), placed(np.diag([1, 2, 3])))
        results.append((scene.cast([0, 0, 0.5], directions), scene.signed_distance(directions)))
    for hits, distances in results[1:]:
        assert same_hits(hits, results[0][0])
        assert distances.tobytes() == results[0][1].tobytes()


def test_a_perspective_camera_sees_depth_with_its_top_row_first(cube):
    camera = rtaccel.Camera.perspective([0.25, -1, 0.25], [0.25, 0, 0.25], fov=90, size=(8, 4))
    hits = cube.cast(*camera.rays(), tmax=1.1)
    assert hits.t.shape == (4, 8) and hits.t[1, 4] == pytest.approx(1)
    assert_allclose(hits.points[1, 4], [0.5, 0, 0.5], atol=1e-6)
    assert not hits.hit[3].any() and not hits.hit[:, :3].any()


def test_an_orthographic_camera(cube):
    camera = rtaccel.Camera.orthographic([1, 0, 5], [1, 0, 0], up=(0, 1, 0), height=2, size=(4, 2))
    assert_array_equal(cube.cast(*camera.rays()).t, [[np.inf, 4, np.inf, np.inf], [np.inf] * 4])


def test_a_calibrated_camera_projects_its_hits_onto_their_pixels(sphere):
    intrinsics = np.array([[50, 0.3, 9.5], [0, 60, 4], [0, 0, 1]])
    pose = placed([[0, 1, 0], [0, 0, 1], [1, 0, 0]], (0.1, 0, 3))
    hits = sphere.cast(*rtaccel.Camera.from_intrinsics(intrinsics, pose, (16, 12)).rays())
    projected = (hits.points @ pose[:3, :3].T + pose[:3, 3]) @ intrinsics.T
    assert_allclose(projected[..., 2], hits.t, rtol=1e-5)
    pixels = np.stack(np.meshgrid(range(16), range(12)), -1)
    assert_allclose(projected[..., :2] / projected[..., 2:], pixels, atol=1e-3)
