/* SPDX-License-Identifier: MIT */
/* DXR's thirteen vertex formats, as the tests know them. */
#ifndef TESTS_SUPPORT_FORMATS_H
#define TESTS_SUPPORT_FORMATS_H

#include <stddef.h>

#include <rtaccel/dxr.h>

#define VERTEX_FORMAT_COUNT 13

enum vertex_encoding {
	ENCODING_FLOAT,
	ENCODING_UNORM,
	ENCODING_SNORM,
};

struct vertex_format {
	const char *name;
	uint32_t value;
	enum vertex_encoding encoding;
	int components, bits; /* those that are used, packed from the lowest bit */
};

#define VERTEX_FORMAT(layout, encoding, components, bits)                               \
	{                                                                               \
		"DXGI_FORMAT_" #layout "_" #encoding, RTA_FORMAT_##layout##_##encoding, \
			ENCODING_##encoding, components, bits                           \
	}

static const struct vertex_format vertex_formats[VERTEX_FORMAT_COUNT] = {
	VERTEX_FORMAT(R32G32B32, FLOAT, 3, 32),	   VERTEX_FORMAT(R32G32, FLOAT, 2, 32),
	VERTEX_FORMAT(R16G16B16A16, FLOAT, 3, 16), VERTEX_FORMAT(R16G16, FLOAT, 2, 16),
	VERTEX_FORMAT(R16G16B16A16, SNORM, 3, 16), VERTEX_FORMAT(R16G16, SNORM, 2, 16),
	VERTEX_FORMAT(R16G16B16A16, UNORM, 3, 16), VERTEX_FORMAT(R16G16, UNORM, 2, 16),
	VERTEX_FORMAT(R10G10B10A2, UNORM, 3, 10),  VERTEX_FORMAT(R8G8B8A8, UNORM, 3, 8),
	VERTEX_FORMAT(R8G8, UNORM, 2, 8),	   VERTEX_FORMAT(R8G8B8A8, SNORM, 3, 8),
	VERTEX_FORMAT(R8G8, SNORM, 2, 8),
};

static inline const struct vertex_format *find_vertex_format(uint32_t value)
{
	const struct vertex_format *format = vertex_formats;

	while (format->value != value)
		format++;
	return format;
}

static inline size_t vertex_bytes(const struct vertex_format *format)
{
	return (format->components * format->bits + 7) / 8;
}

#endif
