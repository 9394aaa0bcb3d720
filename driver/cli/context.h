/* SPDX-License-Identifier: MIT */
/* What most subcommands share: a device, a scene on it, and the options that choose them. */
#ifndef CLI_CONTEXT_H
#define CLI_CONTEXT_H

#include "render/arguments.h"
#include "render/materials.h"

struct context {
	/* From the command line. */
	const char *device_name;
	const char *device_option; /* for a subcommand to add to that name, or NULL */
	bool verify;
	const char *scene_path; /* NULL for the built-in scene */
	bool scene_is_optional;
	struct rta_model_options model_options;
	uint32_t build_flags;
	bool json;

	struct rta_model model;
	struct materials materials;
	double read_seconds;
	struct rta_device *device, *soft;
	struct rta_scene scene, soft_scene;
};

/* Each takes the context as its input. */
extern const struct argp device_argp; /* --device and --verify */
extern const struct argp scene_argp;  /* SCENE, --prefer and --keep-axes */
extern const struct argp alpha_argp;  /* --alpha-masks */
extern const struct argp json_argp;   /* --json */

/* The steps, in their order. A subcommand takes those that it needs. */
int context_read_model(struct context *context, struct rta_error *error);
int context_open_device(struct context *context, struct rta_error *error);
int context_load_scene(struct context *context, struct rta_error *error);

/* Those three. */
int context_start(struct context *context, struct rta_error *error);

/* Puts the scene on a software device of its own, whichever device was chosen. */
int context_load_scene_on_soft(struct context *context, struct rta_error *error);

const char *context_device_name(const struct context *context);
bool context_is_on_rtl(const struct context *context);

/* How many rays to trace between two looks at the progress bar. */
uint32_t context_batch_size(const struct context *context);

/* After any step, failed or not. */
void context_end(struct context *context);

#endif
