#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Turns the description of rta_soc's registers into C, SystemVerilog and the manual's tables."""

import argparse
import sys
import tomllib
from pathlib import Path
from typing import Any, Iterator

TOP = Path(__file__).resolve().parent.parent
SOURCE = "hw/rtl/soc/registers.toml"
NOTICE = f"Generated from {SOURCE} by \"make registers\"."
TABLES_START = f"<!-- {NOTICE} -->"

Description = dict[str, Any]


def c_header(description: Description) -> Iterator[str]:
    yield "/* SPDX-License-Identifier: MIT */"
    yield f"/* The registers of rta_soc. {NOTICE} */"
    yield "#ifndef RTA_VFIO_REGISTERS_H\n#define RTA_VFIO_REGISTERS_H\n"
    yield "/* clang-format off */"
    for name, (value, doc) in description["constants"].items():
        yield f"\n/* {doc} */\n#define RTA_SOC_{name} {value:#x}u"
    for name, register in description["registers"].items():
        yield f"\n/* {register['doc']} */\n#define RTA_SOC_{name} {register['offset']:#04x}"
        for field, (low, width, doc) in register.get("fields", {}).items():
            if width == 1:
                yield f"#define RTA_SOC_{name}_{field} (1u << {low}) /* {doc} */"
            else:
                value = f"(word) >> {low} & {2**width - 1:#x}"
                yield f"#define RTA_SOC_{name}_{field}(word) ({value}) /* {doc} */"
    yield ""
    for name, (code, _, _) in description["faults"].items():
        yield f"#define RTA_SOC_FAULT_{name} {code:#x}"
    yield "\n/* X(code, cause) for each of the shell's faults. */\n#define RTA_SOC_FAULTS(X) \\"
    yield " \\\n".join(
        f'\tX(RTA_SOC_FAULT_{name}, "{cause}")'
        for name, (_, cause, _) in description["faults"].items()
    )
    yield "\n/* clang-format on */\n\n#endif"


def verilog_package(description: Description) -> Iterator[str]:
    yield "// SPDX-License-Identifier: MIT"
    yield f"// The registers of rta_soc. {NOTICE}"
    yield "`default_nettype none\n\npackage rta_soc_pkg;\n  // verilator lint_off UNUSEDPARAM"
    for name, (value, _) in description["constants"].items():
        yield f"  localparam logic [31:0] {name} = 32'h{value:x};"
    yield "\n  // The offset of each register, and the lowest bit of each field"
    for name, register in description["registers"].items():
        yield f"  localparam logic [11:0] {name} = 12'h{register['offset']:03x};"
        for field, (low, _, _) in register.get("fields", {}).items():
            yield f"  localparam int {name}_{field} = {low};"
    yield ""
    for name, (code, _, _) in description["faults"].items():
        yield f"  localparam logic [8:0] FAULT_{name} = 9'h{code:x};"
    yield "\n  // A bit for each 32-bit word, which is set if that word has this access"
    for access in ("read-write", "set-up", "running"):
        registers = description["registers"].values()
        words = sum(1 << each["offset"] // 4 for each in registers if each["access"] == access)
        name = access.upper().replace("-", "_")
        yield f"  localparam logic [31:0] {name}_WORDS = 32'h{words:08x};"
    yield "  // verilator lint_on UNUSEDPARAM\nendpackage"


def manual(description: Description, old: str) -> Iterator[str]:
    yield old[: old.index(TABLES_START)] + TABLES_START
    yield "\n## Registers\n\n| Offset | Name | Access | Meaning |\n|---|---|---|---|"
    for name, register in description["registers"].items():
        yield f"| {register['offset']:#04x} | {name} | {register['access']} | {register['doc']} |"
        for field, (low, width, doc) in register.get("fields", {}).items():
            bits = f"bit {low}" if width == 1 else f"bits {low + width - 1}:{low}"
            yield f"| | .{field} | {bits} | {doc} |"
    yield "\n## The shell's faults\n\n| Code | Name | Cause | FAULT_ADDRESS |\n|---|---|---|---|"
    for name, (code, cause, address) in description["faults"].items():
        yield f"| {code:#x} | {name} | {cause} | {address} |"
    yield "\n## Constants\n\n| Name | Value | Meaning |\n|---|---|---|"
    for name, (value, doc) in description["constants"].items():
        yield f"| {name} | {value:#x} | {doc} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only say which files are stale")
    check = parser.parse_args().check
    description = tomllib.loads((TOP / SOURCE).read_text())
    outputs = {
        "driver/vfio/registers.h": c_header(description),
        "hw/rtl/soc/rta_soc_pkg.sv": verilog_package(description),
        "docs/registers.md": manual(description, (TOP / "docs/registers.md").read_text()),
    }
    stale = False
    for name, lines in outputs.items():
        text = "\n".join(lines) + "\n"
        if not check:
            (TOP / name).write_text(text)
        elif (TOP / name).read_text() != text:
            print(f'{name} is stale; run "make registers"', file=sys.stderr)
            stale = True
    return stale


if __name__ == "__main__":
    sys.exit(main())
