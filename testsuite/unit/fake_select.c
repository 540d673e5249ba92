/* fake_select.c - the fake cluster's selector */
#include <stdlib.h>
#include <string.h>

#include "testsuite/unit/fake.h"

/* A node that has the job's least free. The lowest rank is taken first. */
typedef struct {
	uint32_t node;
	int rank;
} option_t;

typedef struct {
	const fake_t *fake;
	const fake_ask_t *ask;
	const fake_view_t *view;
	option_t *options;
	size_t option_count;
	uint32_t groups[2]; /* that it may use, under a bound on switches */
	fake_node_alloc_t *node_allocs;
	int count;
} choice_t;

typedef struct {
	const fake_t *fake;
	const fake_node_alloc_t *node_allocs;
} reading_t;

static bool _owns(const fake_t *fake, const fake_job_t *job,
		  const fake_node_t *node)
{
	const cop_queue_t *queue = fake_record(fake, job)->parts->assoc->queue;

	return queue->owner && !strcmp(queue->owner->name, node->owner);
}

static bool _has_least(const fake_ask_t *ask, const fake_view_t *view)
{
	return view->allowed && view->free[FAKE_CPU] >= ask->cpus &&
	       view->free[FAKE_MEM] >= ask->mem &&
	       view->free[FAKE_GPU] >= ask->gpus &&
	       !(ask->exclusive && view->jobs) && !(ask->shy && view->jobs > 1);
}

static int _compare_options(const void *a, const void *b)
{
	const option_t *x = a, *y = b;

	return x->rank != y->rank ? x->rank - y->rank :
				    (int) (x->node - y->node);
}

static int _compare_slots(const void *a, const void *b)
{
	return (int) (((const fake_node_alloc_t *) a)->node -
		      ((const fake_node_alloc_t *) b)->node);
}

/* Own nodes come first and others' last, unless only the emptiest may do. */
static void _list_options(choice_t *choice, const fake_job_t *job)
{
	for (uint32_t i = 0; i < choice->fake->node_count; i++) {
		const fake_node_t *node = &choice->fake->nodes[i];
		int rank = 1;

		if (!_has_least(choice->ask, &choice->view[i]))
			continue;
		if (node->owner)
			rank = _owns(choice->fake, job, node) ? 0 : 2;
		if (choice->ask->spread)
			rank -= 3 * choice->view[i].free[FAKE_CPU];
		choice->options[choice->option_count++] = (option_t){ i, rank };
	}
	qsort(choice->options, choice->option_count, sizeof(option_t),
	      _compare_options);
}

static bool _is_taken(const choice_t *choice, uint32_t node)
{
	for (int i = 0; i < choice->count; i++)
		if (choice->node_allocs[i].node == node)
			return true;
	return false;
}

/* Takes nodes that have the features, or just node only - 1, up to a count. */
static bool _take(choice_t *choice, int until, unsigned features, uint32_t only)
{
	const fake_ask_t *ask = choice->ask;

	for (size_t i = 0; i < choice->option_count && choice->count < until;
	     i++) {
		uint32_t index = choice->options[i].node;
		const fake_node_t *node = &choice->fake->nodes[index];

		if ((only && index != only - 1) ||
		    (features & ~node->features) ||
		    (ask->switches && node->group != choice->groups[0] &&
		     node->group != choice->groups[1]) ||
		    _is_taken(choice, index))
			continue;
		choice->node_allocs[choice->count++] = (fake_node_alloc_t){
			index,
			{ ask->exclusive ? node->has[FAKE_CPU] : ask->cpus,
			  ask->mem,
			  ask->exclusive ? node->has[FAKE_GPU] : ask->gpus },
		};
	}
	return choice->count == until;
}

static bool _spread_cpus(const choice_t *choice)
{
	int left = choice->ask->nodes * choice->ask->cpus + choice->ask->spread;

	for (int i = 0; i < choice->count; i++)
		left -= choice->node_allocs[i].has[FAKE_CPU];
	for (int i = 0; i < choice->count && left > 0; i++) {
		fake_node_alloc_t *node_alloc = &choice->node_allocs[i];
		int spare = choice->view[node_alloc->node].free[FAKE_CPU] -
			    node_alloc->has[FAKE_CPU];

		node_alloc->has[FAKE_CPU] += COP_MIN(left, spare);
		left -= spare;
	}
	return left <= 0;
}

static bool _choose(choice_t *choice)
{
	const fake_ask_t *ask = choice->ask;
	unsigned missing = ask->one_with;

	choice->count = 0;
	if (ask->required && !_take(choice, 1, 0, ask->required))
		return false;
	if (ask->required)
		missing &= ~choice->fake->nodes[ask->required - 1].features;
	if (missing && (choice->count == ask->nodes ||
			!_take(choice, choice->count + 1, missing, 0)))
		return false;
	return _take(choice, ask->nodes, 0, 0) && _spread_cpus(choice);
}

static bool _choose_in_groups(choice_t *choice)
{
	uint32_t groups = choice->fake->groups;

	for (uint32_t a = 0; a < groups; a++) {
		for (uint32_t b = a;
		     b < (choice->ask->switches > 1 ? groups : a + 1); b++) {
			choice->groups[0] = a;
			choice->groups[1] = b;
			if (_choose(choice))
				return true;
		}
	}
	return false;
}

static uint32_t _read_node_alloc(void *arg, uint32_t n, cop_tres_t *tres)
{
	const reading_t *reading = arg;
	const fake_t *fake = reading->fake;
	const fake_node_alloc_t *node_alloc = &reading->node_allocs[n];
	const char *type = fake->nodes[node_alloc->node].type;

	for (int d = 0; d < FAKE_DIMS; d++)
		cop_tres_set(tres, fake->resource[d], node_alloc->has[d]);
	if (type)
		cop_tres_set(tres, fake_resource(fake, type),
			     node_alloc->has[FAKE_GPU]);
	return node_alloc->node;
}

static void _hold(const fake_t *fake, fake_view_t *view,
		  const cop_alloc_t *alloc)
{
	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *node_alloc = &alloc->node_allocs[i];

		view[node_alloc->node].jobs++;
		for (int d = 0; d < FAKE_DIMS; d++)
			view[node_alloc->node].free[d] -=
				node_alloc->tres->of[fake->resource[d]];
	}
}

extern int fake_partition(const cop_partition_t *partition)
{
	if (!strcmp(partition->name, "main"))
		return 0;
	return strcmp(partition->name, "gpu") ? 2 : 1;
}

extern void fake_request(const fake_t *fake, const fake_ask_t *ask,
			 cop_request_t *request)
{
	*request = (cop_request_t){
		.min_nodes = ask->nodes,
		.max_nodes = ask->nodes,
		.exclusive = ask->exclusive,
	};
	cop_tres_set(&request->per_node, COP_CPU, ask->cpus);
	cop_tres_set(&request->per_node, COP_MEM, ask->mem);
	cop_tres_set(&request->per_node, fake->resource[FAKE_GPU], ask->gpus);
	if (ask->type)
		cop_tres_set(&request->per_node, fake_resource(fake, ask->type),
			     ask->gpus);
	cop_tres_add(&request->total, &request->per_node, ask->nodes);
	cop_tres_set(&request->total, COP_CPU,
		     ask->nodes * ask->cpus + ask->spread);
	cop_tres_set(&request->total, fake->license, ask->licenses);
	if (ask->exclusive)
		request->whole = COP_BIT(COP_CPU) |
				 fake->ledger->kin[fake->resource[FAKE_GPU]];
}

extern bool fake_eligible(const fake_t *fake, const fake_ask_t *ask,
			  int partition, uint32_t node)
{
	const fake_node_t *record = &fake->nodes[node];

	return !record->down && (record->partitions & (1U << partition)) &&
	       !(ask->features & ~record->features) &&
	       (!ask->type ||
		(record->type && !strcmp(ask->type, record->type)));
}

extern fake_view_t *fake_view(const fake_t *fake, const fake_job_t *job,
			      int partition, const cop_claim_t *own)
{
	fake_view_t *view = cop_calloc(fake->node_count, sizeof(*view));
	bool guest = cop_queue_may_be_guest(
		fake->ledger, fake_record(fake, job)->parts->assoc->queue);

	for (uint32_t i = 0; i < fake->node_count; i++) {
		const fake_node_t *node = &fake->nodes[i];

		view[i].jobs = node->jobs;
		view[i].allowed =
			fake_eligible(fake, &job->ask, partition, i) &&
			(!node->owner || guest || _owns(fake, job, node));
		for (int d = 0; d < FAKE_DIMS; d++)
			view[i].free[d] = node->has[d] - node->used[d];
	}
	COP_EACH (const cop_claim_t, claim, &fake->ledger->claims) {
		if (claim == own)
			break;
		_hold(fake, view, claim->alloc);
	}
	return view;
}

extern void fake_view_without(fake_view_t *view, const fake_job_t *job,
			      int sign)
{
	for (int i = 0; job->node_allocs && i < job->ask.nodes; i++) {
		const fake_node_alloc_t *node_alloc = &job->node_allocs[i];

		view[node_alloc->node].jobs -= sign;
		for (int d = 0; d < FAKE_DIMS; d++)
			view[node_alloc->node].free[d] +=
				sign * node_alloc->has[d];
	}
}

extern fake_node_alloc_t *fake_select(const fake_t *fake, const fake_job_t *job,
				      const fake_view_t *view)
{
	choice_t choice = {
		.fake = fake,
		.ask = &job->ask,
		.view = view,
		.options = cop_calloc(fake->node_count, sizeof(option_t)),
		.node_allocs =
			cop_calloc(job->ask.nodes, sizeof(fake_node_alloc_t)),
	};
	bool found;

	_list_options(&choice, job);
	found = job->ask.switches ? _choose_in_groups(&choice) :
				    _choose(&choice);
	free(choice.options);
	if (!found) {
		free(choice.node_allocs);
		return NULL;
	}
	qsort(choice.node_allocs, choice.count, sizeof(fake_node_alloc_t),
	      _compare_slots);
	return choice.node_allocs;
}

extern int fake_free_licenses(const fake_t *fake)
{
	int left = fake->licenses;

	COP_EACH (const fake_job_t, job, &fake->live)
		left -= job->node_allocs ? job->ask.licenses : 0;
	return left;
}

extern cop_alloc_t *fake_alloc(const fake_t *fake, const fake_job_t *job,
			       const cop_queue_t *queue,
			       const fake_node_alloc_t *node_allocs)
{
	reading_t reading = { fake, node_allocs };
	cop_tres_t extra = { 0 };
	cop_alloc_t *alloc;

	cop_tres_set(&extra, fake->license, job->ask.licenses);
	alloc = cop_alloc_create(fake->ledger, queue, job->ask.nodes,
				 _read_node_alloc, &reading, &extra);
	for (uint32_t i = 0; job->ask.reserved && i < alloc->count; i++)
		alloc->node_allocs[i].ownership = COP_RESERVED;
	cop_alloc_recount(fake->ledger, alloc);
	if (job->ask.closes)
		cop_alloc_close(fake->ledger, alloc,
				COP_BIT(COP_CPU) |
					COP_BIT(fake->resource[FAKE_GPU]));
	return alloc;
}
