// SPDX-License-Identifier: MIT
/*
 * usage: path-tracer pipeline|query
 *
 * Renders a field of a million triangles on whatever Vulkan offers. Prints the CPU seconds of the
 * fastest of three pictures, in all threads, and the mean brightness.
 */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "rig.h"

#define SIDE 384
#define PICTURES 3
/* A ground of two triangles, under a grid of bumpy balls. */
#define BALLS 16
#define BALL_STEPS 45
#define TRIANGLES (2 + 2 * BALLS * BALLS * BALL_STEPS * BALL_STEPS)

static void ball_point(int ball, int u, int v, float *point)
{
	double around = 2 * M_PI * u / BALL_STEPS, down = M_PI * v / BALL_STEPS;
	double radius = 0.4 + 0.08 * sin(5 * around + ball) * sin(6 * down);
	int column = ball % BALLS - BALLS / 2, row = ball / BALLS - BALLS / 2;

	point[0] = column + radius * sin(down) * cos(around);
	point[1] = 0.4 + 0.4 * (ball * 7 % 5) + radius * cos(down);
	point[2] = row + radius * sin(down) * sin(around);
}

static struct buffer *make_vertices(struct rig *rig)
{
	static const int corners[6][2] = { { 0, 0 }, { 1, 0 }, { 0, 1 },
					   { 1, 0 }, { 1, 1 }, { 0, 1 } };
	struct buffer *buffer = rig_buffer(rig, NULL, TRIANGLES * sizeof(float[3][3]));
	float(*point)[3] = buffer->data;

	for (int k = 0; k < 6; k++, point++) {
		(*point)[0] = 24 * corners[k][0] - 12;
		(*point)[2] = 24 * corners[k][1] - 12;
	}
	for (int ball = 0; ball < BALLS * BALLS; ball++)
		for (int quad = 0; quad < BALL_STEPS * BALL_STEPS; quad++)
			for (int k = 0; k < 6; k++)
				ball_point(ball, quad % BALL_STEPS + corners[k][0],
					   quad / BALL_STEPS + corners[k][1], *point++);
	return buffer;
}

static VkPipeline make_pipeline(struct rig *rig, struct tables *tables)
{
	const VkPipelineShaderStageCreateInfo stages[] = {
		rig_shader(rig, "path-tracer.glsl", VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL),
		rig_shader(rig, "path-tracer.glsl", VK_SHADER_STAGE_MISS_BIT_KHR, NULL),
		rig_shader(rig, "path-tracer.glsl", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, NULL),
	};
	const VkRayTracingShaderGroupCreateInfoKHR groups[] = {
		general_group(0), general_group(1), hit_group(2, NO_SHADER, NO_SHADER)
	};
	VkPipeline pipeline = rig_pipeline(rig, PIPELINE_OF(stages, groups, 1));

	if (!pipeline)
		exit(EXIT_FAILURE);
	tables->generation = TABLE(rig, pipeline, { 0, 0 });
	tables->miss = TABLE(rig, pipeline, { 1, 0 });
	tables->hit = TABLE(rig, pipeline, { 2, 0 });
	return pipeline;
}

int main(int argc, char **argv)
{
	const bool with_query = argc == 2 && !strcmp(argv[1], "query");
	double best = INFINITY, sum = 0;
	struct buffer *vertices, *picture;
	struct tables tables = { 0 };
	struct structure tlas;
	VkPipeline pipeline;
	struct rig rig;

	if (argc != 2)
		errx(2, "usage: path-tracer pipeline|query");
	rig_open(&rig, false);
	vertices = make_vertices(&rig);
	tlas = rig_scene(&rig, triangles_at(vertices->address, 3 * TRIANGLES), TRIANGLES);
	picture = rig_buffer(&rig, NULL, sizeof(float[SIDE][SIDE]));
	rig_bind(&rig, tlas.handle, picture, rig_buffer(&rig, &vertices->address, 8));
	if (with_query)
		pipeline =
			rig_compute_pipeline(&rig, rig_shader(&rig, "path-tracer.glsl",
							      VK_SHADER_STAGE_COMPUTE_BIT, NULL));
	else
		pipeline = make_pipeline(&rig, &tables);

	for (int i = 0; i < PICTURES; i++) {
		clock_t start = clock();

		rig_begin(&rig);
		rig_push(&rig, SIDE, 0, 0, 0);
		if (with_query)
			rig_dispatch(&rig, pipeline, SIDE / 8, SIDE / 8, 1);
		else
			rig_trace(&rig, pipeline, &tables, SIDE, SIDE, 1);
		VK_MUST(rig_run(&rig));
		best = fmin(best, (double)(clock() - start) / CLOCKS_PER_SEC);
	}
	for (int i = 0; i < SIDE * SIDE; i++)
		sum += ((const float *)picture->data)[i];
	printf("%.3f %.5f\n", best, sum / (SIDE * SIDE));
	rig_close(&rig);
	return EXIT_SUCCESS;
}
