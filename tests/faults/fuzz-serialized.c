// SPDX-License-Identifier: MIT
/*
 * libFuzzer target for serialized structures. It puts the size and checksum right,
 * so that the contents are reached. Seeds: tests/unit/accel/saved.
 */
#include <string.h>

#include "../unit/accel/host.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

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
		if (host_describe(&host, loaded).type == RTA_BOTTOM_LEVEL)
			require(!host_rebuild(&host, loaded, &again));
	}
	host_close(&host);
	return 0;
}
