// SPDX-License-Identifier: MIT
#include "vfio/mmio.h"

#include <stdatomic.h>

/* C11's fences order accesses only among processors, and a device is outside that domain. */
static void io_barrier(void)
{
#if defined(__aarch64__)
	__asm__ volatile("dmb osh" ::: "memory");
#elif defined(__arm__) && __ARM_ARCH >= 7
	__asm__ volatile("dsb sy" ::: "memory");
#elif defined(__riscv)
	__asm__ volatile("fence iorw, iorw" ::: "memory");
#else
	atomic_thread_fence(memory_order_seq_cst);
#endif
}

uint32_t rta_mmio_read(const void *registers, unsigned int offset)
{
	uint32_t value = ((const volatile uint32_t *)registers)[offset / sizeof(value)];

	io_barrier();
	return value;
}

void rta_mmio_write(void *registers, unsigned int offset, uint32_t value)
{
	io_barrier();
	((volatile uint32_t *)registers)[offset / sizeof(value)] = value;
}

void rta_mmio_copy(volatile void *dest, const volatile void *source, size_t size)
{
	const volatile uint64_t *from = source;
	volatile uint64_t *to = dest;

	for (size_t i = 0; i < size / sizeof(*to); i++)
		to[i] = from[i];
}
