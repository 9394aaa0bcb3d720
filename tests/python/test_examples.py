# SPDX-License-Identifier: MIT
"""Each example runs, and draws the picture that the manual shows."""
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples/python"
Image = pytest.importorskip("PIL.Image")


def run_example(name, directory):
    command = [sys.executable, "-B", EXAMPLES / f"{name}.py"]
    return subprocess.run(
        command, cwd=directory, check=True, stdout=subprocess.PIPE, text=True, timeout=600
    ).stdout


@pytest.mark.parametrize("name", ["lidar", "sunlight", "distance_field"])
def test_pictures(name, tmp_path):
    run_example(name, tmp_path)
    drawn, shown = (
        np.asarray(Image.open(directory / f"{name}.png").convert("RGB"), int)
        for directory in (tmp_path, EXAMPLES)
    )
    # NumPy's sines and Pillow's palettes differ a little between versions.
    assert (np.abs(drawn - shown).max(axis=-1) > 24).mean() < 0.002


def test_a_cluster_that_loses_a_worker(tmp_path):
    pytest.importorskip("distributed")
    output = run_example("cluster", tmp_path)
    assert output == "killed a worker\nthe same bytes as in one process: True\n"
