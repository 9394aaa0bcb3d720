// SPDX-License-Identifier: MIT
#include "mock-kernel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <linux/vfio.h>
#include <poll.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "vfio/registers.h"

#include <cmocka.h>

#define DEVICE "/sys/bus/platform/devices/" MOCK_ADDRESS

/* Arm's SMMU driver keeps this range for MSIs. */
#define MSI_START 0x8000000
#define MSI_END 0x8100000

struct mock_kernel mock;

static struct {
	char root[PATH_MAX / 2];
	uint8_t *reserved;
	int uio, eventfd;
	bool masked;
	unsigned int mapping_count;
	struct vfio_iommu_type1_dma_map mappings[256];
} kernel;

/* The linker sends calls of @name to __wrap_name, and __real_name is the original. */
#define WRAPPED(type, name, ...)         \
	type __real_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

/* Files */

static const char *redirect(const char *path)
{
	static char moved[PATH_MAX];

	if (strncmp(path, "/sys/bus/", 9) != 0 && strncmp(path, "/dev/vfio/", 10) != 0 &&
	    strncmp(path, "/dev/uio", 8) != 0)
		return path;
	snprintf(moved, sizeof(moved), "%s%s", kernel.root, path);
	return moved;
}

WRAPPED(int, open, const char *path, int flags, mode_t mode)
{
	int fd;

	if (mock.open_errno && !strncmp(path, "/dev/", 5)) {
		errno = mock.open_errno;
		return -1;
	}
	fd = __real_open(redirect(path), flags, mode);
	if (!strcmp(path, "/dev/uio0"))
		kernel.uio = fd;
	else if (fd == kernel.uio)
		kernel.uio = -1;
	return fd;
}

/* Under _FORTIFY_SOURCE, as in Debian's builds, an open() with variable flags becomes this. */
WRAPPED(int, __open_2, const char *path, int flags)
{
	return __wrap_open(path, flags, 0);
}

WRAPPED(int, scandir, const char *path, struct dirent ***names, void *filter, void *compare)
{
	return __real_scandir(redirect(path), names, filter, compare);
}

WRAPPED(ssize_t, readlink, const char *path, char *target, size_t size)
{
	return __real_readlink(redirect(path), target, size);
}

static const char *make_parents(const char *name)
{
	char *path = (char *)redirect(name);

	for (char *slash = path + strlen(kernel.root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	return path;
}

static int make_file(const char *name, const void *bytes, size_t size)
{
	int fd = __real_open(make_parents(name), O_CREAT | O_TRUNC | O_RDWR, 0600);

	assert_int_equal(pwrite(fd, bytes, size, 0), size);
	return fd;
}

void mock_set_attribute(const char *name, const char *text)
{
	char path[PATH_MAX / 2];

	snprintf(path, sizeof(path), DEVICE "/%s", name);
	if (text)
		close(make_file(path, text, strlen(text)));
	else
		assert_int_equal(unlink(redirect(path)), 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	return remove(path);
}

/* The bus */

static void *translate(void *context, uint64_t address, bool writing)
{
	(void)context;
	(void)writing;
	if (kernel.reserved) {
		assert_in_range(address, MOCK_RESERVED_BASE,
				MOCK_RESERVED_BASE + MOCK_RESERVED_SIZE - 1);
		return kernel.reserved + (address - MOCK_RESERVED_BASE);
	}
	for (unsigned int i = 0; i < kernel.mapping_count; i++) {
		const struct vfio_iommu_type1_dma_map *map = &kernel.mappings[i];

		if (address - map->iova < map->size)
			/* NOLINTNEXTLINE(performance-no-int-to-ptr): VFIO passes it as a number. */
			return (char *)(uintptr_t)map->vaddr + (address - map->iova);
	}
	return NULL;
}

WRAPPED(uint32_t, rta_mmio_read, const void *registers, unsigned int offset)
{
	(void)registers;
	vsoc_run(&mock.soc, mock.read_clocks);
	return mock.unplugged ? UINT32_MAX : vsoc_read(&mock.soc, offset);
}

WRAPPED(void, rta_mmio_write, void *registers, unsigned int offset, uint32_t value)
{
	(void)registers;
	if (offset == RTA_SOC_SUBMISSION_TAIL)
		mock.submitted = value;
	if (!mock.unplugged)
		vsoc_write(&mock.soc, offset, value);
}

/* The interrupt is a level, which both drivers mask each time that it fires. */

WRAPPED(int, poll, struct pollfd *fds, nfds_t count, int timeout)
{
	if (fds->fd != kernel.uio && fds->fd != kernel.eventfd)
		return __real_poll(fds, count, timeout);
	if (mock.on_sleep)
		mock.on_sleep();
	while (!mock.soc.pins.irq && !vsoc_is_idle(&mock.soc))
		vsoc_run(&mock.soc, 8);
	if (!mock.soc.pins.irq || kernel.masked) {
		mock.timeouts++;
		return __real_poll(NULL, 0, timeout);
	}
	kernel.masked = true;
	mock.interrupts++;
	vsoc_run(&mock.soc, mock.wake_clocks);
	return 1;
}

WRAPPED(ssize_t, read, int fd, void *bytes, size_t size)
{
	if (fd != kernel.uio)
		return __real_read(fd, bytes, size);
	assert_int_equal(size, sizeof(uint32_t));
	assert_true(kernel.masked); /* or the read would block */
	return (ssize_t)size;
}

WRAPPED(ssize_t, write, int fd, const void *bytes, size_t size)
{
	if (fd != kernel.uio)
		return __real_write(fd, bytes, size);
	assert_int_equal(size, sizeof(uint32_t));
	kernel.masked = !*(const uint32_t *)bytes;
	return (ssize_t)size;
}

/* VFIO */

static int refuse(int code)
{
	errno = code;
	return -1;
}

static int describe_iommu(struct vfio_iommu_type1_info *info)
{
	const struct vfio_iova_range ranges[] = { { 0, MSI_START - 1 },
						  { MSI_END, (1ULL << 48) - 1 } };
	const struct vfio_iommu_type1_info_cap_iova_range capability = {
		.header = { .id = VFIO_IOMMU_TYPE1_INFO_CAP_IOVA_RANGE, .version = 1 },
		.nr_iovas = ARRAY_SIZE(ranges),
	};
	const size_t size = sizeof(*info) + sizeof(capability) + sizeof(ranges);

	info->flags = VFIO_IOMMU_INFO_CAPS;
	if (info->argsz < size) {
		info->argsz = size;
		return 0;
	}
	info->cap_offset = sizeof(*info);
	memcpy(mempcpy(info + 1, &capability, sizeof(capability)), ranges, sizeof(ranges));
	return 0;
}

static int map(const struct vfio_iommu_type1_dma_map *request)
{
	if (mock.pinned + request->size > mock.pin_limit)
		return refuse(ENOMEM);
	if (ranges_overlap(request->iova, request->size, MSI_START, MSI_END - MSI_START))
		return refuse(EINVAL);
	if (translate(NULL, request->iova, false))
		return refuse(EEXIST);
	/* Memory given to a device that the last process left running would be overwritten. */
	if (!kernel.mapping_count)
		assert_int_equal(vsoc_read(&mock.soc, RTA_SOC_STATUS), 0);
	assert_true(kernel.mapping_count < ARRAY_SIZE(kernel.mappings));
	kernel.mappings[kernel.mapping_count++] = *request;
	mock.pinned += request->size;
	mock.lowest_iova = MIN(mock.lowest_iova, request->iova);
	return 0;
}

static int unmap(const struct vfio_iommu_type1_dma_unmap *request)
{
	for (unsigned int i = 0; i < kernel.mapping_count; i++) {
		if (kernel.mappings[i].iova != request->iova)
			continue;
		assert_int_equal(kernel.mappings[i].size, request->size);
		kernel.mappings[i] = kernel.mappings[--kernel.mapping_count];
		mock.pinned -= request->size;
		return 0;
	}
	fail_msg("0x%llx is not mapped", request->iova);
	return -1;
}

static int set_interrupt(const struct vfio_irq_set *set)
{
	if (set->index || set->start || set->count != 1)
		return refuse(EINVAL);
	if (set->flags == (VFIO_IRQ_SET_DATA_EVENTFD | VFIO_IRQ_SET_ACTION_TRIGGER))
		memcpy(&kernel.eventfd, set->data, sizeof(kernel.eventfd));
	else
		assert_int_equal(set->flags, VFIO_IRQ_SET_DATA_NONE | VFIO_IRQ_SET_ACTION_UNMASK);
	kernel.masked = false;
	return 0;
}

static int reset(void)
{
	if (!mock.has_reset)
		return refuse(EINVAL);
	mock.resets++;
	mock.soc.bus.frozen = false;
	vsoc_reset(&mock.soc);
	return 0;
}

WRAPPED(int, ioctl, int fd, unsigned long request, void *argument)
{
	struct vfio_region_info *region = argument;
	struct vfio_group_status *group = argument;
	struct vfio_irq_info *irq = argument;

	switch (request) {
	case VFIO_GET_API_VERSION:
		return VFIO_API_VERSION;
	case VFIO_GROUP_GET_STATUS:
		group->flags = VFIO_GROUP_FLAGS_VIABLE;
		return 0;
	case VFIO_GROUP_SET_CONTAINER:
	case VFIO_SET_IOMMU:
		mock_unmap_all();
		return 0;
	case VFIO_GROUP_GET_DEVICE_FD:
		assert_string_equal(argument, MOCK_ADDRESS);
		return dup(fd);
	case VFIO_DEVICE_GET_REGION_INFO:
		region->size = RTA_SOC_REGISTER_BYTES;
		region->flags = VFIO_REGION_INFO_FLAG_MMAP;
		return region->index ? refuse(EINVAL) : 0;
	case VFIO_DEVICE_GET_IRQ_INFO:
		irq->count = 1;
		irq->flags = VFIO_IRQ_INFO_EVENTFD | VFIO_IRQ_INFO_AUTOMASKED;
		return irq->index ? refuse(EINVAL) : 0;
	case VFIO_DEVICE_SET_IRQS:
		return set_interrupt(argument);
	case VFIO_DEVICE_RESET:
		return reset();
	case VFIO_IOMMU_GET_INFO:
		return describe_iommu(argument);
	case VFIO_IOMMU_MAP_DMA:
		return map(argument);
	case VFIO_IOMMU_UNMAP_DMA:
		return unmap(argument);
	default:
		return __real_ioctl(fd, request, argument);
	}
}

void mock_unmap_all(void)
{
	kernel.mapping_count = 0;
	mock.pinned = 0;
}

void *mock_window(uint32_t address)
{
	uint64_t base = (uint64_t)vsoc_read(&mock.soc, RTA_SOC_WINDOW_BASE_HIGH) << 32;

	return translate(NULL, base + vsoc_read(&mock.soc, RTA_SOC_WINDOW_BASE_LOW) + address,
			 true);
}

/* A plain file can stand for /dev/uio0, since the second map starts at its second page. */
static void add_uio(void)
{
	const long page = sysconf(_SC_PAGESIZE);
	int fd = make_file("/dev/uio0", "", 0);

	assert_int_equal(ftruncate(fd, page + MOCK_RESERVED_SIZE), 0);
	kernel.reserved =
		mmap(NULL, MOCK_RESERVED_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, page);
	close(fd);
	memset(kernel.reserved, 0xa5, MOCK_RESERVED_SIZE);
	mock_set_attribute("uio/uio0/maps/map0/addr", "0x00000000a0000000\n");
	mock_set_attribute("uio/uio0/maps/map0/size", "0x0000000000001000\n");
	mock_set_attribute("uio/uio0/maps/map0/offset", "0x0\n");
	mock_set_attribute("uio/uio0/maps/map1/addr", "0x0000000870000000\n");
	mock_set_attribute("uio/uio0/maps/map1/size", "0x0000000000800000\n");
	mock_set_attribute("uio/uio0/maps/map1/offset", "0x0\n");
}

static void add_vfio(void)
{
	close(make_file("/dev/vfio/vfio", "", 0));
	close(make_file("/dev/vfio/7", "", 0));
	assert_int_equal(symlink("../kernel/iommu_groups/7", redirect(DEVICE "/iommu_group")), 0);
}

void mock_boot(const char *driver)
{
	static const char compatible[] = "acme,ray-tracer\0rtaccel,rta-soc";
	char target[NAME_MAX];

	memset(&kernel, 0, sizeof(kernel));
	kernel.uio = kernel.eventfd = -1;
	snprintf(kernel.root, sizeof(kernel.root), "%s/rtaccel-XXXXXX",
		 getenv("TMPDIR") ?: P_tmpdir);
	assert_non_null(mkdtemp(kernel.root));
	close(make_file("/sys/bus/platform/devices/9000000.uart/of_node/compatible", "arm,pl011",
			10));
	close(make_file(DEVICE "/of_node/compatible", compatible, sizeof(compatible)));
	if (driver) {
		snprintf(target, sizeof(target), "../bus/platform/drivers/%s", driver);
		assert_int_equal(symlink(target, redirect(DEVICE "/driver")), 0);
		if (!strcmp(driver, "uio_pdrv_genirq"))
			add_uio();
		else
			add_vfio();
	}

	memset(&mock, 0, sizeof(mock));
	mock.pin_limit = mock.lowest_iova = UINT64_MAX;
	mock.soc.bus.translate = translate;
	mock.soc.bus.latency = 40;
	vsoc_init(&mock.soc, 1);
}

void mock_shut_down(void)
{
	vsoc_release(&mock.soc);
	if (kernel.reserved)
		munmap(kernel.reserved, MOCK_RESERVED_SIZE);
	nftw(kernel.root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
