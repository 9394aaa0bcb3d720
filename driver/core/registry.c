// SPDX-License-Identifier: MIT
#include "core/registry.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

/* A pin is dropped by a plain store that wakes nobody, so a writer polls, less and less often. */
#define FIRST_POLL_US 16
#define LAST_POLL_US 1024

/* A structure's place in a scene. */
struct member {
	struct list_head link; /* in the structure's list of scenes */
	struct scene *scene;
	struct rta_structure *structure;
};

struct scene {
	struct rta_bound_scene bound;
	struct rta_structure *tlas;
	uint32_t member_count;
	struct member members[]; /* the TLAS, then each BLAS */
};

static struct rta_structure *to_structure(struct rta_range *range)
{
	return container_of(range, struct rta_structure, range);
}

static struct scene *scene_of(struct list_head *link)
{
	return container_of(link, struct member, link)->scene;
}

#define for_each_overlapping(range, registry, span)                         \
	rta_for_each_range(range, &(registry)->structures, (span)->address, \
			   (span)->address + (span)->size)

void rta_registry_init(struct rta_registry *registry, struct rta_pins *pins)
{
	*registry = (struct rta_registry){ .clock = 1, .pins = pins };
	pthread_mutex_init(&registry->lock, NULL);
}

void rta_registry_release(struct rta_registry *registry)
{
	const struct rta_span everything = { .size = UINT64_MAX };

	rta_registry_begin_overwrite(registry, &everything);
	rta_registry_end_overwrite(registry, &everything, NULL);
	pthread_mutex_destroy(&registry->lock);
}

/* Finding structures */

static struct rta_structure *lookup(const struct rta_registry *registry, rta_address address)
{
	struct rta_range *range = rta_range_first(&registry->structures, address, address + 1);

	return range && range->address == address ? to_structure(range) : NULL;
}

static int refuse(const char *field, rta_address address, const char *why, struct rta_error *error)
{
	return rta_fail(error, -EINVAL, "%s%s0x%" PRIx64 " %s", field ? field : "",
			field ? ": " : "", address, why);
}

int rta_refuse_missing_structure(const char *field, rta_address address, struct rta_error *error)
{
	return refuse(field, address,
		      "is not the address of a structure, or it was overwritten or freed", error);
}

/* No command tells of a write through rta_buffer_map(), but reusing a buffer spoils the header. */
static bool was_mapped_over(const struct rta_structure *structure)
{
	return structure->span.buffer->heap == RTA_HEAP_HOST &&
	       memcmp(structure->header, rta_structure_image(structure),
		      sizeof(structure->header)) != 0;
}

int rta_registry_find(struct rta_registry *registry, const char *field, rta_address address,
		      struct rta_structure **structure, struct rta_error *error)
{
	pthread_mutex_lock(&registry->lock);
	*structure = lookup(registry, address);
	pthread_mutex_unlock(&registry->lock);
	return *structure && !was_mapped_over(*structure) ?
		       0 :
		       rta_refuse_missing_structure(field, address, error);
}

static int find_resident(const struct rta_registry *registry, const char *field,
			 rta_address address, enum rta_structure_type type,
			 struct rta_structure **structure, struct rta_error *error)
{
	*structure = lookup(registry, address);
	if (!*structure)
		return rta_refuse_missing_structure(field, address, error);
	if ((*structure)->info.type != type)
		return refuse(field, address,
			      type == RTA_TOP_LEVEL ?
				      "is a bottom-level structure, not a top level" :
				      "is a top-level structure, not a bottom level",
			      error);
	if ((*structure)->span.buffer->heap != RTA_HEAP_DEVICE)
		return refuse(field, address,
			      "is in the host heap; clone or compact it into the device heap",
			      error);
	return 0;
}

int rta_registry_copy(struct rta_registry *registry, const char *field, rta_address address,
		      enum rta_structure_type type, struct rta_structure_record *copy,
		      struct rta_error *error)
{
	struct rta_structure *structure;
	int ret;

	pthread_mutex_lock(&registry->lock);
	ret = find_resident(registry, field, address, type, &structure, error);
	if (!ret) {
		copy->span = structure->span;
		memcpy(copy->header, structure->header, sizeof(copy->header));
	}
	pthread_mutex_unlock(&registry->lock);
	return ret;
}

bool rta_registry_overlaps(struct rta_registry *registry, const struct rta_span *span)
{
	bool overlaps;

	pthread_mutex_lock(&registry->lock);
	overlaps =
		rta_range_first(&registry->structures, span->address, span->address + span->size);
	pthread_mutex_unlock(&registry->lock);
	return overlaps;
}

/* Making scenes */

static void join_scene(struct scene *scene, struct rta_structure *structure)
{
	struct member *member = &scene->members[scene->member_count++];

	member->scene = scene;
	member->structure = structure;
	list_add_tail(&member->link, &structure->scenes);
}

static void free_scene(struct scene *scene)
{
	for (uint32_t i = 0; i < scene->member_count; i++)
		list_del(&scene->members[i].link);
	free(scene);
}

static int join_blases(const struct rta_registry *registry, struct scene *scene,
		       struct rta_error *error)
{
	const struct rta_structure *tlas = scene->tlas;

	for (uint32_t i = 0; i < tlas->info.use_count; i++) {
		struct rta_structure *blas = lookup(registry, tlas->info.uses[i]);

		if (!blas || blas->ending || blas->built_at > tlas->blases_seen_at)
			return rta_fail(error, -ESTALE,
					"scene: the top level at 0x%" PRIx64
					" is stale: its bottom level at 0x%" PRIx64
					" was %s; build or update the top level again",
					tlas->span.address, tlas->info.uses[i],
					blas && !blas->ending ? "rebuilt or updated" :
								"freed or overwritten");
		join_scene(scene, blas);
	}
	return 0;
}

static int make_scene(const struct rta_registry *registry, struct rta_structure *tlas,
		      struct rta_error *error)
{
	const struct rta_accel_info *info = &tlas->info;
	struct scene *scene;
	int ret;

	scene = calloc(1, sizeof(*scene) + (1 + (size_t)info->use_count) * sizeof(*scene->members));
	if (!scene)
		return rta_fail_memory(error);
	scene->tlas = tlas;
	join_scene(scene, tlas);
	ret = join_blases(registry, scene, error);
	if (ret) {
		free_scene(scene);
		return ret;
	}
	scene->bound.address = tlas->span.address;
	scene->bound.image = rta_structure_image(tlas);
	scene->bound.bound_at = registry->clock;
	if (info->root_offset) {
		scene->bound.root = rta_span_physical(&tlas->span) + info->root_offset;
		scene->bound.step_limit = info->steps;
		scene->bound.trace_flags = info->root_is_instance ? RTA_TRACE_ROOT_IS_INSTANCE : 0;
	}
	tlas->scene = &scene->bound;
	return 0;
}

int rta_registry_pin(struct rta_registry *registry, rta_address address, struct rta_pin *pin,
		     struct rta_error *error)
{
	struct rta_structure *tlas;
	int ret;

	pthread_mutex_lock(&registry->lock);
	ret = find_resident(registry, "scene", address, RTA_TOP_LEVEL, &tlas, error);
	if (!ret && tlas->ending)
		ret = rta_refuse_missing_structure("scene", address, error);
	if (!ret && !tlas->scene)
		ret = tlas->blases_seen_at ? make_scene(registry, tlas, error) : -EAGAIN;
	if (!ret)
		rta_pin_counted(registry->pins, tlas->scene, pin);
	pthread_mutex_unlock(&registry->lock);
	return ret;
}

struct rta_structure *rta_scene_blas(const struct rta_bound_scene *scene, uint32_t index)
{
	return container_of(scene, const struct scene, bound)->members[1 + index].structure;
}

bool rta_registry_scene_overlaps(struct rta_registry *registry, const struct rta_bound_scene *scene,
				 const struct rta_span *span)
{
	bool overlaps = false;

	pthread_mutex_lock(&registry->lock);
	for_each_overlapping(range, registry, span) {
		list_for_each(link, &to_structure(range)->scenes)
			overlaps |= &scene_of(link)->bound == scene;
	}
	pthread_mutex_unlock(&registry->lock);
	return overlaps;
}

/* Ending structures */

static void withdraw_scenes(const struct rta_registry *registry, struct rta_structure *structure)
{
	structure->ending = true;
	list_for_each(link, &structure->scenes) {
		struct scene *scene = scene_of(link);

		rta_pins_withdraw(registry->pins, &scene->bound);
		if (scene->tlas->scene == &scene->bound)
			scene->tlas->scene = NULL;
	}
}

/* Returns whether some are left. A writer of another member may free them meanwhile. */
static bool free_unpinned_scenes(const struct rta_registry *registry, const struct rta_span *span)
{
	bool pinned = false;

	for_each_overlapping(range, registry, span) {
		struct list_head *scenes = &to_structure(range)->scenes;

		for (struct list_head *link = scenes->next, *next; link != scenes; link = next) {
			next = link->next;
			if (rta_is_pinned(registry->pins, &scene_of(link)->bound))
				pinned = true;
			else
				free_scene(scene_of(link));
		}
	}
	return pinned;
}

void rta_registry_begin_overwrite(struct rta_registry *registry, const struct rta_span *span)
{
	pthread_mutex_lock(&registry->lock);
	for_each_overlapping(range, registry, span)
		withdraw_scenes(registry, to_structure(range));
	for (unsigned int pause = FIRST_POLL_US; free_unpinned_scenes(registry, span);
	     pause = MIN(2 * pause, LAST_POLL_US)) {
		pthread_mutex_unlock(&registry->lock);
		usleep(pause);
		pthread_mutex_lock(&registry->lock);
	}
	pthread_mutex_unlock(&registry->lock);
}

static void add(struct rta_registry *registry, const struct rta_span *span,
		struct rta_structure *structure)
{
	structure->range = (struct rta_range){ .address = span->address, .size = span->size };
	structure->span = *span;
	rta_accel_describe(rta_span_bytes(span), &structure->info);
	memcpy(structure->header, rta_span_bytes(span), sizeof(structure->header));
	structure->built_at = ++registry->clock;
	list_init(&structure->scenes);
	rta_range_insert(&registry->structures, &structure->range);
}

void rta_registry_end_overwrite(struct rta_registry *registry, const struct rta_span *span,
				struct rta_structure *added)
{
	pthread_mutex_lock(&registry->lock);
	for_each_overlapping(range, registry, span) {
		rta_range_remove(&registry->structures, range);
		free(to_structure(range)->leaf_index);
		free(to_structure(range));
	}
	if (added)
		add(registry, span, added);
	pthread_mutex_unlock(&registry->lock);
}

void rta_registry_abort_overwrite(struct rta_registry *registry, const struct rta_span *span)
{
	pthread_mutex_lock(&registry->lock);
	for_each_overlapping(range, registry, span)
		to_structure(range)->ending = false;
	pthread_mutex_unlock(&registry->lock);
}
