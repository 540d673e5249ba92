/* planning_mix.c - seeded jobs of a GPU site, from 1 GPU to 16 nodes */
#include "src/common/util/memory.h"
#include "testsuite/bench/planning_driver.h"
#include "testsuite/unit/place_world.h"

#define ACCOUNTS 990
#define MIN_MINUTES 60
#define MAX_MINUTES (48 * 60)

#define PICK(seed, array) ((array)[world_random(seed, 0, COP_COUNT(array) - 1)])

/* The mean is 3.1 GPUs, so 1,024 nodes hold about 2,600 jobs. */
static const struct {
	uint32_t share; /* of 10,000 jobs */
	uint32_t nodes, gpus;
} sizes[] = {
	{ 5500, 1, 1 }, { 2000, 1, 2 }, { 1300, 1, 4 }, { 900, 1, 8 },
	{ 170, 2, 8 },	{ 80, 4, 8 },	{ 35, 8, 8 },	{ 15, 16, 8 },
};

/* For each GPU. None is over an eighth of a node. */
static const uint32_t cpu_counts[] = { 2, 4, 4, 6, 8, 8 };
static const uint32_t megabytes[] = { 16000, 32000, 48000, 60000 };

static char *const users[] = { "alice", "bob", "carol", "dave" };

static void _draw_size(draw_t *draw, uint64_t *seed)
{
	uint32_t lot = world_random(seed, 0, 9999);
	size_t i = 0;

	while (lot >= sizes[i].share)
		lot -= sizes[i++].share;
	draw->nodes = sizes[i].nodes;
	draw->gpus = sizes[i].gpus;
}

/* People ask for one task a node, one task a GPU, or just for GPUs. */
static void _draw_request(draw_t *draw, uint64_t *seed)
{
	uint32_t cpus = PICK(seed, cpu_counts), memory = PICK(seed, megabytes);
	uint32_t style = world_random(seed, 1, 10);
	job_t *job = &draw->job;

	job->min_nodes = draw->nodes;
	if (style <= 5) {
		job->gpus_per_node = draw->gpus;
		job->cpus_per_task = cpus * draw->gpus;
		job->mem_per_node = memory * draw->gpus;
		job->exclusive = (draw->gpus == NODE_GPUS) && (style <= 3);
	} else if (style <= 8) {
		job->gpus_per_node = job->tasks_per_node = draw->gpus;
		job->cpus_per_task = cpus;
		job->mem_per_cpu = memory / cpus;
	} else {
		job->gpus = draw->nodes * draw->gpus;
		job->cpus_per_gpu = cpus;
		job->mem_per_gpu = memory;
	}
}

extern draw_t mix_draw(uint64_t *seed)
{
	draw_t draw = { .account = world_random(seed, 0, ACCOUNTS - 1) };

	_draw_size(&draw, seed);
	_draw_request(&draw, seed);
	draw.job.minutes = world_random(seed, MIN_MINUTES, MAX_MINUTES);
	draw.job.user = PICK(seed, users);
	return draw;
}

extern job_t mix_job(const draw_t *draw)
{
	static char account[16];
	job_t job = draw->job;

	snprintf(account, sizeof(account), "a%u", draw->account);
	job.account = account;
	return job;
}
