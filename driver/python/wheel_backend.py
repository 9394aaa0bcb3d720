# SPDX-License-Identifier: MIT
"""The PEP 517 backend with which pip builds the package.

It runs the project's own Autotools build, which knows every source, flag and optional library,
and zips what `make python-package` leaves. Setuptools would only add a requirement: before
version 70 it cannot write a wheel without a further package.

RTACCEL_BUILD_DIR names a configured build directory to use. Without it, the sources are built in
a temporary copy, with the options in RTACCEL_CONFIGURE_FLAGS.
"""
from __future__ import annotations

import base64
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
import tomllib
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[1]
SOURCES = ["configure.ac", "Makefile.am", "docs", "driver", "hw", "m4", "sim", "tests"]
TAG = "cp311-abi3-" + re.sub(r"[-.]", "_", sysconfig.get_platform())


def configure(directory: Path) -> None:
    """Copy the sources, so that the clone is neither changed nor in the way."""
    for tool in ("autoreconf", "automake", "libtoolize", "pkg-config", "make"):
        if not shutil.which(tool):
            raise SystemExit(f"rtaccel: {tool} is missing; ./bootstrap build installs it")
    for name in SOURCES:
        if (TOP / name).is_dir():
            objects = shutil.ignore_patterns("*.o", "*.lo", "*.la", ".libs", ".deps")
            shutil.copytree(TOP / name, directory / name, ignore=objects)
        else:
            shutil.copy(TOP / name, directory)
    subprocess.run(["autoreconf", "--install"], cwd=directory, check=True)
    options = [
        "--with-python",
        "PYTHON_CFLAGS=-I" + shlex.quote(sysconfig.get_path("include")),
        "PYTHON_LIBS= ",
        "CFLAGS=" + os.environ.get("CFLAGS", "-O2"),
        "CXXFLAGS=" + os.environ.get("CXXFLAGS", "-O2"),
        *shlex.split(os.environ.get("RTACCEL_CONFIGURE_FLAGS", "")),
    ]
    subprocess.run(["./configure", "--quiet", *options], cwd=directory, check=True)


def make_package(directory: Path) -> dict[str, bytes]:
    """Return the package's files, by their names in the wheel."""
    jobs = len(os.sched_getaffinity(0))
    subprocess.run(["make", f"-j{jobs}", "python-package"], cwd=directory, check=True)
    paths = sorted((directory / "python/rtaccel").iterdir())
    return {f"rtaccel/{path.name}": path.read_bytes() for path in paths if path.is_file()}


def read_version() -> str:
    """Return the version in configure.ac."""
    text = (TOP / "configure.ac").read_text()
    return str(re.findall(r"AC_INIT\(\[rtaccel\], \[(.*?)\]", text)[0])


def describe(version: str) -> dict[str, bytes]:
    """Return the files of the .dist-info directory, but for RECORD."""
    project = tomllib.loads((HERE / "pyproject.toml").read_text())["project"]
    metadata = [
        "Metadata-Version: 2.1",
        f"Name: {project['name']}",
        f"Version: {version}",
        f"Summary: {project['description']}",
        f"License: {project['license']['text']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {requirement}" for requirement in project["dependencies"]),
    ]
    wheel = ["Wheel-Version: 1.0", "Generator: rtaccel", "Root-Is-Purelib: false", f"Tag: {TAG}"]
    return {
        "METADATA": "\n".join([*metadata, ""]).encode(),
        "WHEEL": "\n".join([*wheel, ""]).encode(),
        "LICENSE": (TOP / "LICENSE").read_bytes(),
    }


def record(name: str, data: bytes) -> str:
    """Return a file's line in RECORD."""
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    """Write the wheel, and return its name."""
    if os.environ.get("RTACCEL_BUILD_DIR"):
        files = make_package(Path(os.environ["RTACCEL_BUILD_DIR"]))
    else:
        with tempfile.TemporaryDirectory() as directory:
            configure(Path(directory))
            files = make_package(Path(directory))

    version = read_version()
    info = f"rtaccel-{version}.dist-info"
    files.update({f"{info}/{name}": data for name, data in describe(version).items()})
    lines = "".join(record(name, data) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{lines}{info}/RECORD,,\n".encode()

    wheel_name = f"rtaccel-{version}-{TAG}.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel_name), "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel_name


class UnsupportedOperation(Exception):
    """PEP 517's way to say that a backend cannot do something."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The package cannot be built apart from the rest of the project."""
    raise UnsupportedOperation("the source distribution is the whole project's: run make dist")
