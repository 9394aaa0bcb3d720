/* SPDX-License-Identifier: MIT */
/* A window of the process's memory in a VFIO container, pinned and mapped as buffers need it. */
#ifndef RTA_VFIO_IOMMU_H
#define RTA_VFIO_IOMMU_H

#include <pthread.h>

#include "vfio/kernel.h"

struct rta_iommu {
	int container;
	struct rta_window window;
	pthread_mutex_t lock;
	uint32_t *users; /* of each chunk */
};

/* @container has its IOMMU set. The window may be smaller than @size. */
int rta_iommu_init(struct rta_iommu *iommu, int container, uint64_t size, unsigned int address_bits,
		   struct rta_error *error);

/* The container has been closed. All zeros is fine too. */
void rta_iommu_release(struct rta_iommu *iommu);

/* Ranges may share pages. Any thread may call these. */
int rta_iommu_map(struct rta_iommu *iommu, uint64_t offset, uint64_t size, struct rta_error *error);
void rta_iommu_unmap(struct rta_iommu *iommu, uint64_t offset, uint64_t size);

#endif
