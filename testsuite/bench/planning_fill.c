/*
 * planning_fill.c - the running and the waiting jobs of the cluster
 *
 * Running jobs name their nodes. Slurm looks at the whole partition even so,
 * and it is narrowed to a few leaves meanwhile. The next controller forgets
 * that.
 */
#include <err.h>
#include <stdlib.h>

#include "src/common/util/memory.h"
#include "testsuite/bench/controller.h"
#include "testsuite/bench/planning_driver.h"
#include "testsuite/unit/place_world.h"

#define SLICE_SIZE 1024
#define FIRST_SEED 100 /* above those of the queue and the stream */
#define LEAF_SIZE 32
#define PARTITION_SIZE 256

typedef struct {
	uint32_t base; /* the nodes in earlier slices */
	uint32_t used[SLICE_SIZE]; /* GPUs of each node */
	uint32_t open; /* the first node with a free GPU */
	uint32_t partition_end;
} layout_t;

/* RET the first of the nodes that the job is given, or SLICE_SIZE for none */
static uint32_t _first_fit(layout_t *layout, const draw_t *draw)
{
	uint32_t first = layout->open;

	while ((first < SLICE_SIZE) &&
	       (layout->used[first] + draw->gpus > NODE_GPUS))
		first++;
	if (first + draw->nodes > SLICE_SIZE)
		return SLICE_SIZE;
	for (uint32_t node = first; node < first + draw->nodes; node++)
		layout->used[node] += draw->gpus;
	while ((layout->open < SLICE_SIZE) &&
	       (layout->used[layout->open] == NODE_GPUS))
		layout->open++;
	return first;
}

/* The part leaves up to half of each leaf idle, and a fifth of jobs out. */
static bool _is_in_part(uint32_t first, uint64_t *seed)
{
	uint64_t leaf_seed = 1 + (first / LEAF_SIZE);
	uint32_t idle = world_random(&leaf_seed, 0, LEAF_SIZE / 2);

	return world_random(seed, 0, 4) && (first % LEAF_SIZE >= idle);
}

/* Makes the partition hold the next job, wherever that will fit first. */
static void _move_partition(layout_t *layout)
{
	uint32_t end = COP_MIN(layout->open + PARTITION_SIZE, SLICE_SIZE);
	char nodes[32];

	if ((end == layout->partition_end) ||
	    (layout->open + (PARTITION_SIZE / 2) < layout->partition_end))
		return;
	snprintf(nodes, sizeof(nodes), "n[%u-%u]",
		 layout->base + layout->open + 1, layout->base + end);
	controller_open_partition(nodes);
	layout->partition_end = end;
}

static void _start(const draw_t *draw, uint32_t first)
{
	job_t job = mix_job(draw);
	char nodes[32];

	snprintf(nodes, sizeof(nodes), "n[%u-%u]", first + 1,
		 first + draw->nodes);
	job.required = nodes;
	if (!job_start(&job, false))
		errx(EXIT_FAILURE, "cannot start a job on %s", nodes);
}

/* Lays out the full slice, and starts the jobs in the part or the others. */
static void _fill(uint32_t slice, bool part)
{
	layout_t layout = { .base = slice * SLICE_SIZE };
	uint64_t seed = FIRST_SEED + slice;

	while (layout.open < SLICE_SIZE) {
		draw_t draw = mix_draw(&seed);
		uint32_t first;

		_move_partition(&layout);
		first = _first_fit(&layout, &draw);
		if ((first < SLICE_SIZE) &&
		    (_is_in_part(layout.base + first, &seed) == part))
			_start(&draw, layout.base + first);
	}
}

extern void fill_part(uint32_t slice)
{
	_fill(slice, true);
}

extern void fill_rest(uint32_t slice)
{
	_fill(slice, false);
}

extern void fill_queue(uint32_t job_count)
{
	uint64_t seed = 2;

	while (job_count--) {
		draw_t draw = mix_draw(&seed);
		job_t job = mix_job(&draw);

		job_submit_batch(&job);
	}
}
