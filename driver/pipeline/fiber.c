// SPDX-License-Identifier: MIT
#include "pipeline/fiber.h"

#include <stdlib.h>

#include "base/util.h"

/* These are weak because a sanitized program may use a library that was built without. */
#define WEAK __attribute__((weak, visibility("default")))

WEAK void __sanitizer_start_switch_fiber(void **fake_stack, const void *stack, size_t size);
WEAK void __sanitizer_finish_switch_fiber(void *fake_stack, const void **stack, size_t *size);
WEAK void __asan_unpoison_memory_region(const volatile void *address, size_t size);
WEAK void *__tsan_get_current_fiber(void);
WEAK void *__tsan_create_fiber(unsigned int flags);
WEAK void __tsan_destroy_fiber(void *fiber);
WEAK void __tsan_switch_to_fiber(void *fiber, unsigned int flags);

/* ASan gives the bounds of the stack that was left, which is how we learn the thread's own. */
static inline void arrive(struct rta_fiber *fiber)
{
	if (unlikely(__sanitizer_finish_switch_fiber))
		__sanitizer_finish_switch_fiber(fiber->asan_stack, &fiber->resumed_by->stack,
						&fiber->resumed_by->stack_size);
}

#ifdef HAVE_BOOST_CONTEXT

/* Boost.Context's assembly routines. Its header for them is C++. */
struct transfer {
	void *context; /* that was left */
	void *data;
};

struct transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t size, void (*run)(struct transfer));

static void begin(struct transfer transfer)
{
	struct rta_fiber *fiber = transfer.data;

	fiber->resumed_by->context = transfer.context;
	arrive(fiber);
	fiber->run(fiber);
}

static void make_context(struct rta_fiber *fiber, void *stack)
{
	fiber->context = make_fcontext((char *)stack + fiber->stack_size, fiber->stack_size, begin);
}

static inline __attribute__((always_inline)) void swap(struct rta_fiber *from, struct rta_fiber *to)
{
	void *left = jump_fcontext(to->context, to).context;

	from->resumed_by->context = left;
}

#else

static void begin(struct rta_fiber *fiber)
{
	arrive(fiber);
	fiber->run(fiber);
}

/* POSIX allows only arguments of type int, but glibc passes whole pointers. */
static void make_context(struct rta_fiber *fiber, void *stack)
{
	getcontext(&fiber->context);
	fiber->context.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = fiber->stack_size };
	fiber->context.uc_link = NULL;
	makecontext(&fiber->context, (void (*)(void))begin, 1, fiber);
}

static inline __attribute__((always_inline)) void swap(struct rta_fiber *from, struct rta_fiber *to)
{
	swapcontext(&from->context, &to->context);
}

#endif

void rta_fiber_init(struct rta_fiber *fiber, void *stack, size_t stack_size,
		    void (*run)(struct rta_fiber *fiber))
{
	*fiber = (struct rta_fiber){ .run = run, .stack = stack, .stack_size = stack_size };
	if (__tsan_create_fiber)
		fiber->tsan_fiber = __tsan_create_fiber(0);
	make_context(fiber, stack);
}

void rta_fiber_release(struct rta_fiber *fiber)
{
	/* The frames that never returned are still poisoned. */
	if (__asan_unpoison_memory_region)
		__asan_unpoison_memory_region(fiber->stack, fiber->stack_size);
	if (__tsan_destroy_fiber)
		__tsan_destroy_fiber(fiber->tsan_fiber);
}

/* Without a place to keep @asan_stack, ASan frees it. */
static inline __attribute__((always_inline)) void leave(struct rta_fiber *from,
							struct rta_fiber *to, void **asan_stack)
{
	to->resumed_by = from;
	if (unlikely(__sanitizer_start_switch_fiber))
		__sanitizer_start_switch_fiber(asan_stack, to->stack, to->stack_size);
	if (unlikely(__tsan_switch_to_fiber)) {
		from->tsan_fiber = __tsan_get_current_fiber();
		__tsan_switch_to_fiber(to->tsan_fiber, 0);
	}
	swap(from, to);
}

void rta_fiber_switch(struct rta_fiber *from, struct rta_fiber *to)
{
	leave(from, to, &from->asan_stack);
	arrive(from);
}

void rta_fiber_exit(struct rta_fiber *from, struct rta_fiber *to)
{
	leave(from, to, NULL);
	abort();
}
