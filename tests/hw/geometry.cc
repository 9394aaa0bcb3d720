// SPDX-License-Identifier: MIT
/*
 * The geometry unit against the reference. Many rays at once are each shown every instance and
 * leaf of a generated scene, so no BVH is involved. Usage: geometry [SCENES]
 */
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <deque>
#include <vector>

#include "Vrta_geometry.h"
#include "tests/hw/bits.h"
#include "tests/hw/clocked.h"
#include "tests/hw/leaves.h"
#include "tests/support/support.h"

namespace
{
constexpr int CONTEXTS = 64, HIT_SLOTS = 8, ROUND = 6, PATIENCE = 2000;

/* As in rta_trace_pkg. */
enum {
	BLOCK_PRIMITIVE = 1,
	BLOCK_INSTANCE_HEAD,
	BLOCK_INSTANCE_TAIL
};
enum {
	STEP_NEXT,
	STEP_START,
	STEP_ENTER,
	STEP_END
};
enum {
	WORLD,
	OBJECT
};

struct Range {
	float near, far;
};

/* One ray's visit to everything. */
struct Traversal {
	uint32_t number;
	rta_cursor_ray ray;
	rta_hit wanted[HIT_SLOTS]; /* then misses */
	bool valid, started, inside;
	size_t instance, leaf; /* the next ones */
	ref_line world;
	ref_entry entry;
	uint32_t node_rays[2][7];
	Range ranges[2];
};

struct Block {
	int context, kind;
	const void *bytes;
};

struct Finished {
	int context;
	long clock;
	uint32_t index; /* of the next hit to read */
};

class Bench
{
	Clocked<Vrta_geometry> unit;

public:
	Bench()
	{
		unit.reset();
	}

	void trace(const ref_scene &new_scene, const Leaves &new_leaves,
		   const generated_trace &rays, uint64_t new_seed)
	{
		uint32_t next = 0;

		scene = &new_scene;
		leaves = &new_leaves;
		seed = new_seed;
		unit.hit_format_i = format = rays.desc.hit_format;
		unit.candidates_i =
			lists_candidates() ? 1 + random_below(&random, HIT_SLOTS + 1) : 0;
		for (int context = 0; context < CONTEXTS; context++)
			idle.push_back(context);
		while (next < rays.desc.count || idle.size() < CONTEXTS) {
			if (next < rays.desc.count && !idle.empty()) {
				begin(idle.front(), ref_get_ray(&rays.desc, rays.rays, next), next);
				idle.pop_front();
				next++;
			}
			tick();
		}
		idle.clear();
	}

	long statuses[RTA_BAD_TABLE_INDEX] = {};
	long tight_fars = 0, loose_fars = 0; /* the unit may drop an update now and then */

private:
	struct random random = { 1 };
	const ref_scene *scene = nullptr;
	const Leaves *leaves = nullptr;
	uint64_t seed = 0;
	uint32_t format = 0;
	long clock = 0, last_done = 0;
	Traversal traversals[CONTEXTS] = {};
	std::deque<int> idle, starting;
	std::deque<Block> blocks;
	std::deque<Finished> finished;

	void require(bool condition, const Traversal &traversal, const char *what) const
	{
		if (!condition)
			errx(EXIT_FAILURE,
			     "seed %ju, format %u, ray %u, instance %zu, leaf %zu: %s",
			     (uintmax_t)seed, format, traversal.number, traversal.instance,
			     traversal.leaf, what);
	}

	bool lists_candidates() const
	{
		return format >= RTA_HITS_CANDIDATES;
	}

	uint32_t most_hits() const
	{
		return std::clamp<uint32_t>(unit.candidates_i, 1, HIT_SLOTS);
	}

	void begin(int context, const rta_cursor_ray &ray, uint32_t number)
	{
		rta_trace_desc desc = {};
		Traversal &traversal = traversals[context];

		traversal = {};
		traversal.number = number;
		traversal.ray = ray;
		/* Then the depth range's short multiplier is exact, and only its margin is left. */
		if (one_in(&random, 16))
			for (float *value :
			     { &traversal.ray.ray.tmin, &traversal.ray.ray.direction[0],
			       &traversal.ray.ray.direction[1], &traversal.ray.ray.direction[2] })
				*value = to_float(to_bits(*value) & 0xffff0000);
		/* The identity flushes this value, so such a ray needs its second set-up. */
		if (one_in(&random, 16))
			(one_in(&random, 2) ?
				 traversal.ray.ray.origin :
				 traversal.ray.ray.direction)[random_below(&random, 3)] =
				one_in(&random, 2) ? FLT_MIN : -FLT_MIN;
		desc.count = 1;
		desc.ray_format = RTA_RAYS_CURSOR;
		desc.hit_format = lists_candidates() ? format : uint32_t{ RTA_HITS_FULL };
		desc.candidates = lists_candidates() ? most_hits() : 0;
		ref_trace(scene, &desc, &traversal.ray, traversal.wanted);
		traversal.valid = traversal.wanted->status != RTA_INVALID_RAY;
		ref_set_up_line(&traversal.world, traversal.ray.ray.origin,
				traversal.ray.ray.direction);
		starting.push_back(context);
	}

	void drive_inputs()
	{
		unit.start_valid_i = !starting.empty();
		if (unit.start_valid_i) {
			unit.start_context_i = starting.front();
			memcpy(&unit.start_ray_i[0], &traversals[starting.front()].ray,
			       sizeof(rta_cursor_ray));
			if (unit.start_ready_o)
				starting.pop_front();
		}
		unit.block_valid_i = !blocks.empty() && !one_in(&random, 4);
		if (unit.block_valid_i) {
			Block block = blocks.front();

			blocks.pop_front();
			unit.block_context_i = block.context;
			unit.block_kind_i = block.kind;
			memcpy(&unit.block_i[0], block.bytes, RTA_BLOCK_SIZE);
			if (block.kind == BLOCK_INSTANCE_HEAD)
				blocks.push_back({ block.context, BLOCK_INSTANCE_TAIL,
						   (const char *)block.bytes + RTA_BLOCK_SIZE });
		}
		unit.hit_read_i = !finished.empty() && clock > finished.front().clock + ROUND;
		if (unit.hit_read_i) {
			unit.hit_context_i = finished.front().context;
			unit.hit_index_i = finished.front().index++;
		}
	}

	void tick()
	{
		drive_inputs();
		unit.tick();
		if (++clock > last_done + PATIENCE)
			errx(EXIT_FAILURE, "seed %ju: a step never ended", (uintmax_t)seed);
		if (unit.hit_read_i && !check_hit(traversals[unit.hit_context_i])) {
			idle.push_back(unit.hit_context_i);
			finished.pop_front();
		}
		if (unit.node_ray_valid_o)
			memcpy(traversals[unit.node_ray_context_o].node_rays[unit.node_ray_space_o],
			       &unit.node_ray_o[0], sizeof(traversals->node_rays[0]));
		if (unit.far_valid_o)
			note_range(traversals[unit.far_context_o], unit.far_space_o);
		if (unit.done_valid_o) {
			last_done = clock;
			if (!end_step(traversals[unit.done_context_o], unit.done_step_o) ||
			    !next_step(unit.done_context_o))
				finished.push_back({ unit.done_context_o, clock, 0 });
		}
	}

	void note_range(Traversal &traversal, int space) const
	{
		if (unit.near_valid_o)
			traversal.ranges[space].near = to_float(unit.near_o);
		traversal.ranges[space].far = to_float(unit.far_o);
	}

	bool enters(Traversal &traversal, const ref_instance &instance) const
	{
		uint32_t flags = traversal.ray.options.flags;

		if (!instance.blas || !(instance.desc.mask & traversal.ray.options.mask))
			return false;
		if (instance.blas->aabbs ?
			    !lists_candidates() || flags & RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES :
			    flags & RTA_RAY_SKIP_TRIANGLES)
			return false;
		return ref_enter_instance(&traversal.world, &instance, &traversal.entry);
	}

	/* Returns whether the traversal goes on. */
	bool end_step(Traversal &traversal, int step)
	{
		if (!traversal.started) {
			traversal.started = true;
			require(step == (traversal.valid ? STEP_START : STEP_END), traversal,
				"validity");
			if (traversal.valid)
				check_node_ray(traversal, WORLD, traversal.world);
		} else if (!traversal.inside) {
			traversal.inside =
				enters(traversal, scene->instances[traversal.instance++]);
			traversal.leaf = 0;
			require(step == (traversal.inside ? STEP_ENTER : STEP_NEXT), traversal,
				"entry");
			if (traversal.inside)
				check_node_ray(traversal, OBJECT, traversal.entry.line);
		} else {
			require(step == STEP_NEXT ||
					(step == STEP_END && format == RTA_HITS_OCCLUSION),
				traversal, "a leaf's step");
			for (const rta_hit &wanted : traversal.wanted)
				check_object_range(traversal, wanted);
			/* After a spatial split, a ray can meet a leaf twice. */
			traversal.leaf += !one_in(&random, 16);
		}
		return step != STEP_END;
	}

	bool next_step(int context)
	{
		Traversal &traversal = traversals[context];

		if (traversal.inside &&
		    traversal.leaf < leaves->primitives[traversal.instance - 1].size()) {
			blocks.push_back(
				{ context, BLOCK_PRIMITIVE,
				  &leaves->primitives[traversal.instance - 1][traversal.leaf] });
			return true;
		}
		traversal.inside = false;
		if (traversal.instance < scene->count) {
			blocks.push_back({ context, BLOCK_INSTANCE_HEAD,
					   &leaves->instances[traversal.instance] });
			return true;
		}
		require(format != RTA_HITS_OCCLUSION || traversal.wanted->status == RTA_MISS,
			traversal, "an occluded ray went on");
		return false;
	}

	void check_node_ray(const Traversal &traversal, int space, const ref_line &line) const
	{
		const uint32_t *words = traversal.node_rays[space];
		uint32_t signs = line.kz << 3;

		for (int a = 0; a < 3; a++) {
			require(words[a] == to_bits(line.o[a]), traversal, "the origin");
			require(words[3 + a] == to_bits(line.R[a]), traversal, "R");
			signs |= (line.d[a] < 0) << a;
		}
		require(words[6] == signs, traversal, "kz or a sign");
	}

	/* The node test's pad covers depths too small for a float. */
	static bool holds(const Range &range, const ref_line &line, float in, float out)
	{
		double major = fabsf(line.d[line.kz]);

		return (std::isinf(in) || in * major - 0x1p-125 <= range.far) &&
		       (std::isinf(out) || out * major + 0x1p-125 >= range.near);
	}

	/* The range must never shut out a hit that is wanted. */
	void check_object_range(const Traversal &traversal, const rta_hit &wanted) const
	{
		const ref_blas *blas = scene->instances[traversal.instance - 1].blas;
		ref_crossing crossing;
		ref_span span = { NAN, NAN };

		if (wanted.status == RTA_MISS || wanted.instance != traversal.instance - 1)
			return;
		for (size_t i = 0; i < blas->count; i++) {
			const ref_primitive &p = blas->primitives[i];

			if (p.geometry != wanted.geometry || p.index != wanted.primitive)
				continue;
			if (blas->aabbs)
				ref_span_box(&traversal.entry.line, p.points[0], p.points[1],
					     &span);
			else if (ref_cross_triangle(&traversal.entry.line, p.points, &crossing))
				span = { crossing.t, crossing.t };
			require(holds(traversal.ranges[OBJECT], traversal.entry.line, span.in,
				      span.out),
				traversal, "the object range");
		}
	}

	/* Returns whether the traversal has another hit to read. */
	bool check_hit(const Traversal &traversal)
	{
		const rta_hit *wanted = &traversal.wanted[unit.hit_index_i];
		bool closes = unit.hit_index_i + 1u == most_hits() ||
			      (format == RTA_HITS_CANDIDATES && wanted->status == RTA_HIT_TRIANGLE);
		rta_hit hit;

		memcpy(&hit, &unit.hit_o[0], sizeof(hit));
		require(hit.status == wanted->status, traversal, "the status");
		statuses[hit.status]++;
		if (format == RTA_HITS_OCCLUSION || !traversal.valid)
			return false;
		require(!memcmp(&unit.hit_o[0], wanted, sizeof(hit)), traversal, "the hit");
		if (hit.status != RTA_MISS)
			check_world_range(traversal, hit, closes);
		if (closes)
			return false;
		require(unit.hit_has_next_o == (wanted[1].status != RTA_MISS), traversal,
			"the length of the list");
		return unit.hit_has_next_o;
	}

	/* Far must come in to the hit that @closes a list. */
	void check_world_range(const Traversal &traversal, const rta_hit &hit, bool closes)
	{
		const Range &range = traversal.ranges[WORLD];
		double major = fabsf(traversal.world.d[traversal.world.kz]);
		double near = std::max(traversal.ray.ray.tmin, 0.0f) * major;

		require(holds(range, traversal.world, hit.t, hit.t), traversal, "the world range");
		if (closes && hit.t > 0x1p-100f && hit.t * major > 0x1p-100 &&
		    hit.t * major < 0x1p127)
			(range.far <= hit.t * major * 1.001 ? tight_fars : loose_fars)++;
		if (traversal.ray.ray.tmin > 0x1p-100f && near > 0x1p-100 && near < 0x1p127)
			require(range.near >= near * 0.999, traversal, "a loose near");
		/* An AABB may end at a t that only rounds up to tmin. */
		if (hit.t == traversal.ray.ray.tmin && near > 0x1p-100 && near < 0x1p127)
			require(range.near <= near * (1 - 0x1p-23), traversal,
				"near has no margin");
	}
};

void shrink(float *values, int count, int exponent)
{
	for (int i = 0; i < count; i++)
		values[i] = ref_flush(ldexpf(values[i], exponent));
}

/*
 * Makes the rare common: labels that fill their fields, disabled primitives, scenes so small that
 * boxes get their least padding, advanced rays, and box spans that cut into their contents.
 */
void roughen(scene_model &model, struct random *random)
{
	int exponent = one_in(random, 3) ? -108 : 0;

	for (uint32_t b = 0; b < model.blas_count; b++) {
		uint64_t scramble = random_bits(random);

		for (size_t i = 0; i < model.blases[b].count; i++) {
			ref_primitive &primitive = model.blases[b].primitives[i];

			primitive.geometry ^= scramble >> 40;
			primitive.index ^= scramble;
			primitive.enabled &= !one_in(random, 8);
			for (float *point : primitive.points)
				shrink(point, 3, exponent);
		}
	}
	for (uint32_t i = 0; i < model.scene.count; i++) {
		ref_instance &instance = model.instances[i];

		instance.desc.contribution |= 0xfffff8;
		instance.advance |= one_in(random, 3);
		for (int a = 0; a < 3; a++) {
			float cut = (instance.high[a] - instance.low[a]) * random_unit(random) / 4;

			instance.low[a] += cut;
			instance.high[a] -= cut;
			instance.desc.transform[a][3] = ldexpf(instance.translation[a], exponent);
		}
		for (float *vector : { instance.low, instance.high, instance.translation })
			shrink(vector, 3, exponent);
	}
}
} // namespace

int main(int argc, char **argv)
{
	uint64_t scenes = argc > 1 ? strtoull(argv[1], nullptr, 0) : 40;
	Bench bench;

	for (uint64_t seed = 0; seed < scenes; seed++) {
		struct random random = random_stream(seed, 0);
		struct scene scene = {};
		scene_model model;

		generate_scene(&scene, seed, 0, 24);
		scene_model_init(&model, &scene);
		if (seed % 2)
			roughen(model, &random);
		Leaves leaves(model.scene, &random);
		for (unsigned int kind = 0; kind < RELEASE_1_TRACE_KINDS; kind++) {
			generated_trace trace;

			generate_trace(&trace, &model.scene, scene_level(seed), kind, CONTEXTS,
				       &random);
			bench.trace(model.scene, leaves, trace, seed);
			free(trace.rays);
		}
		scene_model_free(&model);
		scene_free(&scene);
	}
	for (int status = 0; status < RTA_BAD_TABLE_INDEX; status++) {
		printf("status %d: %ld rays\n", status, bench.statuses[status]);
		if (status != RTA_HIT_PROCEDURAL && !bench.statuses[status])
			errx(EXIT_FAILURE, "no ray had this status");
	}
	printf("far was tight after %ld hits, and loose after %ld\n", bench.tight_fars,
	       bench.loose_fars);
	return 100 * bench.loose_fars >= bench.tight_fars;
}
