# SPDX-License-Identifier: MIT
"""Holds the includes of driver/ and sim/ to the two tables of docs/architecture.md.

usage: layers.py SOURCE-DIRECTORY
"""
import fnmatch
import re
import sys
from collections.abc import Iterator
from pathlib import Path


def table(page: str, heading: str) -> list[list[list[str]]]:
    """The names in backticks, for each cell of each row of the first table under a heading."""
    rows = re.search(rf"^## {heading}\n.*?^\|---.*?\n(.*?)\n\n", page, re.M | re.S)
    if not rows:
        sys.exit(f'docs/architecture.md has no table under "{heading}"')
    return [[re.findall("`(.+?)`", cell) for cell in row.split("|")[1:-1]]
            for row in rows[1].splitlines()]


def includes(top: Path) -> Iterator[tuple[str, str]]:
    """Each source file, with each header of the tree that it includes, both from the top."""
    for path in sorted([*top.glob("driver/**/*"), *top.glob("sim/**/*")]):
        if path.suffix in (".c", ".cc", ".h"):
            for mark, name in re.findall(r'^#\s*include\s*([<"])(.+?)[>"]', path.read_text(), re.M):
                # The compiler's order of search.
                places = [path.parent] * (mark == '"') + [top / "driver/include", top / "driver"]
                found = [place / name for place in places if (place / name).is_file()]
                if found:
                    yield str(path.relative_to(top)), str(found[0].resolve().relative_to(top))


def may_use(parts: list[list[list[str]]], source: str) -> list[str]:
    """The directories and single headers that the row of a source file allows."""
    for paths, _, allowed in parts:
        if source.startswith(tuple(paths)):
            return paths + [f"driver/{name}{'' if '.' in name else '/'}" for name in allowed]
    sys.exit(f"docs/architecture.md has no row for {source}")


def floor_in_core(floors: list[list[list[str]]], path: str) -> int:
    """The row of a file of driver/core, from the top. A header is in the row of its source."""
    name = path.removeprefix("driver/core/")
    for floor, (patterns, _) in enumerate(floors):
        if any(fnmatch.fnmatch(name, re.sub(r"\.[ch]$", ".", pattern) + "*")
               for pattern in patterns):
            return floor
    sys.exit(f"docs/architecture.md has no row for {path}")


def main() -> None:
    top = Path(sys.argv[1]).resolve()
    page = (top / "docs/architecture.md").read_text()
    parts, floors = table(page, "The source tree"), table(page, "Inside the driver core")
    pairs = list(includes(top))
    wrong = []
    for source, header in pairs:
        if header == "driver/include/rtaccel/scene.h":
            header = "driver/scene/scene.h"  # It belongs to the library above.
        elif header.startswith("driver/include/"):
            continue
        if source.startswith("driver/core/") and header.startswith("driver/core/"):
            if floor_in_core(floors, header) < floor_in_core(floors, source):
                wrong.append(f"{source} includes {header}, which is above it")
        elif not header.startswith(tuple(may_use(parts, source))):
            wrong.append(f"{source} may not include {header}")
    if wrong or not pairs:
        sys.exit("\n".join(wrong) or "no includes were found")


if __name__ == "__main__":
    main()
