# SPDX-License-Identifier: MIT
"""Binds each macro to the nearest bels that nextpnr accepts, weakly, so that it can refine them."""
from collections.abc import Iterator

from nextpnrpy_ecp5 import STRENGTH_STRONG, STRENGTH_WEAK

from design import BLOCKS, SLOTS, Z_OF_KIND, Array, Chip, Context, Design, Site

Part = tuple[str, str, int]  # a cell's name, kind and slot

REACH = range(-40, 41)
NEAREST_FIRST = sorted(((x, y) for x in REACH for y in REACH), key=lambda d: d[0] ** 2 + d[1] ** 2)


def choices(chip: Chip, parts: list[Part], x: int, y: int) -> Iterator[list[str]]:
    """A macro of several slots starts at a tile's first."""
    shifts = range(1 if any(slot for _, _, slot in parts) else SLOTS)
    for dx, dy in NEAREST_FIRST:
        for shift in shifts:
            try:
                yield [
                    chip.bels[kind][
                        Site(
                            x + dx + slot // SLOTS,
                            y + dy,
                            4 * (slot % SLOTS + shift) + Z_OF_KIND[kind],
                        )
                    ]
                    for _, kind, slot in parts
                ]
            except KeyError:
                break


def try_binding(ctx: Context, parts: list[Part], bels: list[str]) -> bool:
    if not all(map(ctx.checkBelAvail, bels)):
        return False
    for (name, _, _), bel in zip(parts, bels):
        ctx.bindBel(bel, ctx.cells[name], STRENGTH_STRONG if len(parts) > 1 else STRENGTH_WEAK)
    if all(ctx.isBelLocationValid(bel, False) for bel in bels):
        return True
    for bel in bels:
        ctx.unbindBel(bel)
    return False


def legalize(ctx: Context, chip: Chip, design: Design, at: Array) -> None:
    """Pins, clock buffers and the PLL are left to nextpnr."""
    macros: dict[int, list[Part]] = {}
    cells = zip(design.names, design.kinds.tolist(), design.slot.tolist())
    for macro, part in zip(design.macro, cells):
        macros.setdefault(macro, []).append(part)
    blocks = {(x, y): bel for kind in BLOCKS for (x, y, _), bel in chip.bels[kind].items()}

    for macro, parts in sorted(macros.items(), key=lambda item: -len(item[1])):
        name, kind, _ = parts[0]
        x, y = (round(float(coordinate)) for coordinate in at[macro])
        if kind in BLOCKS:
            candidates = iter([[blocks[x, y]]])
        elif kind in Z_OF_KIND:
            candidates = choices(chip, parts, x, y)
        else:
            continue
        if not any(try_binding(ctx, parts, bels) for bels in candidates):
            raise ValueError(f"no room for {name} near X{x}/Y{y}")
