# SPDX-License-Identifier: MIT
"""Ray files, and hits in NumPy's format."""
import gzip
import math
import struct
import unittest

from support import PLATE, Case, obj

try:
    import numpy
except ImportError:
    numpy = None

RAYS = [(3, 1.5, 10, 0, 0, 0, -2, 100), (0.25, 3, -4, 0, 0, 0, 1, 100), (9, 9, 9, 0, 1, 0, 0, 100)]
SHORT = [ray[:3] + ray[4:7] for ray in RAYS]


def table(rows, delimiter=",", end="\n", cell="%s"):
    return "".join(delimiter.join(cell % value for value in row) + end for row in rows)


def npy(descr, shape, data, fortran=False):
    header = "{'descr': %r, 'fortran_order': %r, 'shape': %r, }\n" % (descr, fortran, shape)
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


class RayCase(Case):
    def setUp(self):
        super().setUp()
        self.write("a.obj", obj(PLATE))

    def check(self, name):
        rows = self.rows("a.obj", "--rays", name)
        self.assertEqual(
            [(r["t"], r["u"]) for r in rows], [("4.5", "0.375"), ("5", "0.0625"), ("", "")]
        )

    def reads(self, *files):
        for contents in files:
            with self.subTest(contents):
                self.check(self.write("rays", contents))

    def refuses_rays(self, faults):
        for words, contents in faults.items():
            with self.subTest(words):
                self.refuses(words, "trace", "a.obj", "--rays", self.write("rays", contents))


class Csv(RayCase):
    def test_delimiters_and_line_ends(self):
        self.reads(*(table(RAYS, d) for d in (",", ";", "\t", ", ", "  ", ",\t")))
        self.reads(table(SHORT, end="\r\n"), table(SHORT, end="\r"), table(RAYS)[:-1])
        self.reads(table(RAYS, cell='"%s"'), table(RAYS, " ", cell="%.18e"))

    def test_what_spreadsheets_add(self):
        self.reads(
            "\ufeff" + table(RAYS),
            "#scan\n# 1;2;3;4;5;6\nsep=;\n" + table(RAYS, ";"),
            "Lidar für Halle 3,2026\n,,,\n\n" + table(RAYS, end=",,\n,,,,,,,,,\n\n"),
            table(("",) + ray for ray in SHORT),
            table(RAYS, "\t", "\r\n").encode("utf-16"),
            "Länge,b,c,d,e,f\n".encode("latin-1") + table(SHORT).encode(),
            gzip.compress(table(RAYS).encode()),
        )

    def test_decimal_commas(self):
        files = table(RAYS, ";"), table(RAYS, "\t"), table(RAYS, cell='"%s"')
        self.reads(*(text.replace(".", ",") for text in files))

    def test_numbers_as_a_locale_shows_them(self):
        self.write("a.obj", obj([(x, y + 5403210, z) for x, y, z in PLATE]))
        for y in "5,403,211.5", "5.403.211,5", "5\u00a0403\u00a0211,5", "5'403'211.5":
            self.write("rays", f"3;{y};10;0;0;\u22121\n")
            row = self.rows("a.obj", "--rays=rays")[0]
            self.assertEqual((row["t"], row["v"]), ("9", "0.375"))

    def test_a_header_places_the_columns(self):
        shuffled = [(f'"ray, {i}"', *r[4:7], *r[:3], r[7], r[3]) for i, r in enumerate(RAYS)]
        self.reads(
            "id,Dir X,Dir Y,Dir Z,x (m),y (m),z (m),t_max,t_min\n" + table(shuffled),
            "ox,oy,oz,dx,dy,dz,tmin,tmax\n" + table(r + (0, "inf") for r in SHORT),
            ",ox,oy,oz,dx,dy,dz\n" + table((i, *r) for i, r in enumerate(SHORT)),
            "# dx dy dz ox oy oz\n" + table((r[3:] + r[:3] for r in SHORT), " "),
            "origin x,origin y,origin z,dir x,dir y,dir z,n\n" + table(r + (1,) for r in SHORT),
            "# dx,dy,dz,ox,oy,oz\n" + table((r[3:] + r[:3] for r in SHORT), " "),
            "x,y,z,u,v,w\n" + table(SHORT),
            "x,y,z,t0,vx,vy,vz,t1\n" + table(RAYS),
        )

    def test_bounds(self):
        self.write("rays", "3,1,10,0,0,0,-1,8\n3,1,10,9.5,0,0,-1,inf\n3,1,10,8,0,0,-1,1e99\n")
        self.assertEqual([row["t"] for row in self.rows("a.obj", "--rays=rays")], ["", "", "9"])

    def test_doubts_and_faults_are_named(self):
        row = "3,1,10,0,0,-1\n"
        self.refuses_rays(
            {
                "line 1: the row has 7 cells": "0," + row,
                "line 2: dz is missing": row + row[:-3],
                "line 2: the row has more cells": row + "3,5," + row,
                "line 1: oz is '1O'": row.replace("10", "1O") + row,
                "line 3: ox is 'total'": row * 2 + "total,1,10,0,0,-1\n",
                "'1,500' the comma may be": "1,500\t1\t10\t0\t0\t-1\n",
                "one decimal mark": "1.500;1,5;10;0;0;-1\n",
                "line 2: ox is '#N/A'": row + "#N/A" + row[1:],
                "line 1: ox is '#REF!'": "#REF!," * 6 + "\n" + row,
                "'1.00,5', which is not a plain number": "1.00,5;1;10;0;0;-1\n",
                "numbers of the columns": "0,1,2,3,4,5\n" + row,
                "two columns are named as ox": "x,y,z,x,y,z\n" + row,
                "dx is not in its usual column": "dx,dy,dz,a,b,c\n" + row,
                "'start' stands where tmin would": "ox,oy,oz,start,dx,dy,dz,end\n" + table(RAYS),
                "'w' stands where dy would": "x,y,z,u,v,w,t0,t1\n3,1,10,0,0,-1,0,99\n",
                "'vz' stands where dy would": "e,n,h,vx,vy,vz,a,b\n3,1,10,0,0,-1,0,99\n",
                "'End Y' seems to belong to an end point": "x,y,z,End X,End Y,End Z\n" + row,
                "'y2' seems to belong to an end point": "x1,y1,z1,x2,y2,z2\n" + row,
                "no rays": "ox,oy,oz,dx,dy,dz\n",
                "ZIP archive": b"PK\3\4" + bytes(28),
            }
        )


class Binary(RayCase):
    def test_raw(self):
        self.reads(b"".join(struct.pack("<8f", *ray) for ray in RAYS))

    def test_raw_rays_that_begin_like_something_else(self):
        for start in b"\xff\xfe", b"\x1f\x8b", b"#,":
            ray = start + struct.pack("<8f", 3, 1, 10, 0, 0, 0, -1, 99)[2:]
            self.assertEqual(self.rows("a.obj", "--rays", self.write("rays", ray))[0]["t"], "9")

    def test_npy(self):
        for rays in RAYS, SHORT:
            for descr, code in ("<f4", "<f"), ("<f8", "<d"), (">f4", ">f"), (">f8", ">d"):
                for fortran, rows in (False, rays), (True, zip(*rays)):
                    data = b"".join(struct.pack(code, value) for row in rows for value in row)
                    self.reads(npy(descr, (3, len(rays[0])), data, fortran))

    def test_npy_of_integers(self):
        for descr, code in ("<i4", "<6i"), ("<i8", "<6q"), (">i4", ">6i"), (">i8", ">6q"):
            self.write("rays", npy(descr, (1, 6), struct.pack(code, 3, 1, 10, 0, 0, -2)))
            self.assertEqual(self.rows("a.obj", "--rays=rays")[0]["t"], "4.5")

    def test_npy_faults_are_named(self):
        self.refuses_rays(
            {
                "transpose it": npy("<f4", (6, 3), bytes(72)),
                "shape is (3, 7)": npy("<f4", (3, 7), bytes(84)),
                "type is '<f2'": npy("<f2", (1, 8), bytes(16)),
                "named fields": npy([("ox", "<f4")], (8,), bytes(32)),
                "truncated: its shape": npy("<f8", (2**62, 8), bytes(64)),
                "truncated: the file ends": npy("<f8", (1, 8), b"")[:20],
                "no rays": npy("<f4", (0, 8), b""),
            }
        )


@unittest.skipUnless(numpy, "NumPy is not installed")
class WithNumpy(RayCase):
    def test_what_numpy_writes(self):
        for shape in (3, 6), (1, 3, 6), (3, 2, 3):
            for order in "CF":
                numpy.save("a.npy", numpy.array(SHORT).reshape(shape).copy(order))
                self.check("a.npy")
        with open("a.npy", "wb") as file:
            numpy.lib.format.write_array(file, numpy.array(RAYS, "f4"), (3, 0))
        self.check("a.npy")
        numpy.savetxt("a.txt", RAYS, header="ox oy oz tmin dx dy dz tmax")
        self.check("a.txt")

    def test_numpy_reads_the_hits(self):
        self.write("a.obj", obj(PLATE) + obj([(x, y, 0) for x, y, _ in PLATE], "f 5 6 7 8"))
        self.write("rays", table([SHORT[0], SHORT[2], [0] * 6]))
        first = (0, 1, 4.5, 0.375, 0.375, 0, 0, 0, True)
        second = (0, 1, 5, 0.375, 0.375, 0, 0, 2, True)
        miss = (1, 0, math.inf, 0, 0, -1, -1, -1, False)
        for options, rows in ([], [first, miss]), (["--all"], [first, second, miss]):
            self.rtaccel("trace", "a.obj", "--rays=rays", "-o", "hits.npy", *options)
            hits = numpy.load("hits.npy")
            self.assertEqual(hits[:-1].tolist(), rows)
            self.assertTrue(hits["status"][-1] == 2 and math.isnan(hits["t"][-1]))
