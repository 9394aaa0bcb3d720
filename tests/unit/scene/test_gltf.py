# SPDX-License-Identifier: MIT
"""glTF's geometry in each of its forms, and damaged files."""
import math
import os
import struct

from support import PLATE, SAMPLES, Case, Gltf, needs

HALF = math.sqrt(0.5)


def moved(z):
    return [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, z, 1)]


@needs("TINYGLTF")
class Accessors(Case):
    def test_quantized_and_normalized(self):
        for code, top in ("b", 127), ("B", 255), ("h", 32767), ("H", 65535):
            for normalized in False, True:
                points = [(x // 4 * top, y // 4 * top, top) for x, y, _ in PLATE]
                gltf = Gltf(points, code, stride=8, normalized=normalized)
                gltf.node["scale"] = [4 if normalized else 4 / top] * 3
                self.expect(gltf.save(), {(3.9, 1): 6, (4.1, 1): None})

    def test_the_lowest_normalized_value_is_minus_one(self):
        gltf = Gltf([(x * 30, y * 30, -128) for x, y, _ in PLATE], "b", stride=4, normalized=True)
        self.expect(gltf.save(), {(0.5, 0.2): 11})

    def test_sparse_over_interleaved(self):
        gltf = Gltf([(x, y, 1 if x else 50) for x, y, _ in PLATE], stride=20)
        gltf.sparse(0, {0: PLATE[0], 3: PLATE[3]})
        self.expect(gltf.save(), {(1, 3): 9, (3, 1): 9})

    def test_sparse_without_a_view(self):
        gltf = Gltf()
        del gltf["accessors"][0]["bufferView"]
        gltf.sparse(0, {1: (4, 0, 0), 2: (4, 4, 0), 3: (0, 4, 0)})
        self.expect(gltf.save(), {(1, 3): 10})

    def test_strips_and_fans_keep_their_winding_and_order(self):
        for mode, order, first in (5, [0, 1, 3, 2], (1, 2)), (6, [0, 1, 2, 3], (2, 1)):
            for gltf in Gltf(indices=order), Gltf([PLATE[i] for i in order], indices=None):
                gltf.primitive["mode"] = mode
                rows = self.expect(gltf.save(), {first: 9, (3, 3.5): 9})
                found = [(row["primitive"], row["front"]) for row in rows]
                self.assertEqual(found, [("0", "1"), ("1", "1")])

    def test_points_and_lines_keep_a_number(self):
        gltf = Gltf()
        gltf["meshes"][0]["primitives"][:0] = [{**gltf.primitive, "mode": m} for m in (0, 1)]
        self.assertEqual(self.expect(gltf.save(), {(3, 1): 9})[0]["geometry"], "2")

    def test_integers_may_have_a_point(self):
        gltf = Gltf()
        gltf.primitive["indices"] = 1.0
        gltf["bufferViews"][1]["byteOffset"] = 48.0
        self.expect(gltf.save(), {(1, 3): 9})


@needs("TINYGLTF")
class Nodes(Case):
    def test_gpu_instances_lie_within_their_node(self):
        gltf = Gltf()
        attributes = {
            "TRANSLATION": gltf.accessor([(10, 0, 0), (20, 0, 0)]),
            "ROTATION": gltf.accessor([(0, 0, 0, 32767), (0, 0, 32767, 0)], "h", normalized=True),
            "SCALE": gltf.accessor([(1, 1, 2), (1, 1, 3)]),
        }
        gltf.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        gltf.node["rotation"] = [0, 0, HALF, HALF]
        rows = self.expect(gltf.save(), {(-1, 11): 8, (1, 19): 7, (-1, 1): None, (-1, 21): None})
        self.assertEqual([row["instance"] for row in rows[:2]], ["0", "1"])
        self.assertEqual(self.info("a.gltf")["bottom_levels"], 1)

    def test_weights_of_a_node_replace_those_of_its_mesh(self):
        gltf = Gltf()
        gltf.primitive["targets"] = [{"POSITION": gltf.accessor([(0, 0, z)] * 4)} for z in (2, 4)]
        gltf["meshes"][0]["weights"] = [1, 0.25]
        for x, weights in (10, [0, 0.5]), (20, [0, 0]):
            node = {"mesh": 0, "translation": [x, 0, 0], "weights": weights}
            gltf["scenes"][0]["nodes"].append(gltf.add("nodes", node))
        self.expect(gltf.save(), {(1, 1): 6, (11, 1): 7, (21, 1): 9})

    def skinned(self, height):
        gltf = Gltf()
        gltf["nodes"] += [{"translation": [0, 0, height], "children": [2]}, {}]
        gltf["skins"] = [{"joints": [1, 2], "inverseBindMatrices": gltf.accessor(moved(-1) * 2)}]
        gltf.node["skin"] = 0
        for number, weight in enumerate((51, 204)):
            gltf.primitive["attributes"] |= {
                f"JOINTS_{number}": gltf.accessor([(number, 9, 9, 9)] * 4, "B"),
                f"WEIGHTS_{number}": gltf.accessor([(weight, 0, 0, 0)] * 4, "B", normalized=True),
            }
        return gltf

    def test_a_skin_places_its_mesh_after_morphing_and_the_node_does_not(self):
        gltf = self.skinned(3)
        gltf["nodes"][2]["translation"] = [0, 0, 2.5]
        gltf.node["translation"] = [100, 0, 0]
        self.expect(gltf.save(), {(1, 3): 5, (101, 3): None})
        gltf.primitive["targets"] = [{"POSITION": gltf.accessor([(0, 0, 1)] * 4)}]
        gltf.node["weights"] = [1]
        self.expect(gltf.save(), {(1, 3): 4})

    def test_a_bind_pose_has_the_bits_of_the_plain_mesh(self):
        plain = self.drop(Gltf().save(), [(1, 3, 1.5)])
        self.assertEqual(self.drop(self.skinned(1.000001).save(), [(1, 3, 1.5)]), plain)

    def test_rotations_have_the_bits_of_the_first_release(self):
        gltf = Gltf()
        gltf.node.update(rotation=[0.1, 0.2, 0.3, 0.927362], scale=[1.1, 1.2, 1.3])
        gltf["scenes"][0]["nodes"] = [gltf.add("nodes", {"children": [0], "scale": [0.7] * 3})]
        row = self.drop(gltf.save(), [(1, 2)])[0]
        self.assertEqual([row[key] for key in "tuv"], ["9.32222271", "0.175003231", "0.384114683"])

    def test_the_default_scene_and_hidden_nodes(self):
        gltf = Gltf()
        hidden = {"children": [0], "extensions": {"KHR_node_visibility": {"visible": False}}}
        gltf["nodes"] += [{"mesh": 0, "translation": [0, 0, -1]}, hidden]
        gltf["scene"] = gltf.add("scenes", {"nodes": [1, 2]})
        self.expect(gltf.save(), {(3, 1): 10})

    def test_a_deep_chain_of_nodes(self):
        gltf = Gltf()
        gltf["nodes"] += [{"children": [i], "translation": [0, 0, 0.0005]} for i in range(10001)]
        gltf["scenes"][0]["nodes"] = [8000]
        self.expect(gltf.save(), {(3, 1): 5})
        gltf["scenes"][0]["nodes"] = [10001]
        self.refuses_scene("nested more than 10000 deep", gltf.save())


@needs("TINYGLTF")
class Files(Case):
    def test_names_of_buffers(self):
        names = {"a%20b.bin": "a b.bin", "c+d.bin": "c+d.bin", "%C3%A9.bin": "é.bin"}
        names |= {"ü.bin": "ü.bin", "sub\\e.bin": "sub/e.bin", "100%25.bin": "100%.bin"}
        gltf = Gltf()
        os.mkdir("in")
        for uri, name in names.items():
            self.write("in/" + name, gltf.data + b"slack")
            self.expect(gltf.save("in/a.gltf", uri), {(3, 1): 9})

    def test_containers(self):
        gltf = Gltf()
        gltf["nodes"] += [{"name": "lamp"}, {"name": "lamp"}, {"name": "NAME"}]
        gltf["images"] = [{"uri": "gone.png"}]
        text = gltf.text().encode()
        for contents in b"\xef\xbb\xbf" + text, text.replace(b"NAME", b"\xe9"), gltf.binary(b"\0"):
            self.expect(self.write("unnamed", contents), {(3, 1): 9})

    def test_only_required_extensions_that_change_geometry_are_refused(self):
        gltf = Gltf()
        gltf["materials"] = [{"extensions": {"ACME_glitter": {}}}]
        gltf["extensionsUsed"] = ["ACME_subdivision"]
        gltf["extensionsRequired"] = ["KHR_materials_sheen", "KHR_texture_basisu", "ACME_glitter"]
        self.expect(gltf.save(), {(3, 1): 9})
        gltf.node["extensions"] = {"ACME_glitter": {}}
        self.refuses_scene("extension ACME_glitter", gltf.save())
        for name in "ACME_subdivision", "CESIUM_RTC", "ACME_materials_displacement":
            gltf["extensionsRequired"] = [name]
            self.refuses_scene("extension " + name, gltf.save())

    # The samples hold the roof z = 1 + x / 2 + y / 4 over a square of side 4.
    ROOF = {(0.5, 1): 8.5, (3, 2): 7, (5, 1): None}

    @needs("MESHOPTIMIZER")
    def test_meshopt(self):
        self.expect(SAMPLES / "roof-meshopt.glb", self.ROOF)
        packed = (SAMPLES / "roof-meshopt.glb").read_bytes()
        start = packed.index(b"BIN\0") + 4
        self.write("a.glb", packed[:start] + b"\0" + packed[start + 1 :])
        self.refuses_scene("meshopt data is damaged", "a.glb")

    def with_draco(self, packed):
        gltf = Gltf()
        for accessor in gltf["accessors"]:
            del accessor["bufferView"]
        extension = {"bufferView": gltf.view(packed), "attributes": {"POSITION": 0}}
        gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": extension}
        gltf["extensionsRequired"] = ["KHR_draco_mesh_compression"]
        return self.write("a.glb", gltf.binary())

    @needs("DRACO")
    def test_draco(self):
        packed = (SAMPLES / "roof.drc").read_bytes()
        self.expect(self.with_draco(packed), self.ROOF)
        self.refuses_scene("Draco data is damaged", self.with_draco(packed[:30]))
        self.refuses_scene("expands beyond", self.with_draco(packed[:12] + b"\xff\xff\xff\x10" * 2))


@needs("TINYGLTF")
class Damage(Case):
    def test_each_fault_is_named(self):
        faults = [
            ("nodes[0].mesh is not an index", "nodes", {"mesh": "0"}),
            ("nodes[0].scale[1] is not a number", "nodes", {"scale": [1, None, 1]}),
            ("node 0: there is no mesh 1", "nodes", {"mesh": 1}),
            ("there is no node 7", "nodes", {"children": [7]}),
            ("there is no skin 0", "nodes", {"skin": 0}),
            ("has 3 numbers", "nodes", {"rotation": [0, 0, 1]}),
            ("a cycle", "nodes", {"children": [0]}),
            ("has no attributes", "meshes", {"primitives": [{}]}),
            ("no buffer view 2", "accessors", {"bufferView": 2}),
            ("5 elements do not fit", "accessors", {"count": 5}),
            ("4 elements do not fit", "accessors", {"byteOffset": 4}),
            ("does not have: 3 of 3", "accessors", {"count": 3}),
            ("2 components in place of 3", "accessors", {"type": "VEC2"}),
            ("is less than an element", "bufferViews", {"byteStride": 4}),
            ("truncated: it needs 1048 bytes", "bufferViews", {"byteOffset": 1000}),
        ]
        for words, array, change in faults:
            gltf = Gltf()
            gltf[array][0].update(change)
            self.refuses_scene(words, gltf.save())

    def test_a_stray_sparse_index(self):
        gltf = Gltf()
        gltf.sparse(0, {4: (0, 0, 0)})
        self.refuses_scene("element 4 of 4", gltf.save())

    def test_buffers_that_cannot_be_had(self):
        os.mkfifo("pipe")
        self.refuses_scene("gone.bin: No such file", Gltf().save(uri="gone.bin"))
        self.refuses_scene("not a regular file", Gltf().save(uri="pipe"))
        self.refuses_scene("not a file beside", Gltf().save(uri="scheme://a.bin"))

    def test_truncation(self):
        whole = Gltf().binary()
        self.refuses_scene("truncated", self.write("a.glb", whole[:-1]))
        cut = whole[:8] + struct.pack("<I", len(whole) - 4) + whole[12:-4]
        self.refuses_scene("truncated", self.write("a.glb", cut))
        self.refuses_scene("line 1: truncated", self.write("a.gltf", Gltf().text()[:-1]))

    def test_limits(self):
        self.refuses_scene("nested more than 100", self.write("a.gltf", '{"a":' + "[" * 999999))
        gltf = Gltf()
        del gltf["accessors"][0]["bufferView"]
        gltf["accessors"][0]["count"] = 10**8
        self.refuses_scene("expands beyond the limit", gltf.save())
        gltf = Gltf()
        gltf["nodes"] += [{"children": [i, i]} for i in range(60)]
        gltf["scenes"][0]["nodes"] = [60]
        self.refuses_scene("instances exceed the limit", gltf.save())
