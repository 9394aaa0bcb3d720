// SPDX-License-Identifier: MIT
/* Reading a caller's struct rta_ray_batch. */
#include "pipeline/batch.h"

#include "base/error.h"
#include "core/services.h"

int rta_check_reserved(const char *field, const void *bytes, size_t size, struct rta_error *error)
{
	for (size_t i = 0; i < size; i++)
		if (((const uint8_t *)bytes)[i])
			return rta_fail(error, -EINVAL, "%s is not zero", field);
	return 0;
}

int rta_batch_check(struct rta_device *device, const struct rta_ray_batch *batch,
		    struct rta_error *error)
{
	if (batch->ray_format != RTA_RAYS_PLAIN && batch->ray_format != RTA_RAYS_LONG)
		return rta_fail(error, -EINVAL, "batch.ray_format is %u, not plain or long",
				batch->ray_format);
	if (batch->count > RTA_MAX_RAYS)
		return rta_fail(error, -EINVAL, "batch.count is %u, above the limit of %u",
				batch->count, RTA_MAX_RAYS);
	if (batch->count && !batch->rays)
		return rta_fail(error, -EINVAL, "batch.rays is NULL");
	if (rta_check_reserved("batch.reserved", batch->reserved, sizeof(batch->reserved), error))
		return -EINVAL;
	rta_validate_batch(device, batch);
	return 0;
}
