// SPDX-License-Identifier: MIT
/* How the software device's cost grows with triangles, instances and candidates along a ray. */
#include "models.h"
#include "ours.h"
#include "render/random.h"

#define MILLION 1e6
#define GROWTH 10
#define TRIANGLES 1000000
#define INSTANCES 100000
#define CANDIDATES 100
#define CANDIDATE_RAYS 256

typedef void scene_maker(struct rta_model *model, uint32_t count);

/* Rough hills of about @count triangles. */
static void make_terrain(struct rta_model *model, uint32_t count)
{
	make_height_field(model, (uint32_t)ceil(sqrt(count / 2.0)), 1);
}

/* Small terrains, rotated and scattered through a cube. */
static void make_crowd(struct rta_model *model, uint32_t count)
{
	double side = 20 * cbrt(count);
	uint64_t seed = 1;

	make_terrain(model, 32);
	free(model->instances);
	model->instances = must_allocate(count, sizeof(*model->instances));
	model->instance_count = count;
	for (uint32_t i = 0; i < count; i++) {
		float(*transform)[4] = model->instances[i].transform;
		struct vec angle = vec_on_circle(random_fraction(&seed));

		vec_store(transform[0], vec(angle.x, 0, angle.y));
		vec_store(transform[1], vec(0, 1, 0));
		vec_store(transform[2], vec(-angle.y, 0, angle.x));
		for (int axis = 0; axis < 3; axis++)
			transform[axis][3] = (float)(side * random_fraction(&seed));
	}
}

static void grow_build(struct race_options *options, struct rta_device *device, const char *name,
		       scene_maker *make, uint32_t count, const char *note)
{
	struct our_build builds[2];
	struct runner runners[2];
	struct rta_model models[2];
	double elements[2];

	if (!row_is_wanted(options, name))
		return;
	for (int i = 0; i < 2; i++) {
		make(&models[i], i ? GROWTH * count : count);
		elements[i] = (double)MAX(model_triangles(&models[i]), models[i].instance_count);
		runners[i] = our_build_create(&builds[i], device, &models[i], 0);
	}
	race(options, runners, 2);
	report(options, name, "ns each", runners[1].seconds / elements[1] * 1e9,
	       runners[0].seconds / elements[0] * 1e9, note);
	for (int i = 0; i < 2; i++) {
		our_build_destroy(&builds[i]);
		rta_model_free(&models[i]);
	}
}

/* Rays that each pass through every one of some triangles that are not opaque. */
struct layers {
	struct rta_device *device;
	struct rta_buffer *model;
	struct rta_ray rays[CANDIDATE_RAYS];
	uint64_t count, seen;
};

static void make_layers(struct layers *layers, struct rta_device *device, uint32_t count,
			float spacing)
{
	float(*corners)[3] = must_allocate(3 * (size_t)count, sizeof(*corners));
	const struct rta_mesh mesh = { .positions = corners[0],
				       .vertex_count = 3 * count,
				       .triangle_count = count };
	uint64_t seed = 1;

	for (uint32_t i = 0; i < 3 * count; i++) {
		uint32_t layer = i / 3;

		vec_store(corners[i],
			  vec(i % 3 == 1 ? 4 : 0, i % 3 == 2 ? 4 : 0, spacing * (float)layer));
	}
	*layers = (struct layers){ .device = device, .count = count };
	must(rta_build_scene(device, &mesh, 1, &layers->model, &last_error));
	free(corners);
	for (int i = 0; i < CANDIDATE_RAYS; i++) {
		layers->rays[i] = (struct rta_ray){ { 0, 0, -3 }, 0, { 0, 0, 1 }, INFINITY };
		for (int axis = 0; axis < 2; axis++)
			layers->rays[i].origin[axis] = (float)(0.5 + random_fraction(&seed));
	}
}

static enum rta_verdict count_and_ignore(struct rta_shader *shader)
{
	((struct layers *)rta_shader_context(shader))->seen++;
	return RTA_IGNORE_HIT;
}

static void dispatch_layers(void *context)
{
	static const struct rta_hit_group group = { .any_hit = count_and_ignore };
	struct layers *layers = context;
	const struct rta_dispatch_desc desc = {
		.batch = { .scene = rta_buffer_address(layers->model),
			   .rays = layers->rays,
			   .count = CANDIDATE_RAYS },
		.hit_groups = { .records = &group, .count = 1 },
		.context = layers,
	};

	layers->seen = 0;
	must(rta_dispatch(layers->device, &desc, &last_error));
	if (layers->seen != layers->count * CANDIDATE_RAYS)
		errx(EXIT_FAILURE, "the any-hit shader did not see each candidate once");
}

static void grow_candidates(struct race_options *options, struct rta_device *device,
			    const char *name, float spacing)
{
	struct layers layers[2];
	struct runner runners[2];

	if (!row_is_wanted(options, name))
		return;
	for (int i = 0; i < 2; i++) {
		make_layers(&layers[i], device, i ? GROWTH * CANDIDATES : CANDIDATES, spacing);
		runners[i] = (struct runner){ .run = dispatch_layers, .context = &layers[i] };
	}
	race(options, runners, 2);
	report(options, name, "us a ray", runners[1].seconds / CANDIDATE_RAYS * MILLION,
	       runners[0].seconds / CANDIDATE_RAYS * MILLION, "1,000 against 100");
	for (int i = 0; i < 2; i++)
		rta_buffer_destroy(layers[i].model);
}

int main(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &race_argp }, { 0 } };
	static const struct argp argp = {
		.doc = "Time the software device at one size against a tenth of that size.",
		.children = children,
	};
	struct race_options options = { 0 };
	struct rta_device *device;

	argp_parse(&argp, argc, argv, 0, NULL, &options);
	device = open_soft(1, NULL);
	grow_candidates(&options, device, "candidates_coincident", 0);
	grow_candidates(&options, device, "candidates_spread", 1);

	/* These runs are long enough to average out any disturbance. */
	options.rounds = MIN(options.rounds, 2);
	grow_build(&options, device, "triangles", make_terrain, TRIANGLES, "10 million against 1");
	grow_build(&options, device, "instances", make_crowd, INSTANCES, "1 million against 0.1");
	end_report(&options);
	rta_device_close(device);
	return 0;
}
