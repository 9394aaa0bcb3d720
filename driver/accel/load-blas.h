/* SPDX-License-Identifier: MIT */
/* Deserializing a BLAS. */
#ifndef RTA_ACCEL_LOAD_BLAS_H
#define RTA_ACCEL_LOAD_BLAS_H

#include "accel/reader.h"

int rta_load_blas(struct rta_reader *reader);

#endif
