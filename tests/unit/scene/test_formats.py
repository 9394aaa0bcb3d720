# SPDX-License-Identifier: MIT
"""3MF, what goes through assimp, gzip and standard input."""
import gzip
import io
import struct
import zipfile

from support import PLATE, Case, needs, obj

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing/"
MESH = (
    "<mesh><vertices>%s</vertices><triangles>"
    % "".join('<vertex x="%r" y="%r" z="%r"/>' % p for p in PLATE)
    + '<triangle v1="0" v2="1" v3="2"/><triangle v1="0" v2="2" v3="3"/></triangles></mesh>'
)
ONE_OBJECT = f'<object id="1">{MESH}</object>'


def model(resources, build='<item objectid="1"/>', required=""):
    return (
        f'<model xmlns="{SCHEMAS}core/2015/02" xmlns:q="{SCHEMAS}production/2015/06"'
        f' xmlns:b="{SCHEMAS}beamlattice/2017/02" requiredextensions="{required}">'
        f"<resources>{resources}</resources><build>{build}</build></model>"
    )


def threemf(root, **parts):
    relationships = (
        '<Relationships><Relationship Target="/thumbnail.png" Type="thumbnail"/>'
        f'<Relationship Target="/3D/Root.model" Type="{SCHEMAS}2013/01/3dmodel"/></Relationships>'
    )
    parts |= {"_rels/.rels": relationships, "3D/root.model": root, "thumbnail.png": b"\x89PNG"}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in parts.items():
            archive.writestr(name, contents)
    return data.getvalue()


def shift(x=0, y=0, z=0):
    return f'transform="1 0 0 0 1 0 0 0 1 {x} {y} {z}"'


def collada(points, faces, asset="", node='<instance_geometry url="#g"/>'):
    numbers = " ".join(str(c) for point in points for c in point)
    return f"""<COLLADA version="1.4.1"><asset>{asset}</asset><library_geometries>
<geometry id="g"><mesh><source id="s"><float_array id="f" count="{3 * len(points)}">{numbers}
</float_array><technique_common><accessor source="#f" count="{len(points)}" stride="3">
<param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<polylist count="{len(faces)}"><input semantic="VERTEX" source="#v" offset="0"/>
<vcount>{" ".join(str(len(face)) for face in faces)}</vcount>
<p>{" ".join(str(i) for face in faces for i in face)}</p></polylist></mesh></geometry>
</library_geometries><library_visual_scenes><visual_scene id="w"><node>{node}</node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>"""


@needs("LIBZIP")
class ThreeMF(Case):
    def test_parts_components_and_items(self):
        resources = (
            f'<object id="1"><components><component q:path="/a%20b" objectid="1" {shift(z=1)}/>'
            f'<component q:path="/c" objectid="1" {shift(y=10)}/></components></object>'
        )
        build = '<item objectid="1"/><item objectid="1" transform="0 1 0 -1 0 0 0 0 2 0 0 0"/>'
        parts = {"a b": model(ONE_OBJECT), "c": model(ONE_OBJECT.replace('z="1"', 'z="3"'))}
        scene = self.write("unnamed", threemf(model(resources, build, "q"), **parts))
        rows = self.expect(scene, {(3, 1): 8, (3, 11): 7, (-1, 3): 6, (-11, 3): 4})
        self.assertEqual([row["instance"] for row in rows], list("0123"))
        self.assertEqual(self.info(scene)["bottom_levels"], 2)

    def test_doubles(self):
        root = model(ONE_OBJECT.replace('y="', 'y="540321'), f'<item objectid="1" {shift(y=0.1)}/>')
        self.expect(self.write("a.3mf", threemf(root)), {(1, 5403210.09): None, (1, 5403210.11): 9})

    def test_each_fault_is_named(self):
        loop = '<object id="1"><components><component objectid="1"/></components></object>'
        faults = {
            "beamlattice": model(ONE_OBJECT, required="q b"),
            "root.model: line 1: a triangle uses vertex 4": model(ONE_OBJECT.replace('"3"', '"4"')),
            'x="4,5" is not a number': model(ONE_OBJECT.replace('x="4"', 'x="4,5"')),
            "twelve numbers": model(ONE_OBJECT, '<item objectid="1" transform="1 0 0"/>'),
            "there is no object 2": model(ONE_OBJECT, '<item objectid="2"/>'),
            "lacks the part /gone": model("", '<item q:path="/gone" objectid="1"/>'),
            "two objects have the id 1": model(ONE_OBJECT * 2),
            "no triangles": model(ONE_OBJECT, ""),
            "a cycle": model(loop),
            "nested more than 100": model("<a>" * 9999),
            "no document type": "<!DOCTYPE model>" + model(ONE_OBJECT),
            "no element found": model(ONE_OBJECT)[:-8],
        }
        for words, root in faults.items():
            self.refuses_scene(words, self.write("a.3mf", threemf(root)))
        self.refuses_scene("truncated", self.write("a.3mf", threemf(model(ONE_OBJECT))[:-30]))

    def test_the_size_of_a_part_is_limited(self):
        data = bytearray(threemf(model(ONE_OBJECT)))
        struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, 2**31)
        self.refuses_scene("expands beyond the limit", self.write("a.3mf", data))


@needs("ASSIMP")
class Assimp(Case):
    def test_concave_faces_from_every_corner(self):
        letter_u = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
        dart = [(0, 0), (2, 0.9), (4, 0), (2, 1)]
        for corners, inside, outside in (letter_u, (2.5, 2), (1.5, 2)), (dart, (2, 0.95), (1, 0.2)):
            count = len(corners)
            points = [(x, y, 1) for x, y in corners] + [(x + 10, y, 1) for x, y, _ in PLATE]
            for start in range(count):
                faces = [[(start + i) % count for i in range(count)], range(count, count + 4)]
                scene = self.write("a.dae", collada(points, faces[: 1 + start % 2]))
                rows = self.expect(scene, {inside: 9, outside: None, (13, 1): [None, 9][start % 2]})
                self.assertIn(rows[2]["primitive"], ("", str(count - 2)))

    def test_nothing_is_invented(self):
        scene = self.write("a.dae", collada(PLATE, [range(4)], node="<translate>1 2 3</translate>"))
        self.refuses_scene("no triangles", scene)

    def test_axes_and_units(self):
        scene = self.write("a.dae", collada(PLATE, [range(4)]))
        self.assertNotIn("converted", self.info(scene))
        self.write(scene, collada(PLATE, [range(4)], '<unit meter="0.5"/><up_axis>Z_UP</up_axis>'))
        info = self.info(scene)
        self.assertEqual((info["converted"]["axes"], info["converted"]["scale"]), ("x, z, -y", 0.5))
        self.assertEqual((info["low"], info["high"]), ([0, 0.5, -2], [2, 0.5, 0]))
        self.assertIn(b"--keep-axes", self.rtaccel("info", scene).stdout)
        self.assertNotIn("converted", self.info(scene, "--keep-axes"))
        self.expect(scene, {(3, 1): 9}, "--keep-axes")
        self.rtaccel("build", scene, "-o", "a.rta")
        self.assertEqual(self.info("a.rta"), info)
        self.refuses_scene("build it again", "a.rta", "--keep-axes")

    def test_rounded_map_coordinates_get_a_warning(self):
        scene = self.write(
            "a.dae", collada([(x, y + 5403210.1, z) for x, y, z in PLATE], [range(4)])
        )
        self.assertIn(b"rounded it to float32", self.rtaccel("info", scene).stderr)

    def test_a_damaged_file(self):
        self.refuses_scene(
            "assimp cannot read it", self.write("a.dae", collada(PLATE, [range(4)])[:500])
        )


class Streams(Case):
    def test_gzip(self):
        text = obj(PLATE).encode()
        members = gzip.compress(text[:11]) + gzip.compress(text[11:]) + bytes(9)
        for name, data in ("a.OBJ.GZ", gzip.compress(text)), ("a.obj", members), ("a", members):
            self.expect(self.write(name, data), {(3, 1): 9})
        self.refuses_scene("truncated", self.write("a.obj.gz", gzip.compress(text)[:-1]))
        self.refuses_scene("damaged", self.write("a.obj.gz", gzip.compress(text)[:-8] + bytes(8)))

    @needs("ASSIMP")
    def test_gzip_keeps_the_extension_before_it(self):
        data = gzip.compress(collada(PLATE, [range(4)]).encode())
        self.expect(self.write("a.dae.gz", data), {(3, 1): 9})

    def test_gzip_is_limited(self):
        self.refuses_scene("expands beyond", self.write("a.gz", gzip.compress(bytes(2**24)) * 70))

    def test_standard_input_is_read_from_its_offset(self):
        def after_a_header(data):
            file = open(self.write("input", b"header!" + data), "rb", buffering=0)
            self.addCleanup(file.close)
            file.seek(7)
            return file

        ray = struct.pack("<8f", 3, 1, 10, 0, 0, 0, -1, 99)
        self.write("a.bin", ray)
        rows = self.rows("-", "--rays=a.bin", stdin=after_a_header(obj(PLATE).encode()))
        self.assertEqual([row["t"] for row in rows], ["9"])
        self.write("a.obj", obj(PLATE))
        self.assertEqual(self.rows("a.obj", "--rays=-", stdin=after_a_header(ray)), rows)
