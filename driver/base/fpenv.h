/* SPDX-License-Identifier: MIT */
/*
 * The floating-point mode that builders and kernels run in, whatever the caller
 * has set: nearest-even, no traps, and subnormals flushed where the processor
 * can do that. The compiler does not know that these calls affect arithmetic,
 * so do the work between them in a function that is not inlined.
 */
#ifndef RTA_BASE_FPENV_H
#define RTA_BASE_FPENV_H

#include <stdint.h>

#if defined(__x86_64__)

#include <xmmintrin.h>

#define RTA_FPENV_FLUSHES 1

typedef uint32_t rta_fpenv;

static inline rta_fpenv rta_fpenv_enter(void)
{
	enum {
		DENORMALS_ARE_ZERO = 0x40
	};
	rta_fpenv saved = _mm_getcsr();
	/* Keeping the sticky flags makes the switch cheaper. */
	rta_fpenv wanted =
		(saved & _MM_EXCEPT_MASK) | _MM_MASK_MASK | _MM_FLUSH_ZERO_ON | DENORMALS_ARE_ZERO;

	if (wanted != saved)
		_mm_setcsr(wanted);
	return saved;
}

static inline void rta_fpenv_leave(rta_fpenv saved)
{
	_mm_setcsr(saved);
}

#elif defined(__aarch64__)

#define RTA_FPENV_FLUSHES 1

typedef struct {
	uint64_t control, status;
} rta_fpenv;

static inline rta_fpenv rta_fpenv_enter(void)
{
	const uint64_t flush_to_zero = 1 << 24;
	rta_fpenv saved;

	__asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(saved.control), "=r"(saved.status));
	__asm__ volatile("msr fpcr, %0" : : "r"(flush_to_zero) : "memory");
	return saved;
}

static inline void rta_fpenv_leave(rta_fpenv saved)
{
	__asm__ volatile("msr fpcr, %0; msr fpsr, %1"
			 :
			 : "r"(saved.control), "r"(saved.status)
			 : "memory");
}

#else

#include <fenv.h>

#define RTA_FPENV_FLUSHES 0

typedef fenv_t rta_fpenv;

static inline rta_fpenv rta_fpenv_enter(void)
{
	rta_fpenv saved;

	fegetenv(&saved);
	fesetenv(FE_DFL_ENV);
	return saved;
}

static inline void rta_fpenv_leave(rta_fpenv saved)
{
	fesetenv(&saved);
}

#endif
#endif
