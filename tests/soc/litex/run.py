# SPDX-License-Identifier: MIT
"""usage: run.py DIRECTORY [DESIGN]...: elaborates each design there, and runs host.py on it."""

import logging
import os
import subprocess
import sys
from pathlib import Path

from cocotb_tools.runner import get_results, get_runner
from designs import DESIGNS
from rtaccel_litex import sources


def passes(name, directory):
    directory.mkdir(parents=True, exist_ok=True)
    os.chdir(directory)
    soc = DESIGNS[name]()
    soc.finalize()
    soc.platform.get_verilog(soc, name="sim").write("litex.v")
    # LiteX's combinational blocks wake each other for ever in Icarus, so Yosys makes wires of them.
    script = "read_verilog -nomem2reg litex.v; proc -norom; opt_clean; write_verilog -noattr sim.v"
    subprocess.run(["yosys", "-q", "-p", script], check=True)
    runner = get_runner("icarus")
    runner.build(sources=[*sources(), directory / "sim.v"], hdl_toplevel="sim", always=True,
                 build_dir=directory, timescale=("1ns", "1ps"), log_file=directory / "build.log")
    tests, failures = get_results(runner.test("host", "sim", extra_env={"DESIGN": name}))
    return tests > 0 and failures == 0


logging.disable(logging.INFO)
top = Path(sys.argv[1]).resolve()
failed = [name for name in sys.argv[2:] or DESIGNS if not passes(name, top / name)]
sys.exit(f"failed: {' '.join(failed)}" if failed else 0)
