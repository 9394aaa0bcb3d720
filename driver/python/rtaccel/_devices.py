# SPDX-License-Identifier: MIT
"""Devices. The scenes of a process share one for each name, and with it its threads."""
from __future__ import annotations

import os
import threading
import weakref

from . import _native


class Device:
    """An open device, which later scenes find again for as long as one refers to it."""

    def __init__(self, name: str) -> None:
        self.handle = _native.open_device(name)


_open: weakref.WeakValueDictionary[str, Device] = weakref.WeakValueDictionary()
_lock = threading.RLock()


def find_device(name: str | None) -> Device:
    """Open a device, or return the one that is open under this name."""
    name = name or os.environ.get("RTACCEL_DEVICE") or "soft"
    with _lock:
        device = _open.get(name)
        if device is None:
            device = _open[name] = Device(name)
        return device


def devices() -> dict[str, str]:
    """Return the name of each device that is present, with its description."""
    return dict(_native.list_devices())


def _forget_devices() -> None:
    global _open, _lock
    _open = weakref.WeakValueDictionary()
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_forget_devices)
