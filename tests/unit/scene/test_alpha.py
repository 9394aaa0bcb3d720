# SPDX-License-Identifier: MIT
"""Alpha masks: what decides the alpha, and the commands that honour it."""
import math

from support import PLATE, SAMPLES, Case, Gltf, data_uri, needs, png

FLAG = "--alpha-masks"

# Only the first of the four texels is opaque. On the plate it covers x < 2 and y < 2.
CORNER = png([[0, 255, 0, 0], [0, 0, 0, 0]])
IN_CORNER = {(1, 0.5): 9, (3, 0.5): 11, (1, 3): 11, (3, 3.5): 11}


def masked(image=CORNER, span=1, **sampler):
    """The plate, with a masked material, two units above an opaque one."""
    gltf = Gltf()
    floor = gltf.add("meshes", {"primitives": [dict(gltf.primitive)]})
    gltf["scenes"][0]["nodes"].append(gltf.add("nodes", {"mesh": floor, "translation": [0, 0, -2]}))
    texcoords = gltf.accessor([(x / 4 * span, y / 4 * span) for x, y, _ in PLATE])
    gltf.primitive.update(material=0, attributes={"POSITION": 0, "TEXCOORD_0": texcoords})
    gltf.pbr = {"baseColorTexture": {"index": 0}}
    gltf["materials"] = [{"alphaMode": "MASK", "pbrMetallicRoughness": gltf.pbr}]
    gltf["textures"] = [{"source": 0, "sampler": 0}]
    gltf["samplers"] = [sampler]
    gltf["images"] = [{"bufferView": gltf.view(image), "mimeType": "image/png"}]
    return gltf


@needs("TINYGLTF")
class Alpha(Case):
    def test_only_with_the_flag_and_the_mode(self):
        gltf = masked()
        self.expect(gltf.save(), IN_CORNER, FLAG)
        self.expect(gltf.save(), dict.fromkeys(IN_CORNER, 9))
        gltf["materials"][0]["alphaMode"] = "BLEND"
        self.expect(gltf.save(), dict.fromkeys(IN_CORNER, 9), FLAG)

    def test_lists_of_all_hits(self):
        rows = self.drop(masked().save(), [(1, 0.5), (3, 0.5)], FLAG, "--all")
        self.assertEqual([(r["ray"], r["t"]) for r in rows], [("0", "9"), ("0", "11"), ("1", "11")])

    def test_filters_and_the_cutoff(self):
        for sampler, t in ({}, 11), ({"magFilter": 9728}, 9):
            gltf = masked(**sampler)
            gltf["materials"][0]["alphaCutoff"] = 0.8
            self.expect(gltf.save(), {(1.3, 1): 9, (1.5, 1): t}, FLAG)

    def test_wrap_modes(self):
        for mode, ts in (10497, (9, 11)), (33071, (11, 11)), (33648, (11, 9)):
            scene = masked(span=2, wrapS=mode).save()
            self.expect(scene, {(2.5, 0.5): ts[0], (3.5, 0.5): ts[1], (0.5, 2.5): 9}, FLAG)

    def test_the_texture_transform(self):
        gltf = masked()
        attributes = gltf.primitive["attributes"]
        attributes["TEXCOORD_1"] = attributes.pop("TEXCOORD_0")
        transform = {"offset": [0, 1], "rotation": math.pi / 2, "texCoord": 1}
        gltf.pbr["baseColorTexture"]["extensions"] = {"KHR_texture_transform": transform}
        self.expect(gltf.save(), {(3, 0.5): 9, (1, 0.5): 11, (3, 3.5): 11}, FLAG)

    def test_the_factor_and_vertex_colours_multiply(self):
        gltf = masked()
        gltf.pbr.clear()
        gltf.pbr["baseColorFactor"] = [1, 1, 1, 0.8]
        colors = [(9, 9, 9, 255 if x else 0) for x, _, _ in PLATE]
        gltf.primitive["attributes"]["COLOR_0"] = gltf.accessor(colors, "B", normalized=True)
        self.expect(gltf.save(), {(2.4, 1): 11, (2.6, 1): 9}, FLAG)

    def test_kinds_of_image(self):
        rgba = png([[1, 2, 3, 255, 4, 5, 6, 0], [0] * 8], 6)
        palette = png([[1, 0], [0, 0]], 3, [(b"PLTE", bytes(6)), (b"tRNS", b"\0")])
        for image in rgba, palette:
            gltf = masked()
            for uri in data_uri(image), self.write("a b.png", image).replace(" ", "%20"):
                gltf["images"] = [{"uri": uri}]
                self.expect(gltf.save(), IN_CORNER, FLAG)
        for opaque in png([[0]], 0), b"\xff\xd8\xff\xe0":
            self.expect(masked(opaque).save(), {(3, 3.5): 9}, FLAG)

    def test_a_bad_image_matters_only_with_the_flag(self):
        scene = masked(CORNER[:-25]).save()
        self.expect(scene, {(3, 1): 9})
        self.refuses_scene("material 0: image 0", scene, FLAG)

    def test_pictures_have_holes_and_so_do_saved_scenes(self):
        def picture(scene, *options):
            view = "--size=16x16", "--eye=2,2,9", "--target=2,2,0", "--light=2,2,9"
            return self.rtaccel("render", scene, *view, "-o", "-", *options).stdout

        scene = masked().save()
        self.assertNotEqual(picture(scene, FLAG), picture(scene))
        self.rtaccel("build", scene, FLAG, "-o", "a.rta")
        self.assertEqual(picture("a.rta", FLAG), picture(scene, FLAG))
        self.assertEqual(picture("a.rta"), picture(scene))
        self.rtaccel("build", scene, "-o", "a.rta")
        self.refuses_scene("saved without alpha masks", "a.rta", FLAG)

        # Where all is cut out, it casts no shadow either.
        gltf = masked(png([[0, 0]]))
        cut_out = picture(gltf.save(), FLAG)
        gltf["scenes"][0]["nodes"] = [1]
        self.assertEqual(cut_out, picture(gltf.save()))


class Saved(Case):
    def test_version_2(self):
        """The sample is masked(), moved to map coordinates. Never make it again."""
        rays = {(x + 512340.1, y + 5403210.2): t for (x, y), t in IN_CORNER.items()}
        self.expect(SAMPLES / "masked-map-v2.rta", rays, FLAG)
        self.expect(SAMPLES / "masked-map-v2.rta", dict.fromkeys(rays, 9))
        self.assertEqual(self.info(SAMPLES / "masked-map-v2.rta")["origin"], [512344, 5403212, 0])
