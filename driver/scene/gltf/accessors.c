// SPDX-License-Identifier: MIT
/* Accessors of any component type, interleaved or sparse, as arrays of doubles. */
#include <inttypes.h>

#include "scene/gltf/gltf.h"

enum component_type {
	BYTE = 5120,
	UNSIGNED_BYTE = 5121,
	SHORT = 5122,
	UNSIGNED_SHORT = 5123,
	UNSIGNED_INT = 5125,
	FLOAT = 5126,
};

/* Zero for a type that glTF does not have. */
static size_t size_of_type(int type)
{
	if (type == BYTE || type == UNSIGNED_BYTE)
		return 1;
	if (type == SHORT || type == UNSIGNED_SHORT)
		return 2;
	return type == UNSIGNED_INT || type == FLOAT ? 4 : 0;
}

#define LOAD(type, from)                               \
	({                                             \
		type value_;                           \
		memcpy(&value_, from, sizeof(value_)); \
		(double)value_;                        \
	})

static inline double load(int type, const char *from)
{
	switch (type) {
	case BYTE:
		return LOAD(int8_t, from);
	case UNSIGNED_BYTE:
		return LOAD(uint8_t, from);
	case SHORT:
		return LOAD(int16_t, from);
	case UNSIGNED_SHORT:
		return LOAD(uint16_t, from);
	case UNSIGNED_INT:
		return LOAD(uint32_t, from);
	default:
		return LOAD(float, from);
	}
}

int gltf_array_allocate(struct gltf *gltf, struct gltf_array *array, uint64_t count, int components,
			struct rta_error *error)
{
	const size_t size = components * sizeof(double);
	int ret = budget_spend(gltf->import->budget, count, size, error);

	*array = (struct gltf_array){ ret ? NULL : new_array(count, size), count, components };
	return ret ?: array->values ? 0 : fail_memory(error);
}

void gltf_array_normalize(struct gltf_array *array, const struct gltf_accessor *accessor)
{
	const int type = accessor->values.type;
	const bool is_signed = type == BYTE || type == SHORT;
	const double largest = ldexp(1, 8 * (int)size_of_type(type) - is_signed) - 1;

	if (!accessor->normalized || type == FLOAT || !size_of_type(type))
		return;
	for (size_t i = 0; i < array->count * array->components; i++)
		array->values[i] = MAX(array->values[i] / largest, -1);
}

/* The sparse parts of an accessor are packed, whatever stride their view has. */
static int read_elements(struct gltf *gltf, const struct gltf_location *location, bool is_packed,
			 uint64_t count, int components, struct gltf_array *array,
			 struct rta_error *error)
{
	const size_t size = size_of_type(location->type), element = size * components;
	uint64_t stride = element;
	struct bytes bytes;
	int ret;

	if (!size)
		return failure(error, -EINVAL, "%d is not a componentType", location->type);
	if (location->view == GLTF_NONE || !count)
		return gltf_array_allocate(gltf, array, count, components, error);
	ret = gltf_view_bytes(gltf, location->view, &bytes, is_packed ? NULL : &stride, error);
	if (ret)
		return ret;
	if (stride < element)
		return failure(error, -EINVAL,
			       "the byteStride of buffer view %d is less than an element",
			       location->view);
	if (location->offset + element > bytes.size ||
	    count - 1 > (bytes.size - location->offset - element) / stride)
		return failure(error, -EINVAL,
			       "its %" PRIu64
			       " elements do not fit the %zu bytes of buffer view %d",
			       count, bytes.size, location->view);
	ret = gltf_array_allocate(gltf, array, count, components, error);
	for (size_t i = 0; i < count && !ret; i++)
		for (int j = 0; j < components; j++)
			array->values[i * components + j] =
				load(location->type,
				     bytes.data + location->offset + i * stride + j * size);
	return ret;
}

static int apply_sparse(struct gltf *gltf, const struct gltf_accessor *accessor,
			struct gltf_array *array, struct rta_error *error)
{
	struct gltf_array indices = { 0 }, values = { 0 };
	const int components = array->components;
	int ret;

	ret = read_elements(gltf, &accessor->sparse_indices, true, accessor->sparse_count, 1, &indices, error) ?:
		      read_elements(gltf, &accessor->sparse_values, true, accessor->sparse_count,
				    components, &values, error);
	for (size_t i = 0; i < indices.count && !ret; i++) {
		const double index = indices.values[i];

		if (index >= 0 && index < (double)array->count)
			memcpy(&array->values[(size_t)index * components],
			       &values.values[i * components], components * sizeof(double));
		else
			ret = failure(error, -EINVAL, "it replaces element %.0f of %zu", index,
				      array->count);
	}
	free(values.values);
	free(indices.values);
	return blame(error, ret, "%s", "sparse");
}

int gltf_read_accessor(struct gltf *gltf, int index, int components, struct gltf_array *array,
		       struct rta_error *error)
{
	struct gltf_accessor accessor;
	int ret;

	*array = (struct gltf_array){ 0 };
	ret = gltf_get_accessor(gltf->document, index, &accessor, error);
	if (ret)
		return ret;
	if (accessor.components < 1 || (components && accessor.components != components))
		return failure(error, -EINVAL, "accessor %d has %d components in place of %d",
			       index, accessor.components, components);
	ret = read_elements(gltf, &accessor.values, false, accessor.count, accessor.components,
			    array, error);
	if (!ret && accessor.sparse_count)
		ret = apply_sparse(gltf, &accessor, array, error);
	if (!ret)
		gltf_array_normalize(array, &accessor);
	return blame(error, ret, "accessor %d", index);
}
