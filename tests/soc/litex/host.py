# SPDX-License-Identifier: MIT
"""The cocotb tests: a driver for rta_soc, written from docs/registers.md, in each of designs.py."""

import os
import struct
import tomllib
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, First, RisingEdge, Timer
from designs import RAM, REGISTERS

TOP = Path(__file__).resolve().parents[3]
SHELL = tomllib.loads((TOP / "hw/rtl/soc/registers.toml").read_text())
IS_HOSTILE = os.environ["DESIGN"].startswith("hostile")

MEMORY, RING, WINDOW = 0x1_F000, 0x400, 0x2_0000
SUBMISSIONS, COMPLETIONS = MEMORY, MEMORY + RING
START, ABORT = 1, 2
DONE, FAULT = 1, 3
QUERY, UPLOAD, DOWNLOAD, COPY, TRACE = 1, 2, 3, 4, 6
FAULT_BUS, HITS_COST = 8, 3


class Host:
    def __init__(self, dut):
        self.dut = dut

    async def access(self, register, value=None):
        dut = self.dut
        await RisingEdge(dut.sys_clk)
        dut.host_adr.value = (REGISTERS + SHELL["registers"][register]["offset"]) // 4
        dut.host_we.value, dut.host_dat_w.value = value is not None, value or 0
        dut.host_cyc.value = dut.host_stb.value = 1
        await RisingEdge(dut.sys_clk)
        while not dut.host_ack.value:
            await RisingEdge(dut.sys_clk)
        dut.host_cyc.value = dut.host_stb.value = 0
        return int(dut.host_dat_r.value) if value is None else None

    def words(self, address, size):
        """The RAM's words for a range of whole granules, and where in each the range lies."""
        name = "main_ram" if not IS_HOSTILE else "core_ram" if address < MEMORY else "ring_ram"
        ram = getattr(self.dut, name)
        width = len(ram[0]) // 8
        step = min(width, 16)
        return [(ram[at // width], at % width, step) for at in range(address, address + size, step)]

    def load(self, address, size):
        return b"".join(
            word.value[8 * (at + step) - 1 : 8 * at].to_bytes(byteorder="little")
            for word, at, step in self.words(address, size)
        )

    async def store(self, address, data):
        for index, (word, at, step) in enumerate(self.words(address, len(data))):
            value = word.value.resolve("zeros")
            piece = data[index * step : (index + 1) * step]
            value[8 * (at + step) - 1 : 8 * at] = int.from_bytes(piece, "little")
            word.value = value
            await Timer(1, "ps")

    async def power_on(self):
        dut = self.dut
        cocotb.start_soon(Clock(dut.sys_clk, 20, "ns").start())
        for name in ("cyc", "stb", "we", "adr", "dat_w", "cti", "bte"):
            getattr(dut, f"host_{name}").value = 0
        dut.host_sel.value = 15
        # AXI allows any payload without VALID, but an X would spread through LiteX's decoders.
        shell = dut.rta_soc
        reads, writes = shell.reads, shell.writes
        for skid in (reads.bursts.requests, writes.bursts.requests, writes.beats):
            skid.out_data_o.value = 0
        shell.slave.rdata_o.value = 0
        dut.sys_rst.value = 1
        await ClockCycles(dut.sys_clk, 4)
        dut.sys_rst.value = 0
        await ClockCycles(dut.sys_clk, 4)
        await self.restart()
        return self

    async def restart(self):
        if IS_HOSTILE:
            self.dut.bad_address.value = 0
        await self.access("CONTROL", ABORT)
        while await self.access("STATUS"):
            pass
        self.tail = self.head = 0
        for register, value in dict(
            WINDOW_BASE_LOW=RAM, WINDOW_SIZE=WINDOW, MEMORY_SIZE=MEMORY,
            SUBMISSION_ADDRESS=SUBMISSIONS, SUBMISSION_SIZE=RING,
            COMPLETION_ADDRESS=COMPLETIONS, COMPLETION_SIZE=RING, CONTROL=START,
        ).items():
            await self.access(register, value)
        assert await self.access("FAULT") == 0

    async def send(self, packets):
        """Returns what did not fit."""
        room = RING - (self.tail - await self.access("SUBMISSION_HEAD"))
        for at in range(0, min(room, len(packets)), 16):
            await self.store(SUBMISSIONS + self.tail % RING, packets[at : at + 16])
            self.tail += 16
        await self.access("SUBMISSION_TAIL", self.tail)
        return packets[room:]

    async def sleep(self, causes):
        await self.access("INTERRUPT_MASK", causes)
        if not self.dut.irq.value:
            await First(RisingEdge(self.dut.irq), Timer(1, "ms"))
        assert self.dut.irq.value, "the interrupt never came"
        await self.access("INTERRUPT_MASK", 0)

    async def run(self, packets, count=1):
        """Returns the fault and the data of each of `count` commands."""
        stream, data, answers = b"", b"", []
        while len(answers) < count:
            packets = await self.send(packets)
            await self.sleep(7 if packets else 5)
            tail = await self.access("COMPLETION_TAIL")
            for at in range(self.head, tail, 16):
                stream += self.load(COMPLETIONS + at % RING, 16)
            self.head = tail
            await self.access("COMPLETION_HEAD", tail)
            while len(stream) >= 32:
                kind, fault, length = struct.unpack_from("<H2xI8xQ", stream)
                if len(stream) < 32 + length:
                    break
                if kind in (DONE, FAULT):
                    answers.append((fault, data))
                data, stream = stream[32 : 32 + length], stream[32 + length :]
        return answers


def packet(opcode, body=b""):
    return struct.pack("<HHIQ", opcode, 0, 16 + len(body), 0) + body


def records():
    capture = (TOP / "tests/soc/capture-v1.rtacap").read_bytes()[32:]
    while capture:
        (size,) = struct.unpack_from("<I", capture, 4)
        (result_size,) = struct.unpack_from("<Q", capture, size + 8)
        yield capture[:size], capture[size + 16 : size + 16 + result_size]
        capture = capture[size + 16 + result_size :]


async def check_identity(host):
    [(fault, identity)] = await host.run(packet(QUERY))
    magic, memory, clock_hz, contexts = struct.unpack_from("<4s4xQ4xII", identity)
    assert (fault, magic, memory, clock_hz, contexts) == (0, b"RTA1", MEMORY, 50_000_000, 8)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def the_identity_is_read(dut):
    host = await Host(dut).power_on()
    assert await host.access("MAGIC") == SHELL["constants"]["MAGIC_VALUE"][0]
    await check_identity(host)


@cocotb.test(timeout_time=10, timeout_unit="ms")
async def the_sample_capture_plays(dut):
    host = await Host(dut).power_on()
    played = [
        (command, result) for command, result in records()
        if command[0] != DOWNLOAD and not (command[0] == TRACE and command[53] == HITS_COST)
    ]
    answers = await host.run(b"".join(command for command, _ in played), len(played))
    for (command, result), (fault, data) in zip(played, answers, strict=True):
        hits = struct.unpack_from("<Q", command, 40)[0] if command[0] == TRACE else 0
        assert (fault, host.load(hits, len(result)) if hits else data) == (0, result)


@cocotb.test(skip=not IS_HOSTILE, timeout_time=10, timeout_unit="ms")
async def interleaved_reads_reach_their_owners(dut):
    host = await Host(dut).power_on()
    data = bytes(7 * i % 251 for i in range(2048))
    await host.store(0x100, data)
    answers = await host.run(packet(DOWNLOAD, struct.pack("<QQ", 0x100, 2048)) + 3 * (
        packet(DOWNLOAD, struct.pack("<QQ", 0x100, 512))
        + packet(UPLOAD, struct.pack("<Q8x", 0x1000) + data[:496])), 7)
    assert answers == [(0, data)] + 3 * [(0, data[:512]), (0, b"")]
    assert int(dut.overtakes.value) > 0


@cocotb.test(skip=not IS_HOSTILE, timeout_time=10, timeout_unit="ms")
async def error_responses_are_named_and_an_abort_recovers(dut):
    host = await Host(dut).power_on()
    await host.store(0x100, bytes(256))
    for bad, fault, address in (
        (0x120, FAULT_BUS, 0x120),
        (0x420, FAULT_BUS, 0x400),
        (SUBMISSIONS, SHELL["faults"]["SUBMISSION_BUS"][0], SUBMISSIONS),
        (COMPLETIONS, SHELL["faults"]["COMPLETION_BUS"][0], COMPLETIONS),
    ):
        dut.bad_address.value = RAM + bad
        await host.send(packet(COPY, struct.pack("<QQQ8x", 0x400, 256, 0x100)))
        await host.sleep(4)
        assert await host.access("FAULT") == fault
        assert await host.access("FAULT_ADDRESS_LOW") == address
        await host.restart()
    await check_identity(host)


@cocotb.test(timeout_time=10, timeout_unit="ms")
async def an_abort_in_mid_burst_leaves_the_bus_usable(dut):
    host = await Host(dut).power_on()
    await host.store(0x1000, bytes(2048))
    for clocks in range(10, 400, 67):
        await host.send(packet(COPY, struct.pack("<QQQ8x", 0x2000, 2048, 0x1000)))
        await ClockCycles(dut.sys_clk, clocks)
        await host.restart()
    await check_identity(host)
