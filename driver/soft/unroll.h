/* SPDX-License-Identifier: MIT */
/* Loops for the kernels. */
#ifndef RTA_SOFT_UNROLL_H
#define RTA_SOFT_UNROLL_H

/* Arrays of vectors stay in registers only if all is inlined and all loops are unrolled. */
#define always_inline inline __attribute__((always_inline))
#define noinline __attribute__((noinline))
#define unrolled_for _Pragma("GCC unroll 32") for
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name. */
#define for_each_axis(axis) unrolled_for(int axis = 0; (axis) < 3; (axis)++)
#define for_each_bit(bit, set)                                          \
	for (unsigned int bit##s_left = (set), bit;                     \
	     bit##s_left && ((bit) = __builtin_ctz(bit##s_left), true); \
	     bit##s_left &= bit##s_left - 1)

#endif
