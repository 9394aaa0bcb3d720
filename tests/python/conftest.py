# SPDX-License-Identifier: MIT
import pytest

import rtaccel
from shapes import CUBE, ball


@pytest.fixture
def cube():
    """The cube from 0 to 1."""
    scene = rtaccel.Scene()
    scene.add(*CUBE)
    return scene


@pytest.fixture(scope="session")
def sphere():
    """Close to the unit sphere. Tests must not change it."""
    scene = rtaccel.Scene()
    scene.add(*ball(48))
    return scene
