/* SPDX-License-Identifier: MIT */
/* Deserializing a TLAS. */
#ifndef RTA_ACCEL_LOAD_TLAS_H
#define RTA_ACCEL_LOAD_TLAS_H

#include "accel/reader.h"

int rta_load_tlas(struct rta_reader *reader);

#endif
