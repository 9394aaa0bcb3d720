/* SPDX-License-Identifier: MIT */
/* Floats as a Verilated model's ports hold them. */
#ifndef TESTS_HW_BITS_H
#define TESTS_HW_BITS_H

#include <cstdint>
#include <cstring>

inline uint32_t to_bits(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

inline float to_float(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

#endif
