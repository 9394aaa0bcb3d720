/* SPDX-License-Identifier: MIT */
/* For compressing vectors: byte i of entry n is the number of the i-th bit that is set in n. */
#ifndef RTA_SOFT_VECTOR_SET_BITS_H
#define RTA_SOFT_VECTOR_SET_BITS_H

/* From the highest bit down, each bit that is set puts its number in front of the list. */
#define SET_BITS_0(list) (list), (list) << 8
#define SET_BITS_1(list) SET_BITS_0(list), SET_BITS_0((list) << 8 | 1)
#define SET_BITS_2(list) SET_BITS_1(list), SET_BITS_1((list) << 8 | 2)
#define SET_BITS_3(list) SET_BITS_2(list), SET_BITS_2((list) << 8 | 3)
#define SET_BITS_4(list) SET_BITS_3(list), SET_BITS_3((list) << 8 | 4)
#define SET_BITS_5(list) SET_BITS_4(list), SET_BITS_4((list) << 8 | 5)
#define SET_BITS_6(list) SET_BITS_5(list), SET_BITS_5((list) << 8 | 6)
#define SET_BITS_7(list) SET_BITS_6(list), SET_BITS_6((list) << 8 | 7)

static const uint64_t rta_soft_set_bits[256] = { SET_BITS_7(0ULL) };

#endif
