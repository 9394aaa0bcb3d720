# SPDX-License-Identifier: MIT
"""LiteX SoCs around rta_soc. A Wishbone port stands for the CPU; the memories are LiteX's."""

from functools import reduce
from operator import xor

from litex.build.generic_platform import Pins
from litex.build.sim import SimPlatform
from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCCore
from litex.soc.interconnect import axi, stream, wishbone
from migen import Cat, ClockDomain, If, Memory, Signal
from rtaccel_litex import RTAccel, add_rtaccel

REGISTERS = 0x8000_0000
RAM = 0x4000_0000
RAM_BYTES = 0x2_0000

# Icarus is slow, so the core is a small one.
CORE = dict(CONTEXTS=8, CACHE_BYTES=1024, MEMORY_BITS=17)

IO = [(name, 0, Pins(1)) for name in ("sys_clk", "sys_rst", "irq")]
IO += [(name, 0, Pins(32)) for name in ("bad_address", "overtakes")]


class Base(SoCCore):
    def __init__(self, **arguments):
        host = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        platform = SimPlatform("SIM", IO + host.get_ios("host"))
        SoCCore.__init__(
            self, platform, 50e6, cpu_type=None, integrated_sram_size=0,
            with_ctrl=False, with_uart=False, with_timer=False, **arguments,
        )
        self.cd_sys = ClockDomain("sys")
        self.comb += self.cd_sys.clk.eq(platform.request("sys_clk"))
        self.comb += self.cd_sys.rst.eq(platform.request("sys_rst"))
        self.bus.add_master("host", host)
        self.comb += host.connect_to_pads(platform.request("host"), mode="slave")


class Plain(Base):
    """What a user makes: the core and a RAM on the SoC's bus, through LiteX's converters."""

    def __init__(self, bus_standard):
        Base.__init__(self, bus_standard=bus_standard, integrated_main_ram_size=RAM_BYTES)
        core = add_rtaccel(self, origin=REGISTERS, **CORE)
        self.comb += self.platform.request("irq").eq(core.irq)


class Fabric(LiteXModule):
    """Gives each of the two IDs a slave of its own, and stalls every channel at random.

    So answers to one ID pass those to the other, and their read beats interleave. The word at
    `bad_address` answers with SLVERR.
    """

    def __init__(self, master, bad_address, overtakes):
        self.noise = Signal(61, reset=0x0123_4567_89AB_CDEF)
        self.sync += self.noise.eq(Cat(self.noise[0] ^ self.noise[60], self.noise) ^
                                   Cat(self.noise[7:], self.noise[:7]) ^ (self.noise >> 13))
        self.dice = 0
        slaves = [self.add_slave(master, name, bad_address) for name in ("core_ram", "ring_ram")]

        # Write data follows the order of the addresses.
        order = stream.SyncFIFO([("id", 1)], 64)
        self.submodules += order
        self.comb += [
            order.sink.valid.eq(master.aw.valid & master.aw.ready),
            order.sink.id.eq(master.aw.id),
            order.source.ready.eq(master.w.valid & master.w.ready & master.w.last),
        ]
        for channel, choice, known in (
            ("ar", master.ar.id, 1), ("aw", master.aw.id, 1),
            ("w", order.source.id, order.source.valid),
        ):
            for number, slave in enumerate(slaves):
                sink, source = self.add_stalls(getattr(master, channel))
                self.comb += source.connect(getattr(slave, channel))
                self.comb += If(known & (choice == number), getattr(master, channel).connect(sink))
        for channel in ("r", "b"):
            sink, source = self.add_stalls(getattr(master, channel))
            self.comb += source.connect(getattr(master, channel))
            self.comb += If(self.roll(), getattr(slaves[0], channel).connect(sink)).Else(
                getattr(slaves[1], channel).connect(sink))

        # It counts the beats that come between two of another ID's burst.
        in_burst = Signal(2)
        self.sync += If(
            master.r.valid & master.r.ready,
            If(master.r.id, in_burst[1].eq(~master.r.last)).Else(in_burst[0].eq(~master.r.last)),
            If(in_burst >> ~master.r.id & 1, overtakes.eq(overtakes + 1)),
        )

    def roll(self):
        self.dice += 1
        return reduce(xor, (self.noise[self.dice * step % 61] for step in (1, 5, 11)))

    def add_stalls(self, channel):
        gate, queue = stream.Gate(channel.description), stream.SyncFIFO(channel.description, 4)
        self.submodules += gate, queue
        self.comb += gate.enable.eq(self.roll() | self.roll()), gate.source.connect(queue.sink)
        return gate.sink, queue.source

    def add_slave(self, master, name, bad_address):
        width = master.data_width
        full = axi.AXIInterface(width, master.address_width)
        lite, ram = (axi.AXILiteInterface(width, master.address_width) for _ in range(2))
        memory = Memory(width, 8 * RAM_BYTES // width, init=[0], name=name)
        self.specials += memory
        self.submodules += axi.AXI2AXILite(full, lite), axi.AXILiteSRAM(memory, bus=ram)
        self.comb += lite.connect(ram)
        for request, response in ((lite.ar, lite.r), (lite.aw, lite.b)):
            was_bad = Signal()
            self.sync += If(request.valid & request.ready, was_bad.eq(request.addr == bad_address))
            self.comb += If(was_bad, response.resp.eq(axi.RESP_SLVERR))
        return full


class Hostile(Base):
    def __init__(self, data_width):
        Base.__init__(self)
        request = self.platform.request
        self.core = RTAccel(self.platform, self.sys_clk_freq, data_width, **CORE)
        self.fabric = Fabric(self.core.dma, request("bad_address"), request("overtakes"))
        self.bus.add_slave("core", self.core.registers, SoCRegion(REGISTERS, 0x1000, cached=False))
        self.comb += request("irq").eq(self.core.irq)


DESIGNS = {
    "wishbone": lambda: Plain("wishbone"),
    "axi": lambda: Plain("axi"),
    "hostile-64": lambda: Hostile(64),
    "hostile-128": lambda: Hostile(128),
    "hostile-256": lambda: Hostile(256),
}
