# SPDX-License-Identifier: MIT
# mypy: allow-untyped-calls
"""The sunlight study, split over Dask's worker processes, of which one is killed on the way.

For several machines, pass their scheduler's address to Client, and leave out the killing.
"""
import logging
import os
import signal

import numpy as np
from distributed import Client, LocalCluster, as_completed

import town
from sunlight import hours_of_sun


def main() -> None:
    scene = town.make_town()
    eye, view = town.overview().rays()
    cluster = LocalCluster(
        n_workers=3,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        env={"RTACCEL_THREADS": "1"},
        silence_logs=logging.CRITICAL,
    )
    with cluster, Client(cluster) as client:
        # Each worker unpickles the scene once, and builds it on a device of its own.
        shared = client.scatter(scene, broadcast=True)
        bands = [client.submit(hours_of_sun, shared, eye, rows) for rows in np.split(view, 40)]

        # This worker holds a finished band, so that one at least must be made again.
        pids = client.run(os.getpid)
        first = next(as_completed(bands))
        os.kill(pids[client.who_has([first])[first.key][0]], signal.SIGKILL)
        print("killed a worker")
        result = np.concatenate(client.gather(bands))

        # Dask replaces the worker, and prints a traceback if it is closed while it starts.
        client.wait_for_workers(len(pids), timeout=120)

    same = result.tobytes() == hours_of_sun(scene, eye, view).tobytes()
    print("the same bytes as in one process:", same)


if __name__ == "__main__":
    main()
