# SPDX-License-Identifier: MIT
"""rta_soc as a LiteX core. In a target's SoC class, after its memory: add_rtaccel(self)."""

from pathlib import Path
from typing import Any, Optional

from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCRegion
from litex.soc.interconnect.axi import AXIInterface, AXILiteInterface
from migen import ClockSignal, Instance, ResetSignal, Signal

# The layout is the same in the source tree and after installation.
RTL = Path(__file__).resolve().parent.parent / "rtl"

REGISTER_BYTES = 0x1000

# The fields of each channel beside valid and ready. The master drives aw, w and ar.
LITE_FIELDS = {"aw": "addr", "w": "data strb", "b": "resp", "ar": "addr", "r": "data resp"}
FULL_FIELDS = {
    "aw": "id addr len size burst cache prot",
    "w": "data strb last",
    "b": "id resp",
    "ar": "id addr len size burst cache prot",
    "r": "id data resp last",
}


def sources() -> list[Path]:
    """The files of rta_soc, in the order that tools must read them."""
    lists = [RTL / "rtaccel.f", RTL / "soc" / "soc.f"]
    return [each.parent / name for each in lists for name in each.read_text().split()]


def ports(bus: Any, fields: dict[str, str], is_master: bool) -> dict[str, Any]:
    """The arguments of Instance that connect one of rta_soc's AXI ports to `bus`."""
    prefix = "m_axi" if is_master else "s_axi"
    connections = {}
    for channel, names in fields.items():
        sends = (channel in ("aw", "w", "ar")) == is_master
        for name in ["valid", "ready", *names.split()]:
            way = "o" if sends != (name == "ready") else "i"
            signal = getattr(getattr(bus, channel), name)
            if name == "addr" and not is_master:
                signal = signal[: REGISTER_BYTES.bit_length() - 1]
            connections[f"{way}_{prefix}_{channel}{name}_{way}"] = signal
    return connections


class RTAccel(LiteXModule):  # type: ignore[misc]
    """Has `registers` (an AXI-Lite slave), `dma` (an AXI master) and `irq` (a level).

    Further keyword arguments are parameters of rta_soc, such as CONTEXTS=16.
    """

    def __init__(
        self,
        platform: Any,
        clock_hz: float,
        data_width: int = 128,
        address_width: int = 32,
        id_width: int = 1,
        **parameters: int,
    ) -> None:
        self.registers = AXILiteInterface(data_width=32, address_width=address_width)
        self.dma = AXIInterface(data_width, address_width, id_width=id_width)
        self.irq = Signal()

        parameters.update(
            AXI_DATA_BITS=data_width,
            AXI_ADDR_BITS=address_width,
            AXI_ID_BITS=id_width,
            CLOCK_HZ=int(clock_hz),
        )
        self.specials += Instance(
            "rta_soc",
            *(
                Instance.Parameter(name, Instance.PreformattedParam(value))
                for name, value in parameters.items()
            ),
            i_clk_i=ClockSignal(),
            i_rst_i=ResetSignal(),
            o_irq_o=self.irq,
            **ports(self.registers, LITE_FIELDS, is_master=False),
            **ports(self.dma, FULL_FIELDS, is_master=True),
        )
        for path in sources():
            platform.add_source(str(path))


def add_rtaccel(
    soc: Any,
    name: str = "rtaccel",
    origin: Optional[int] = None,
    data_width: Optional[int] = None,
    **parameters: int,
) -> RTAccel:
    """Adds the core to `soc`, on the CPU's coherent DMA port if it has one."""
    bus = getattr(soc, "dma_bus", soc.bus)
    core = RTAccel(
        soc.platform,
        soc.sys_clk_freq,
        data_width or min(max(bus.data_width, 64), 256),
        bus.address_width,
        **parameters,
    )
    soc.add_module(name, core)
    soc.bus.add_slave(name, core.registers, SoCRegion(origin, REGISTER_BYTES, cached=False))
    bus.add_master(name, core.dma)
    if soc.irq.enabled:
        soc.irq.add(name, use_loc_if_exists=True)
    return core
