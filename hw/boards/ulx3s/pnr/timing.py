# SPDX-License-Identifier: MIT
"""The design's timing graph, with nextpnr's delays for speed grade 6. Times are in ns."""
import numpy as np

from design import BLOCK_RAM, FF, LUT, MULTIPLIER, RAM_WRITE, Array, Design, Pin
from native import floats, ints, library, struct

# The periods to aim for besides the core's, well inside those required, by a word in their names.
PERIODS = {"sdram": 8.0, "ft_clk": 13.0}

# These inputs have a wire of their own from a neighbor in their macro, which takes no time.
DEDICATED_PORTS = {"FCI", "DI", "WD", "WAD0", "WAD1", "WAD2", "WAD3"}

# From a clock's edge to an output, by kind of cell; and set-up times, by port or else by kind.
LAUNCH = {BLOCK_RAM: 5.83, LUT: 0.0, MULTIPLIER: 0.0, RAM_WRITE: 0.0}
REGISTER_LAUNCH = 0.525
SETUP = {"LSR": 0.424, "WRE": 0.392}
OTHER_SETUP = {FF: 0.0, LUT: 0.0, BLOCK_RAM: 0.34}

# The delay of a route, while cells are still between tiles.
ROUTE, ROUTE_PER_TILE = 0.36, 0.08


def arc_delay(kind: str, odd: bool, port: str, output: str) -> float | None:
    """Through a cell, if there is a way. The even LUT of a slice bears the delay of its carry."""
    if kind == MULTIPLIER:
        return 3.927
    if kind == RAM_WRITE:
        return 0.0
    if kind != LUT or port.startswith("W"):
        return None
    if port == "FCI":
        to_sum, to_carry = (0.403, 0.0) if odd else (0.443, 0.071)
        return to_sum if output == "F" else to_carry
    return 0.236 if output == "F" else 0.447


def in_topological_order(source: Array, sink: Array, nets: int) -> Array:
    arcs, levels = np.arange(len(source)), []
    while len(arcs):
        waits = np.bincount(sink[arcs], minlength=nets)[source[arcs]] > 0
        if waits.all():
            raise ValueError("the design has a combinational loop")
        levels.append(arcs[~waits])
        arcs = arcs[waits]
    return np.concatenate(levels)


def find_arcs(design: Design, pins: list[Pin]) -> list[tuple[int, int, float]]:
    """Each is a pin, a net and the delay between them."""
    kinds, odd = design.kinds.tolist(), (design.slot % 2 == 1).tolist()
    outputs: dict[int, list[tuple[int, str]]] = {}
    for number, net in enumerate(design.signals):
        outputs.setdefault(net.driver.cell, []).append((number, net.driver.port))
    return [
        (pin, net, delay)
        for pin, (cell, port) in enumerate(pins)
        for net, output in outputs.get(cell, [])
        if (delay := arc_delay(kinds[cell], odd[cell], port, output)) is not None
    ]


def clock_ports(kind: str, port: str) -> tuple[str, ...]:
    """Those that may capture a pin. Which side of a block RAM takes data depends on its mode."""
    if kind != BLOCK_RAM:
        return ("CLK", "WCK")
    if port.startswith("DI"):
        return ("CLKA", "CLKB")
    return ("CLK" + port.rstrip("0123456789")[-1],)


def find_deadlines(design: Design, pins: list[Pin], core_period: float) -> list[float]:
    """A signal from another clock gets one period too, unless it is an asynchronous reset."""
    kinds, by_word = design.kinds.tolist(), PERIODS | {"core": core_period}
    periods = {}
    for clock in design.clocks:
        (periods[clock.name],) = (time for word, time in by_word.items() if word in clock.name)

    def deadline(cell: int, port: str) -> float:
        kind, settings = kinds[cell], design.settings[cell]
        clocks = [periods.get(settings.get(name, ""), np.inf) for name in clock_ports(kind, port)]
        is_asynchronous = port == "LSR" and settings.get("SRMODE") == "ASYNC"
        if is_asynchronous or arc_delay(kind, False, port, "F") is not None:
            return np.inf
        return min(clocks) - SETUP.get(port, OTHER_SETUP.get(kind, 0.2))

    return [deadline(*pin) for pin in pins]


class Timing:
    """self.netlist is the struct of netlist.h."""

    def __init__(self, design: Design, core_period: float) -> None:
        kinds, nets = design.kinds.tolist(), design.signals
        self.pins = [pin for net in nets for pin in net.users]
        counts = [len(net.users) for net in nets]
        self.net = ints(np.repeat(np.arange(len(nets)), counts))
        self.first_pin = ints(np.cumsum([0, *counts]))
        self.driver = ints([design.stand_in(net.driver.cell) for net in nets])
        self.cell = ints([design.stand_in(pin.cell) for pin in self.pins])
        self.dedicated = np.array(
            [kinds[cell] in (LUT, FF) and port in DEDICATED_PORTS for cell, port in self.pins]
        )
        arc_pin, arc_net, delays = map(np.array, zip(*find_arcs(design, self.pins)))
        order = in_topological_order(self.net[arc_pin], arc_net, len(nets))
        self.netlist = struct(
            cells=len(kinds),
            nets=len(nets),
            pins=len(self.pins),
            arcs=len(order),
            driver=self.driver,
            first_pin=self.first_pin,
            launch=floats([LAUNCH.get(kinds[net.driver.cell], REGISTER_LAUNCH) for net in nets]),
            cell=self.cell,
            net=self.net,
            deadline=floats(find_deadlines(design, self.pins, core_period)),
            dedicated=self.dedicated,
            arc_pin=ints(arc_pin[order]),
            arc_net=ints(arc_net[order]),
            arc_delay=floats(delays[order]),
        )

    def lateness(self, at: Array) -> Array:
        """For each net, by how much its worst path misses the aim, or zero."""
        tiles = np.abs(at[self.driver[self.net]] - at[self.cell]).sum(axis=1)
        delay = floats(np.where(self.dedicated, 0, ROUTE + ROUTE_PER_TILE * tiles))
        slack = np.empty_like(delay)
        library.find_slack(self.netlist, delay.ctypes, slack.ctypes)
        return np.asarray(np.maximum(0, -np.minimum.reduceat(slack, self.first_pin[:-1])))
