// SPDX-License-Identifier: MIT
/*
 * Prints digests of a device's results on seeded scenes, which hashes.txt holds
 * for every compiler, host and device. Scenes cycle through the floating-point
 * modes, and the library must leave each mode as it found it.
 *
 * usage: hashes DEVICE FIRST-MODE [SCENES]
 */
#include <fenv.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../support/generate.h"
#include "../support/support.h"
#include "base/util.h"
#include "script.h"

#define FIRST_SEED (2 * LEVEL_FORMATS)
#define SCENES 24
#define PRIMITIVES 120
#define RAYS 24

/* The processor's whole floating-point state, and the bits in it that flush subnormals. */
#if defined(__x86_64__)
#define FLUSH_BITS 0x8040
#define read_state() __builtin_ia32_stmxcsr()
#define write_control(bits) __builtin_ia32_ldmxcsr(bits)
#elif defined(__aarch64__)
#define FLUSH_BITS (1 << 24)
static uint64_t read_state(void)
{
	uint64_t control, status;

	__asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status));
	return status << 32 | control;
}
#define write_control(bits) __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)(uint32_t)(bits)))
#else
#define FLUSH_BITS 0
#define read_state() ((uint64_t)fegetround() << 32 | fetestexcept(FE_ALL_EXCEPT))
#define write_control(bits) ((void)0)
#endif

static const struct mode {
	int rounding;
	bool flush, trap;
	int raised;
} modes[] = {
	{ FE_TONEAREST, false, false, 0 },
	{ FE_UPWARD, false, false, FE_DIVBYZERO },
	{ FE_DOWNWARD, false, true, 0 },
	{ FE_TOWARDZERO, true, false, FE_INEXACT },
};

static uint64_t enter(const struct mode *mode)
{
	fesetenv(FE_DFL_ENV);
	fesetround(mode->rounding);
	feraiseexcept(mode->raised);
	if (mode->flush)
		write_control(read_state() | FLUSH_BITS);
	if (mode->trap)
		feenableexcept(FE_ALL_EXCEPT);
	return read_state();
}

static void leave(uint64_t state, const char *what)
{
	if (read_state() != state)
		errx(EXIT_FAILURE,
		     "%s changed the floating-point state from %#" PRIx64 " to %#" PRIx64, what,
		     state, (uint64_t)read_state());
	fesetenv(FE_DFL_ENV);
}

#define IN_MODE(mode, statement)              \
	do {                                  \
		uint64_t state = enter(mode); \
		statement;                    \
		leave(state, #statement);     \
	} while (0)

static uint64_t hash_shaders(const struct built_scene *built, const struct mode *mode,
			     const struct generated_trace *trace)
{
	const struct rta_ray_batch batch = { .scene = built->address,
					     .rays = trace->rays,
					     .count = trace->desc.count,
					     .ray_format = RTA_RAYS_LONG };
	uint64_t digests[2 * RAYS], digest;
	struct rta_hit hits[2 * RAYS];

	IN_MODE(mode, digest = script_dispatch(built->device, &batch, digests, hits));
	note(&digest, digests, batch.count * sizeof(*digests));
	note(&digest, hits, batch.count * sizeof(*hits));
	return digest;
}

static void hash_traces(const struct built_scene *built, const struct mode *mode,
			const struct ref_scene *scene, uint64_t seed)
{
	struct random random = random_stream(seed, 100);
	uint64_t digest = 0, shaders = 0;

	for (unsigned int kind = 0; kind < RELEASE_1_TRACE_KINDS; kind++) {
		struct generated_trace trace;
		void *hits;

		generate_trace(&trace, scene, scene_level(seed), kind, RAYS, &random);
		trace.desc.scene = built->address;
		hits = must_calloc(rta_hits_size(&trace.desc), 1);
		IN_MODE(mode,
			MUST(rta_trace(built->device, &trace.desc, trace.rays, hits, &error)));
		note(&digest, hits, rta_hits_size(&trace.desc));
		if (kind == LONG_RAYS_TRACE)
			shaders = hash_shaders(built, mode, &trace);
		free(hits);
		free(trace.rays);
	}
	printf("seed %" PRIu64 " traces %016" PRIx64 " shaders %016" PRIx64 "\n", seed, digest,
	       shaders);
}

static void hash_scene(struct rta_device *device, const struct mode *mode, uint64_t seed)
{
	struct built_scene built;
	struct scene_model model;
	struct scene scene;

	generate_scene(&scene, seed, 0, PRIMITIVES);
	scene_model_init(&model, &scene);
	IN_MODE(mode, scene_build(&built, device, &scene, seed & ROUTE_ALL));
	if (scene_level(seed) == LEVEL_UPDATES) {
		scene_model_free(&model);
		scene_free(&scene);
		generate_scene(&scene, seed, 1, PRIMITIVES);
		scene_model_init(&model, &scene);
		IN_MODE(mode, scene_refit(&built, &scene));
	}
	hash_traces(&built, mode, &model.scene, seed);
	IN_MODE(mode, built_scene_free(&built));
	scene_model_free(&model);
	scene_free(&scene);
}

int main(int argc, char **argv)
{
	struct rta_device *device;
	unsigned long first, scenes;

	if (argc < 3 || argc > 4)
		errx(2, "usage: hashes DEVICE FIRST-MODE [SCENES]");
	first = strtoul(argv[2], NULL, 10);
	scenes = argc > 3 ? strtoul(argv[3], NULL, 10) : SCENES;

	/* The device's threads inherit this mode. */
	IN_MODE(&modes[first % ARRAY_SIZE(modes)], device = open_if_supported(argv[1]));
	if (!device)
		return EXIT_SKIPPED;
	for (unsigned long i = 0; i < scenes; i++)
		hash_scene(device, &modes[(first + i) % ARRAY_SIZE(modes)], FIRST_SEED + i);
	rta_device_close(device);
	return EXIT_SUCCESS;
}
