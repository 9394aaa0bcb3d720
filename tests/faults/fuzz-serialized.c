// SPDX-License-Identifier: MIT
/*
 * libFuzzer target for serialized structures. It puts the size and checksum right,
 * so that the contents are reached. Seeds: tests/unit/accel/saved.
 */
#include <string.h>

#include <rtaccel/queue.h>

#include "../unit/accel/host.h"
#include "points/queries.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct rta_buffer *load(struct rta_device *device, const struct rta_serialized_header *saved)
{
	struct rta_command command = { .type = RTA_COMMAND_COPY_STRUCTURE };
	struct rta_buffer *source, *blas;

	require(!rta_buffer_create(device, RTA_HEAP_HOST, saved->size, &source, NULL));
	require(!rta_buffer_create(device, RTA_HEAP_DEVICE, saved->deserialized_size, &blas, NULL));
	memcpy(rta_buffer_map(source), saved, saved->size);
	command.copy_structure = (struct rta_copy_structure_command){ rta_buffer_address(blas),
								      rta_buffer_address(source),
								      RTA_COPY_DESERIALIZE };
	require(!rta_run(device, &command, 1, NULL));
	rta_buffer_destroy(source);
	return blas;
}

static void query_points(struct rta_device *device, rta_address scene)
{
	static const float points[][3] = { { 0, 0, 0 }, { 0.5f, 0.25f, 0.125f }, { 3, -70, 1 } };
	const struct rta_point_batch batch = { scene, points[0], .count = ARRAY_SIZE(points) };
	struct rta_closest_point results[2][ARRAY_SIZE(points)];

	for (int portable = 0; portable < 2; portable++)
		require(!rta_query_points(device, RTA_QUERY_SIGNED_DISTANCE, portable, &batch,
					  results[portable], NULL));
	require(!memcmp(results[0], results[1], sizeof(results[0])));
}

/* A file may hold a BVH that no build would make, and the point queries search that too. */
static void search(const struct rta_serialized_header *saved)
{
	struct rta_instance_desc instance = {
		.transform = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } }, .mask = 0xff
	};
	static struct rta_device *device;
	struct rta_buffer *blas, *tlas;

	if (!device)
		require(!rta_device_open("soft:threads=1", &device, NULL));
	blas = load(device, saved);
	instance.structure = rta_buffer_address(blas);
	require(!rta_build_instances(device, &instance, 1, 0, &tlas, NULL));
	query_points(device, rta_buffer_address(tlas));
	rta_buffer_destroy(tlas);
	rta_buffer_destroy(blas);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct rta_serialized_header *header;
	rta_address saved, loaded, again;
	struct host host;

	host_open(&host, 1);
	saved = host_add(&host, data, size);
	header = host_at(&host, saved);
	if (size >= sizeof(*header)) {
		header->size = MIN(header->size, size);
		header->deserialized_size &= 0xffff;
	}
	host_reseal(&host, saved);
	if (!host_deserialize(&host, saved, &loaded)) {
		require(!host_deserialize(&host, host_serialize(&host, loaded), &again));
		require(!memcmp(host_at(&host, loaded), host_at(&host, again),
				host_size(&host, again)));
		if (host_describe(&host, loaded).type == RTA_BOTTOM_LEVEL) {
			require(!host_rebuild(&host, loaded, &again));
			search(header);
		}
	}
	host_close(&host);
	return 0;
}
