// SPDX-License-Identifier: MIT
/* The fixture, and the program that runs the tests. */
#include "sheets.h"

#include <unistd.h>

#define OUTPUT_WORDS 32768

int sheets_open(void **state)
{
	struct sheets *s = g_new0(struct sheets, 1);
	float corners[SHEETS][3][3];

	for (int i = 0; i < SHEETS; i++)
		memcpy(corners[i],
		       (float[3][3]){ { -4, -4, i + 1 }, { 9, -4, i + 1 }, { -4, 9, i + 1 } },
		       sizeof(corners[i]));
	rig_open(&s->rig, true);
	s->vertices = rig_buffer(&s->rig, corners, sizeof(corners));
	s->tlas = rig_scene(&s->rig, triangles_at(s->vertices->address, 3 * SHEETS), SHEETS);
	s->output = rig_buffer(&s->rig, NULL, OUTPUT_WORDS * sizeof(uint32_t));
	s->results = s->output->data;
	rig_bind(&s->rig, s->tlas.handle, s->output, NULL);
	*state = s;
	return 0;
}

int sheets_close(void **state)
{
	rig_close(&((struct sheets *)*state)->rig);
	g_free(*state);
	return 0;
}

VkPipeline sheet_query(struct sheets *s)
{
	return rig_compute_pipeline(
		&s->rig, rig_shader(&s->rig, "stages.glsl", VK_SHADER_STAGE_COMPUTE_BIT, NULL));
}

VkPipeline sheet_pipeline(struct sheets *s, VkRayTracingPipelineCreateInfoKHR info)
{
	const VkPipelineShaderStageCreateInfo stages[] = {
		rig_shader(&s->rig, "stages.glsl", VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL),
		rig_shader(&s->rig, "stages.glsl", VK_SHADER_STAGE_MISS_BIT_KHR, NULL),
		rig_shader(&s->rig, "stages.glsl", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, NULL),
		rig_shader(&s->rig, "stages.glsl", VK_SHADER_STAGE_CALLABLE_BIT_KHR, NULL),
	};
	const VkRayTracingShaderGroupCreateInfoKHR groups[] = { general_group(0), general_group(1),
								hit_group(2, NO_SHADER, NO_SHADER),
								general_group(3) };

	info.pStages = stages;
	info.pGroups = groups;
	info.stageCount = info.groupCount = G_N_ELEMENTS(stages);
	return rig_pipeline(&s->rig, info);
}

struct tables sheet_tables(struct sheets *s, VkPipeline pipeline)
{
	struct rig *rig = &s->rig;

	assert_non_null(pipeline);
	return (struct tables){
		.generation = TABLE(rig, pipeline, { GROUP_GENERATION, 100000 }),
		.miss = TABLE(rig, pipeline, { NO_SHADER, 0 }, { GROUP_MISS, 500 }),
		.hit = TABLE(rig, pipeline, { GROUP_HIT, 0 }, { GROUP_HIT, 4 }),
		.callable = TABLE(rig, pipeline, { GROUP_CALLABLE, 10 }, { GROUP_CALLABLE, 20 },
				  { GROUP_CALLABLE, 30 }),
	};
}

static uint32_t sum_from(uint32_t sheet, uint32_t levels)
{
	if (!levels)
		return 0;
	if (sheet == SHEETS)
		return 500 + SHEETS - 1;
	return 3 * sum_from(sheet + 1, levels - 1) + (sheet + 20 + 10) + 4 + sheet;
}

void assert_sheet_sums(const struct sheets *s, uint32_t levels, uint32_t scale)
{
	for (uint32_t i = 0; i <= SHEETS; i++)
		assert_int_equal(s->results[i], sum_from(i, levels) + 100000 * scale);
	assert_int_equal(s->results[SHEETS + 1], 0);
}

struct listener listen_to_stderr(void)
{
	const struct listener listener = { tmpfile(), dup(STDERR_FILENO) };

	dup2(fileno(listener.file), STDERR_FILENO);
	return listener;
}

void assert_refused(struct listener listener, bool refused, const char *words)
{
	char said[1024] = "";

	dup2(listener.saved, STDERR_FILENO);
	close(listener.saved);
	rewind(listener.file);
	said[fread(said, 1, sizeof(said) - 1, listener.file)] = 0;
	fclose(listener.file);
	if (!refused || !strstr(said, words))
		fail_msg("expected a refusal with \"%s\", but the layer said \"%s\"", words, said);
}

void assert_run_loses_device(struct rig *rig, const char *words)
{
	struct listener listener = listen_to_stderr();

	assert_refused(listener, rig_run(rig) == VK_ERROR_DEVICE_LOST, words);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return !!(run_shader_tests() + run_structure_tests() + run_command_tests() +
		  run_error_tests() + run_watchdog_tests());
}
