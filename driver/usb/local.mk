if HAVE_LIBUSB
noinst_LTLIBRARIES += driver/usb/libusbdevice.la
DRIVER_PARTS += driver/usb/libusbdevice.la
driver_usb_libusbdevice_la_CPPFLAGS = $(AM_CPPFLAGS) $(LIBUSB_CFLAGS)
driver_usb_libusbdevice_la_LIBADD = $(LIBUSB_LIBS)
driver_usb_libusbdevice_la_SOURCES = \
	driver/usb/device.c \
	driver/usb/discover.c \
	driver/usb/discover.h \
	driver/usb/frame.c \
	driver/usb/frame.h \
	driver/usb/ftdi.c \
	driver/usb/ftdi.h \
	driver/usb/link.c \
	driver/usb/link.h \
	driver/usb/pump.c \
	driver/usb/pump.h
endif
