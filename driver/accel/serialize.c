// SPDX-License-Identifier: MIT
/* Copies that are not written yet. */
#include "accel/accel.h"
#include "base/error.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
uint64_t rta_accel_decoded_size(const void *image)
{
	return 0;
}
int rta_accel_decode(const void *image, void *dest, rta_address address, struct rta_error *error)
{
	return rta_fail(error, -ENOSYS, "not written yet");
}
void rta_accel_serialization_info(const void *image, struct rta_serialization_info *info)
{
	*info = (struct rta_serialization_info){ 0 };
}
int rta_accel_serialize(const void *image, void *dest, struct rta_error *error)
{
	return rta_fail(error, -ENOSYS, "not written yet");
}
int rta_accel_deserialize(const struct rta_accel_env *env, const void *data, uint64_t size,
			  void *dest, uint64_t room, struct rta_error *error)
{
	return rta_fail(error, -ENOSYS, "not written yet");
}
enum rta_identifier_status
rta_accel_check_identifier(const struct rta_driver_identifier *identifier)
{
	return RTA_IDENTIFIER_UNRECOGNIZED;
}
