# SPDX-License-Identifier: MIT
"""Map coordinates."""
import struct
from pathlib import Path

from support import PLATE, Case, Gltf, needs, obj

EAST, NORTH = 512340.12, 5403210.34
FAR = [(x + EAST, y + NORTH, z) for x, y, z in PLATE]


def edges(east=EAST, north=NORTH):
    """Rays a millimetre to each side of two edges."""
    return {
        (east + 0.001, north + 1): 9,
        (east - 0.001, north + 1): None,
        (east + 1, north + 3.999): 9,
        (east + 1, north + 4.001): None,
    }


class Origin(Case):
    def test_each_format_keeps_millimetres(self):
        lines = ["%r %r %r\n" % point for point in FAR]
        ply = "ply\nformat %s 1.0\nelement vertex 4\n" + "".join(
            f"property double {c}\n" for c in "xyz"
        )
        ply += "element face 1\nproperty list uchar uchar vertex_indices\nend_header\n"
        binary = b"".join(struct.pack(">3d", *point) for point in FAR) + bytes([4, 0, 1, 2, 3])
        loop = "".join("vertex " + line for line in lines)
        files = {
            "a.obj": obj(FAR),
            "a.off": "OFF\n4 1 0\n" + "".join(lines) + "4 0 1 2 3\n",
            "a.ply": ply % "ascii" + "".join(lines) + "4 0 1 2 3\n",
            "b.ply": (ply % "binary_big_endian").encode() + binary,
            "a.stl": f"solid\nfacet\nouter loop\n{loop}endloop\nendfacet\nendsolid\n",
        }
        for name, contents in files.items():
            self.expect(self.write(name, contents), edges())

    def test_info_and_saved_scenes(self):
        info = self.info(self.write("a.obj", obj(FAR)))
        self.assertEqual(info["origin"], [512344, 5403212, 0])
        self.assertAlmostEqual(info["low"][1], NORTH, places=5)
        self.assertRegex(self.rtaccel("info", "a.obj").stdout, rb"origin +512344, 5403212, 0\n")
        self.rtaccel("build", "a.obj", "-o", "a.rta")
        self.assertEqual(self.info("a.rta"), info)
        self.expect("a.rta", edges())

    def test_ray_files(self):
        self.write("a.obj", obj(FAR))
        self.write("a.csv", "".join("%r,%r,10,0,0,-1\n" % at for at in edges()))
        self.assertEqual(self.rows("a.obj", "--rays=a.csv"), self.drop("a.obj", edges()))
        self.write("a.bin", struct.pack("<8f", 512341, 5403211, 10, 0, 0, 0, -1, 99))
        self.assertEqual(
            self.rows("a.obj", "--rays=a.bin"), self.drop("a.obj", [(512341, 5403211)])
        )

    def test_the_camera(self):
        def picture(east, north):
            self.write("a.obj", obj([(x + east, y + north, z) for x, y, z in PLATE]))
            points = ("eye", 2.125, 1.1875, 7), ("target", 2.0625, 2.125, 1), ("light", 0.125, 0, 3)
            view = [f"--{name}={x + east},{y + north},{z}" for name, x, y, z in points]
            return self.rtaccel("render", "a.obj", "--size=32x32", *view, "-o", "-").stdout

        self.assertEqual(picture(512342, 5403210), picture(-2, -2))

    def test_what_float32_holds_well_stays_as_it_was(self):
        for scale, offset in (1, 1000.1), (1e5, 0), (1e5, 1e5), (1e-3, 0.1):
            self.write("a.obj", obj([(x * scale + offset, y * scale, z) for x, y, z in PLATE]))
            self.assertEqual(self.info("a.obj")["origin"], [0, 0, 0])
            self.rtaccel("build", "a.obj", "-o", "a.rta")
            self.assertEqual(Path("a.rta").read_bytes()[8], 1)

    def test_text_is_rounded_once(self):
        # As a double this lies midway between two floats, and would then round down.
        self.write("a.obj", obj(PLATE).replace(" 1\n", " 1.00000005960464477540\n"))
        self.assertEqual(self.info("a.obj")["low"][2], 1.00000012)

    def test_unused_vertices_do_not_count(self):
        self.expect(self.write("a.obj", obj(FAR + [(0, 0, 0)])), edges())


@needs("TINYGLTF")
class Hierarchies(Case):
    def test_a_far_node(self):
        gltf = Gltf()
        gltf.node["translation"] = [EAST, NORTH, 0]
        self.expect(gltf.save(), edges())

    def test_translations_that_cancel(self):
        gltf = Gltf()
        gltf.node["translation"] = [-512340, -5403210, 0]
        parent = gltf.add("nodes", {"children": [0], "translation": [EAST, NORTH, 0]})
        gltf["scenes"][0]["nodes"] = [parent]
        self.expect(gltf.save(), edges(0.12, 0.34))

    def test_far_vertices_under_a_node(self):
        gltf = Gltf([(x + 512340, y + 5403210, z) for x, y, z in PLATE])
        gltf.node["translation"] = [0.12, 0.34, 0]
        self.expect(gltf.save(), edges())
        gltf.node["translation"] = [-512340, -5403210, 0]
        self.expect(gltf.save(), edges(0, 0))
