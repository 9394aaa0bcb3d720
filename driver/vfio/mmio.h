/* SPDX-License-Identifier: MIT */
/* Registers, and the memory that a device shares, with the ordering that Linux's readl() gives. */
#ifndef RTA_VFIO_MMIO_H
#define RTA_VFIO_MMIO_H

#include <stddef.h>
#include <stdint.h>

/* Later accesses to memory see all that the device wrote before it changed the register. */
uint32_t rta_mmio_read(const void *registers, unsigned int offset);

/* Earlier accesses to memory are complete before the device sees the value. */
void rta_mmio_write(void *registers, unsigned int offset, uint32_t value);

/*
 * Copies aligned 64-bit words, one by one. UIO maps its region as device memory, where Arm faults
 * on the unaligned accesses that memcpy() may make.
 */
void rta_mmio_copy(volatile void *dest, const volatile void *source, size_t size);

#endif
