# SPDX-License-Identifier: MIT
"""Has anneal.c turn a global placement into a legal one, and binds the cells to their bels."""
import numpy as np
from nextpnrpy_ecp5 import STRENGTH_LOCKED

from design import BLOCKS, CLOCK_BUFFER, FF, LUT, SLOTS, Z_OF_KIND
from design import Array, Chip, Context, Design, Site
from native import ints, library, struct
from timing import Timing

# What flip-flops must have in common to share a slice, and to share a tile.
ENABLE = ("CE", "CEMUX", "GSR")
CONTROL = ("CLK", "CLKMUX", "LSR", "LSRMUX", "SRMODE")


def classes(design: Design, keys: tuple[str, ...]) -> Array:
    """A number for each cell, which is the same for cells that agree in these settings."""
    numbers: dict[tuple[str | None, ...], int] = {}
    return ints(
        [numbers.setdefault(tuple(map(s.get, keys)), len(numbers)) for s in design.settings]
    )


def anneal(chip: Chip, design: Design, timing: Timing, at: Array, seed: int) -> list[Site]:
    """Takes the position of each macro, and returns the site of each cell of logic."""
    width, height = (int(last) + 1 for last in np.max(list(chip.sites.values()), axis=0)[:2])
    has_logic = np.zeros((height, width), bool)
    for site in chip.bels[LUT]:
        has_logic[site.y, site.x] = True
    kind = np.select([design.kinds == LUT, design.kinds == FF], [0, 1], 2)  # as in tiles.h
    movable = np.flatnonzero(kind < 2)
    macro = design.macro[movable]
    order = np.lexsort((macro, -np.bincount(macro)[macro]))
    first_cell = np.flatnonzero(np.diff(macro[order], prepend=-1, append=-1))
    slot = ints(np.rint(at[design.macro]) @ [SLOTS, width * SLOTS] + design.slot)

    plan = struct(
        width=width,
        height=height,
        macros=len(first_cell) - 1,
        has_logic=has_logic,
        first_cell=ints(first_cell),
        members=ints(movable[order]),
        kind=ints(kind),
        offset=ints(design.slot),
        enable=classes(design, ENABLE),
        control=classes(design, CONTROL),
        slot=slot,
    )
    if not library.anneal(timing.netlist, plan, seed):
        raise ValueError("the logic does not fit in the tiles")

    sites = []
    for cell, name in enumerate(design.kinds.tolist()):
        tile, z = divmod(int(slot[design.stand_in(cell)]), SLOTS)
        sites.append(Site(tile % width, tile // width, 4 * z + Z_OF_KIND.get(name, 0)))
    return sites


def bind_cells(ctx: Context, chip: Chip, design: Design, sites: list[Site]) -> None:
    """nextpnr has bound the clock buffers, and has chosen bels for the pins and the PLL."""
    blocks = {(x, y): bel for kind in BLOCKS for (x, y, _), bel in chip.bels[kind].items()}
    for cell, (name, kind, site) in enumerate(zip(design.names, design.kinds.tolist(), sites)):
        if kind == CLOCK_BUFFER:
            continue
        if kind in BLOCKS:
            bel = blocks[site.x, site.y]
        else:
            bel = chip.bels[kind][site if kind in Z_OF_KIND else design.pinned[cell]]
        ctx.bindBel(bel, ctx.cells[name], STRENGTH_LOCKED)
        if not ctx.isBelLocationValid(bel, False):
            raise ValueError(f"nextpnr refuses {name} at {bel}")
