if HAVE_VFIO
noinst_LTLIBRARIES += driver/vfio/libvfiodevice.la
DRIVER_PARTS += driver/vfio/libvfiodevice.la
driver_vfio_libvfiodevice_la_SOURCES = \
	driver/vfio/device.c \
	driver/vfio/discover.c \
	driver/vfio/discover.h \
	driver/vfio/iommu.c \
	driver/vfio/iommu.h \
	driver/vfio/kernel.h \
	driver/vfio/mmio.c \
	driver/vfio/mmio.h \
	driver/vfio/registers.h \
	driver/vfio/shell.c \
	driver/vfio/shell.h \
	driver/vfio/uio.c \
	driver/vfio/vfio.c
endif
