/* SPDX-License-Identifier: MIT */
/*
 * Switching between stacks within a thread. The switch is Boost.Context's, or without that
 * glibc's, which makes a system call. Sanitizers are told of it, if the program has one.
 */
#ifndef RTA_PIPELINE_FIBER_H
#define RTA_PIPELINE_FIBER_H

#include "config.h"

#include <stddef.h>
#include <ucontext.h>

/* Zeros stand for the thread's own stack. */
struct rta_fiber {
#ifdef HAVE_BOOST_CONTEXT
	void *context;
#else
	ucontext_t context;
#endif
	struct rta_fiber *resumed_by;
	void (*run)(struct rta_fiber *fiber);
	const void *stack; /* its lowest address */
	size_t stack_size;
	void *asan_stack, *tsan_fiber;
};

/* The first switch to @fiber calls @run, which must end with rta_fiber_exit(). */
void rta_fiber_init(struct rta_fiber *fiber, void *stack, size_t stack_size,
		    void (*run)(struct rta_fiber *fiber));

/* Follows a fiber's exit, before its stack is used again. */
void rta_fiber_release(struct rta_fiber *fiber);

/* @from is the caller's. This returns when something switches back to it. */
void rta_fiber_switch(struct rta_fiber *from, struct rta_fiber *to);

_Noreturn void rta_fiber_exit(struct rta_fiber *from, struct rta_fiber *to);

#endif
