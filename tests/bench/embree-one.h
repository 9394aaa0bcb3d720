/* SPDX-License-Identifier: MIT */
/* Embree's header and its calls for one ray, alike in versions 3 and 4. */
#ifndef TESTS_BENCH_EMBREE_ONE_H
#define TESTS_BENCH_EMBREE_ONE_H

#include "config.h"

#ifdef HAVE_EMBREE4_RTCORE_H

#include <embree4/rtcore.h>

#define EMBREE_ONE(query, scene, ray) rtc##query##1(scene, ray, NULL)

#else

#include <embree3/rtcore.h>

#define EMBREE_ONE(query, scene, ray)                 \
	({                                            \
		struct RTCIntersectContext context_;  \
                                                      \
		rtcInitIntersectContext(&context_);   \
		rtc##query##1(scene, &context_, ray); \
	})

#endif
#endif
