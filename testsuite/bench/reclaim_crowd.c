/* reclaim_crowd.c - seeded running jobs of mixed size and age */
#include "testsuite/bench/reclaim_crowd.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "src/plugins/compat/client.h"
#include "src/common/util/memory.h"
#include "testsuite/bench/placement_job.h"
#include "testsuite/unit/place_world.h"

#define MIN_AGE 60.0
#define MAX_AGE (48 * 3600.0)

typedef struct {
	uint32_t first, nodes, cpus; /* of each node */
	uint32_t age;
	uint32_t id;
} member_t;

static member_t *members;
static size_t member_count;
static time_t epoch;

static void _add(uint32_t first, uint32_t nodes, uint32_t cpus, uint64_t *seed)
{
	double age = MIN_AGE * pow(MAX_AGE / MIN_AGE,
				   world_random(seed, 0, 10000) / 10000.0);

	members[member_count++] = (member_t){ first, nodes, cpus, age, 0 };
}

static void _share_node(uint32_t node, uint64_t *seed)
{
	for (uint32_t left = CROWD_NODE_CPUS, cpus; left; left -= cpus) {
		cpus = world_random(seed, 1, 8);
		cpus = COP_MIN(cpus, left);
		_add(node, 1, cpus, seed);
	}
}

/* RET how many nodes it filled, from first on */
static uint32_t _fill_nodes(uint32_t first, uint32_t left, uint64_t *seed)
{
	uint32_t kind = world_random(seed, 1, 100), nodes = 1;

	if (kind <= 80) {
		_share_node(first, seed);
		return 1;
	}
	if (kind > 98)
		nodes = world_random(seed, 2, 16);
	nodes = COP_MIN(nodes, left);
	_add(first, nodes, CROWD_NODE_CPUS, seed);
	return nodes;
}

static int _oldest_first(const void *a, const void *b)
{
	const member_t *x = a, *y = b;

	return (x->age < y->age) - (x->age > y->age);
}

static void _backdate(const member_t *member)
{
	job_desc_msg_t desc;
	char start[32];

	snprintf(start, sizeof(start), "%ld", (long) epoch - member->age);
	slurm_init_job_desc_msg(&desc);
	COMPAT_JOB_ID(&desc) = member->id;
	desc.name = start;
	if (slurm_update_job(&desc) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "backdate: %s", slurm_strerror(errno));
}

static void _start(member_t *member)
{
	char nodes[32];
	job_t job = { .min_nodes = member->nodes,
		      .tasks_per_node = member->cpus,
		      .partition = "scavenger",
		      .required = nodes };

	snprintf(nodes, sizeof(nodes), "n[%u-%u]", member->first + 1,
		 member->first + member->nodes);
	if (!(member->id = job_start(&job, false)))
		errx(EXIT_FAILURE, "cannot start a job on %s", nodes);
	_backdate(member);
}

static member_t *_find(uint32_t id)
{
	for (size_t i = 0; i < member_count; i++)
		if (members[i].id == id)
			return &members[i];
	return NULL;
}

extern size_t crowd_start(uint32_t node_count, uint64_t seed)
{
	members = cop_calloc(node_count, CROWD_NODE_CPUS * sizeof(*members));
	epoch = time(NULL);
	for (uint32_t node = 0; node < node_count;)
		node += _fill_nodes(node, node_count - node, &seed);
	qsort(members, member_count, sizeof(*members), _oldest_first);
	for (size_t i = 0; i < member_count; i++)
		_start(&members[i]);
	return member_count;
}

extern double crowd_replace_victims(size_t *count)
{
	job_info_msg_t *jobs;
	double lost = 0;

	if (slurm_load_jobs(0, &jobs, SHOW_ALL) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "list jobs: %s", slurm_strerror(errno));
	*count = 0;
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const slurm_job_info_t *job = &jobs->job_array[i];
		member_t *member =
			job->preempt_time ? _find(job->job_id) : NULL;

		if (!member)
			continue;
		lost += member->nodes * member->cpus * (member->age / 3600.0);
		(*count)++;
		job_cancel(member->id);
		_start(member);
	}
	slurm_free_job_info_msg(jobs);
	return lost;
}
