# SPDX-License-Identifier: MIT
"""What the tests of scene and ray files share: running the command, and writing glTF."""
import base64
import csv
import json
import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

BUILD = Path(os.environ["top_builddir"])
SAMPLES = Path(__file__).resolve().parent / "samples"

# A square at z = 1, which the default ray hits at t = 9.
PLATE = [(0, 0, 1), (4, 0, 1), (4, 4, 1), (0, 4, 1)]
PLATE_INDICES = [0, 1, 2, 0, 2, 3]


def needs(feature):
    found = f"define HAVE_{feature} " in (BUILD / "config.h").read_text()
    return unittest.skipUnless(found, f"built without {feature}")


def obj(points, face="f 1 2 3 4"):
    return "".join("v %r %r %r\n" % point for point in points) + face + "\n"


class Case(unittest.TestCase):
    """Each test runs in an empty directory."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def write(self, name, contents):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    def rtaccel(self, *arguments, status=0, **options):
        done = subprocess.run([BUILD / "rtaccel", *arguments], capture_output=True, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def info(self, scene, *options):
        return json.loads(self.rtaccel("info", scene, "--json", *options).stdout)

    def rows(self, scene, *options, **keywords):
        printed = self.rtaccel("trace", scene, *options, **keywords).stdout.decode()
        return list(csv.DictReader(printed.splitlines()))

    def drop(self, scene, origins, *options):
        """The hits of rays that go straight down from each of the origins."""
        rays = ["--ray=%r,%r,%r,0,0,0,-1,inf" % (*at, 10)[:3] for at in origins]
        return self.rows(scene, *rays, *options)

    def expect(self, scene, distances, *options):
        """distances maps where a ray starts to its t, or to None for a miss."""
        rows = self.drop(scene, distances, *options)
        found = [round(float(row["t"]), 3) if row["t"] else None for row in rows]
        self.assertEqual(dict(zip(distances, found)), distances)
        return rows

    def refuses(self, words, *arguments, **options):
        """One line that holds the words, status 1, and the output as it was."""
        self.write("old.out", "old")
        said = self.rtaccel(*arguments, "-o", "old.out", status=1, **options).stderr.decode()
        self.assertRegex(said, r"\Artaccel: [^\n]*\n\Z")
        self.assertIn(words, said)
        self.assertEqual(Path("old.out").read_text(), "old")

    def refuses_scene(self, words, scene, *options):
        self.refuses(words, "trace", scene, "--ray=0,0,0,0,1,0,0,1", *options)


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def png(rows, color_type=4, extra=()):
    """rows holds the bytes of each row. The default type is grey with alpha."""
    width = len(rows[0]) // {0: 1, 3: 1, 4: 2, 6: 4}[color_type]
    chunks = [
        (b"IHDR", struct.pack(">IIBBBBB", width, len(rows), 8, color_type, 0, 0, 0)),
        *extra,
        (b"IDAT", zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))),
        (b"IEND", b""),
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks
    )


class Gltf(dict):
    """A document, which starts with one node that has the plate."""

    TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
    COMPONENTS = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}

    def __init__(self, points=PLATE, code="f", indices=PLATE_INDICES, **accessor):
        super().__init__(asset={"version": "2.0"}, scenes=[{"nodes": [0]}], nodes=[{"mesh": 0}])
        self.data = b""
        self.node = self["nodes"][0]
        self.primitive = {"attributes": {"POSITION": self.accessor(points, code, **accessor)}}
        if indices:
            self.primitive["indices"] = self.accessor([(i,) for i in indices], "H")
        self.add("meshes", {"primitives": [self.primitive]})

    def add(self, array, entry):
        self.setdefault(array, []).append(entry)
        return len(self[array]) - 1

    def view(self, data, **properties):
        entry = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.data += data + b"\0" * (-len(data) % 4)
        return self.add("bufferViews", {**entry, **properties})

    def accessor(self, rows, code="f", stride=0, **properties):
        data = b"".join(struct.pack(f"<{len(r)}{code}", *r).ljust(stride, b"\x7f") for r in rows)
        view = self.view(data, **({"byteStride": stride} if stride else {}))
        entry = {"bufferView": view, "componentType": self.COMPONENTS[code], "count": len(rows)}
        return self.add("accessors", {**entry, "type": self.TYPES[len(rows[0])], **properties})

    def sparse(self, accessor, changes):
        values = b"".join(struct.pack("<3f", *value) for value in changes.values())
        self["accessors"][accessor]["sparse"] = {
            "count": len(changes),
            "indices": {"bufferView": self.view(bytes(changes.keys())), "componentType": 5121},
            "values": {"bufferView": self.view(values)},
        }

    def text(self, uri=None):
        buffers = [{"byteLength": len(self.data), "uri": uri or data_uri(self.data)}]
        return json.dumps({"buffers": buffers, **self})

    def save(self, name="a.gltf", uri=None):
        Path(name).write_text(self.text(uri))
        return name

    def binary(self, padding=b" "):
        text = json.dumps({"buffers": [{"byteLength": len(self.data)}], **self}).encode()
        text += padding * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.data), b"BIN") + self.data
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
