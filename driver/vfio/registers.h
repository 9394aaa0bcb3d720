/* SPDX-License-Identifier: MIT */
/* The registers of rta_soc. Generated from hw/rtl/soc/registers.toml by "make registers". */
#ifndef RTA_VFIO_REGISTERS_H
#define RTA_VFIO_REGISTERS_H

/* clang-format off */

/* What MAGIC reads: "RTAS". */
#define RTA_SOC_MAGIC_VALUE 0x53415452u

/* What VERSION reads. Additions leave it as it is. */
#define RTA_SOC_VERSION_VALUE 0x1u

/* The size of the register block. */
#define RTA_SOC_REGISTER_BYTES 0x1000u

/* The window's base and size are multiples of this. */
#define RTA_SOC_WINDOW_ALIGNMENT 0x1000u

/* A ring's address is a multiple of this, and its size at least this. */
#define RTA_SOC_RING_ALIGNMENT 0x100u

/* The class code by which the driver finds a PCI card. */
#define RTA_SOC_PCI_CLASS 0x120000u

/* The subsystem ID that such a card must also have. */
#define RTA_SOC_PCI_SUBSYSTEM 0x7274u

/* MAGIC_VALUE. */
#define RTA_SOC_MAGIC 0x00

/* VERSION_VALUE. The core's own identity is the answer to a query command. */
#define RTA_SOC_VERSION 0x04

/* How the shell was built. */
#define RTA_SOC_FEATURES 0x08
#define RTA_SOC_FEATURES_ADDRESS_BITS(word) ((word) >> 0 & 0xff) /* The width of a bus address. */
#define RTA_SOC_FEATURES_MEMORY_BITS(word) ((word) >> 8 & 0xff) /* MEMORY_SIZE may be up to 2 to this power. */
#define RTA_SOC_FEATURES_DATA_BYTES(word) ((word) >> 16 & 0xff) /* The width of the bus. */

/* Write one bit at a time. */
#define RTA_SOC_CONTROL 0x10
#define RTA_SOC_CONTROL_START (1u << 0) /* Checks the set-up registers and runs, with every head and tail at 0. */
#define RTA_SOC_CONTROL_ABORT (1u << 1) /* Clears FAULT, lets the bus go quiet, resets the core and stops. */

/* The shell is stopped when this is 0. */
#define RTA_SOC_STATUS 0x14
#define RTA_SOC_STATUS_RUNNING (1u << 0) /* Between START and ABORT. */
#define RTA_SOC_STATUS_DRAINING (1u << 1) /* ABORT is waiting for the bus. */
#define RTA_SOC_STATUS_BUSY (1u << 2) /* The core is running a command. */

/* Each bit is a condition that clears with its cause, so there is nothing to acknowledge. */
#define RTA_SOC_INTERRUPT_STATUS 0x18
#define RTA_SOC_INTERRUPT_STATUS_COMPLETION (1u << 0) /* The completion ring holds a DONE or FAULT, or is half full. */
#define RTA_SOC_INTERRUPT_STATUS_SUBMISSION (1u << 1) /* The submission ring is at least half empty. */
#define RTA_SOC_INTERRUPT_STATUS_FAULT (1u << 2) /* FAULT is not 0. */

/* The bits of INTERRUPT_STATUS that raise the interrupt. ABORT clears it. */
#define RTA_SOC_INTERRUPT_MASK 0x1c

/* The bus address of device address 0. */
#define RTA_SOC_WINDOW_BASE_LOW 0x20

/* Its upper half. */
#define RTA_SOC_WINDOW_BASE_HIGH 0x24

/* The bytes from there that the device may touch. */
#define RTA_SOC_WINDOW_SIZE 0x28

/* The bytes from there that commands and BVHs may touch: a multiple of 64. */
#define RTA_SOC_MEMORY_SIZE 0x2c

/* The device address of the ring of commands. */
#define RTA_SOC_SUBMISSION_ADDRESS 0x30

/* Its bytes: a power of two. */
#define RTA_SOC_SUBMISSION_SIZE 0x34

/* The bytes that the core has taken. */
#define RTA_SOC_SUBMISSION_HEAD 0x38

/* The doorbell: the bytes that the host has put in. */
#define RTA_SOC_SUBMISSION_TAIL 0x3c

/* The device address of the ring of completions and their data. */
#define RTA_SOC_COMPLETION_ADDRESS 0x40

/* Its bytes: a power of two. */
#define RTA_SOC_COMPLETION_SIZE 0x44

/* The bytes that the host has taken. */
#define RTA_SOC_COMPLETION_HEAD 0x48

/* The bytes that the device has put in, and whose writes have had their response. */
#define RTA_SOC_COMPLETION_TAIL 0x4c

/* 0, the core's enum rta_fault, or else the first of the shell's faults. */
#define RTA_SOC_FAULT 0x50

/* Where the fault was. */
#define RTA_SOC_FAULT_ADDRESS_LOW 0x54

/* Its upper half. */
#define RTA_SOC_FAULT_ADDRESS_HIGH 0x58

/* All clocks. Like the other counters, it runs from reset and wraps. */
#define RTA_SOC_CLOCKS 0x60

/* Clocks with STATUS.BUSY. */
#define RTA_SOC_BUSY_CLOCKS 0x64

/* Clocks in which data moved or a ray advanced. If it stands still, the device has hung. */
#define RTA_SOC_ACTIVE_CLOCKS 0x68

/* Commands that have ended. */
#define RTA_SOC_COMMANDS 0x6c

/* Beats on the R channel. */
#define RTA_SOC_READ_BEATS 0x70

/* Beats on the W channel. */
#define RTA_SOC_WRITE_BEATS 0x74

#define RTA_SOC_FAULT_REGISTER 0x100
#define RTA_SOC_FAULT_WINDOW 0x101
#define RTA_SOC_FAULT_SUBMISSION_RING 0x102
#define RTA_SOC_FAULT_COMPLETION_RING 0x103
#define RTA_SOC_FAULT_SUBMISSION_TAIL 0x104
#define RTA_SOC_FAULT_COMPLETION_HEAD 0x105
#define RTA_SOC_FAULT_SUBMISSION_BUS 0x106
#define RTA_SOC_FAULT_COMPLETION_BUS 0x107

/* X(code, cause) for each of the shell's faults. */
#define RTA_SOC_FAULTS(X) \
	X(RTA_SOC_FAULT_REGISTER, "a register write that is not allowed") \
	X(RTA_SOC_FAULT_WINDOW, "a window or memory size that is misaligned or too large") \
	X(RTA_SOC_FAULT_SUBMISSION_RING, "a submission ring misshapen or outside the window") \
	X(RTA_SOC_FAULT_COMPLETION_RING, "a completion ring misshapen or outside the window") \
	X(RTA_SOC_FAULT_SUBMISSION_TAIL, "a submission tail misaligned or out of range") \
	X(RTA_SOC_FAULT_COMPLETION_HEAD, "a completion head misaligned or out of range") \
	X(RTA_SOC_FAULT_SUBMISSION_BUS, "a bus error in the submission ring") \
	X(RTA_SOC_FAULT_COMPLETION_BUS, "a bus error in the completion ring")

/* clang-format on */

#endif
