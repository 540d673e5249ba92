/* fake.c - the fake cluster's nodes and jobs */
#include "testsuite/unit/fake.h"

#include <stdio.h>
#include <stdlib.h>

#include "src/common/conf/conf.h"

static const char *const partition_names[FAKE_PARTITIONS] = { "main", "gpu",
							      "ssd" };

/* For a queue's DefaultPartition */
typedef struct {
	fake_t *fake;
	fake_ask_t *ask;
} entrant_t;

static cop_policy_t *_parse(const char *conf)
{
	static const char *const named[] = { "gres/gpu:a100", "gres/gpu:v100",
					     "license/x" };
	cop_vec_t errors = { 0 };
	cop_policy_t *policy = cop_conf_parse("coppice.conf", conf, &errors);

	if (!policy) {
		fprintf(stderr, "%s\n%s\n", conf, (char *) errors.items[0]);
		abort();
	}
	for (size_t i = 0; i < COP_COUNT(named); i++)
		cop_resources_add(&policy->resources, named[i]);
	return policy;
}

static void _open(fake_t *fake, const char *conf)
{
	fake->policy = _parse(conf);
	fake->ledger = cop_ledger_create(fake->policy, fake->now);
	fake->router = cop_router_create(fake->ledger);
	fake->resource[FAKE_CPU] = COP_CPU;
	fake->resource[FAKE_MEM] = COP_MEM;
	fake->resource[FAKE_GPU] = fake_resource(fake, "gres/gpu");
	fake->license = fake_resource(fake, "license/x");
	fake->site.act = fake->policy->mode == COP_MODE_RECLAIM;
	fake_sync(fake);
}

static void _close(fake_t *fake)
{
	cop_router_destroy(fake->router);
	cop_ledger_destroy(fake->ledger);
	cop_policy_destroy(fake->policy);
}

static void _sync_node(fake_t *fake, uint32_t index)
{
	const fake_node_t *node = &fake->nodes[index];
	cop_node_desc_t desc = { .cpu_unit = 1, .usable = !node->down };

	cop_tres_set(&desc.capacity, COP_NODE, 1);
	for (int d = 0; d < FAKE_DIMS; d++)
		cop_tres_set(&desc.capacity, fake->resource[d], node->has[d]);
	if (node->type)
		cop_tres_set(&desc.capacity, fake_resource(fake, node->type),
			     node->has[FAKE_GPU]);
	if (node->owner)
		desc.owner = cop_queue_find(fake->ledger, node->owner)->owner;
	cop_node_set(fake->ledger, index, &desc);
	fake->groups = COP_MAX(fake->groups, node->group + 1);
}

static void _sync_partition(fake_t *fake, int partition)
{
	uint32_t *nodes = cop_calloc(fake->node_count, sizeof(*nodes)),
		 count = 0;

	for (uint32_t i = 0; i < fake->node_count; i++)
		if (fake->nodes[i].partitions & (1U << partition))
			nodes[count++] = i;
	if (count)
		cop_partition_set_nodes(
			fake->ledger,
			cop_partition_get(fake->ledger,
					  partition_names[partition]),
			nodes, count);
	free(nodes);
}

static void _set_option(const fake_t *fake, const fake_ask_t *ask,
			const char *partition, cop_part_desc_t *part_desc)
{
	cop_request_t request;

	*part_desc = (cop_part_desc_t){
		.partition = cop_partition_get(fake->ledger, partition),
		.time_limit =
			ask->time_limit ? ask->time_limit : COP_NO_TIME_LIMIT,
		.whole_nodes = ask->exclusive,
	};
	fake_request(fake, ask, &request);
	cop_request_size(&request, part_desc->partition, &part_desc->tres);
}

static size_t _list_options(const fake_t *fake, const fake_job_t *job,
			    cop_part_desc_t *part_descs)
{
	unsigned wanted =
		job->node_allocs ? 1U << job->partition : job->ask.partitions;
	size_t count = 0;

	for (int p = 0; p < FAKE_PARTITIONS; p++) {
		if (!(wanted & (1U << p)))
			continue;
		_set_option(fake, &job->ask, partition_names[p],
			    &part_descs[count]);
		part_descs[count++].barred = job->barred & (1U << p);
	}
	return count;
}

static void _tell_ledger(fake_t *fake, const fake_job_t *job)
{
	const char *names[] = { job->ask.user, job->ask.group,
				job->ask.account };
	cop_queue_t *queue = cop_queue_restore(fake->ledger, job->queue);
	cop_part_desc_t part_descs[FAKE_PARTITIONS];
	cop_job_desc_t desc = {
		.id = job->id,
		.state = job->state,
		.queue = queue ? queue : fake->ledger->root,
		.names = names,
		.part_descs = part_descs,
		.part_count = _list_options(fake, job, part_descs),
		.tasks = job->ask.tasks,
		.started = job->started,
		.reserved = job->ask.reserved,
		.leaving = job->killed_at,
	};
	cop_job_t *record;

	if (job->node_allocs)
		desc.alloc =
			fake_alloc(fake, job, desc.queue, job->node_allocs);
	record = cop_job_set(fake->ledger, &desc);
	if (job->leader)
		cop_job_join(fake_record(fake, job->leader), record);
	fake_refresh(fake, job);
}

static bool _try_partition(void *arg, const char *name,
			   cop_part_desc_t *part_desc)
{
	const entrant_t *entrant = arg;

	if (!cop_map_get_name(&entrant->fake->ledger->cluster.partitions, name))
		return false;
	_set_option(entrant->fake, entrant->ask, name, part_desc);
	return true;
}

static void _apply_routing(const fake_t *fake, fake_job_t *job,
			   const cop_submission_t *submission)
{
	job->queue = cop_strdup(fake->routing.queue->name);
	if (fake->routing.time_limit)
		job->ask.time_limit = fake->routing.time_limit;
	job->ask.partitions = 0;
	for (size_t i = 0; i < submission->part_count; i++) {
		unsigned bit = 1U << fake_partition(
				       submission->part_descs[i].partition);

		job->ask.partitions |= bit;
		job->barred |= submission->part_descs[i].barred ? bit : 0;
	}
}

static bool _route(fake_t *fake, fake_job_t *job, bool names_partition)
{
	const fake_ask_t *ask = &job->ask;
	const char *keys[] = { ask->user, ask->group, ask->account, ask->qos };
	entrant_t entrant = { fake, &job->ask };
	cop_part_desc_t part_descs[FAKE_PARTITIONS];
	cop_submission_t submission = {
		.names = { ask->user, ask->group, ask->account },
		.named = ask->queue,
		.tasks = ask->tasks,
		.part_descs = part_descs,
		.part_count = _list_options(fake, job, part_descs),
		.time = ask->time_limit ? COP_TIME_GIVEN : COP_TIME_OPEN,
		.try_partition = names_partition ? NULL : _try_partition,
		.arg = &entrant,
	};

	for (size_t key = 0; key < COP_COUNT(keys); key++)
		if (keys[key])
			cop_vec_add(&submission.keys[key], keys[key]);
	free(fake->refusal);
	fake->refusal = NULL;
	if (!cop_router_choose(fake->router, &submission, &fake->routing,
			       &fake->refusal))
		_apply_routing(fake, job, &submission);
	for (size_t key = 0; key < COP_COUNT(keys); key++)
		cop_vec_free(&submission.keys[key], NULL);
	return job->queue;
}

static void _fill_defaults(fake_ask_t *ask)
{
	ask->user = ask->user ? ask->user : "alice";
	ask->group = ask->group ? ask->group : "staff";
	ask->partitions = ask->partitions ? ask->partitions : IN_MAIN;
	ask->nodes = COP_MAX(ask->nodes, 1);
	ask->cpus = COP_MAX(ask->cpus, 1);
	ask->tasks = COP_MAX(ask->tasks, 1);
}

static void _enrol(fake_t *fake, fake_job_t *job)
{
	cop_vec_add(&fake->jobs, job);
	cop_vec_add(&fake->live, job);
	job->id = fake->jobs.count;
}

static void _occupy(fake_t *fake, const fake_job_t *job, int sign)
{
	for (int i = 0; i < job->ask.nodes; i++) {
		fake_node_t *node = &fake->nodes[job->node_allocs[i].node];

		node->jobs += sign;
		for (int d = 0; d < FAKE_DIMS; d++)
			node->used[d] += sign * job->node_allocs[i].has[d];
		if (sign < 0 && job->ask.epilog)
			node->clean_at = COP_MAX(node->clean_at,
						 fake->now + job->ask.epilog);
	}
}

static void _vacate(fake_t *fake, fake_job_t *job)
{
	if (job->node_allocs)
		_occupy(fake, job, -1);
	free(job->node_allocs);
	job->node_allocs = NULL;
	job->killed_at = 0;
	job->state = COP_WAITING;
}

static fake_job_t *_split_task(fake_t *fake, fake_job_t *array)
{
	fake_job_t *task = cop_calloc(1, sizeof(*task));

	*task = *array;
	task->queue = NULL;
	task->ask.tasks = 1;
	_enrol(fake, task);
	cop_job_set_tasks(fake->ledger, fake_record(fake, array),
			  --array->ask.tasks);
	fake_refresh(fake, array);
	return task;
}

static void _list_comps(const fake_t *fake, const fake_job_t *job,
			cop_vec_t *comps)
{
	COP_EACH_HET_COMP (comp, fake_record(fake, job))
		cop_vec_add(comps, fake_job(fake, comp->id));
}

static void _free_job(void *item)
{
	fake_job_t *job = item;

	free(job->queue);
	free(job->node_allocs);
	free(job);
}

extern fake_t *fake_create(const char *conf, uint32_t count, int cpus)
{
	fake_t *fake = cop_calloc(1, sizeof(*fake));

	fake->now = FAKE_START;
	fake->node_count = count;
	fake->nodes = cop_calloc(count, sizeof(*fake->nodes));
	for (uint32_t i = 0; i < count; i++)
		fake->nodes[i] = (fake_node_t){ .has = { cpus, 1000 * cpus },
						.partitions = IN_MAIN };
	fake_init_site(fake);
	_open(fake, conf);
	return fake;
}

extern void fake_destroy(fake_t *fake)
{
	_close(fake);
	cop_vec_free(&fake->jobs, _free_job);
	cop_vec_free(&fake->live, NULL);
	cop_vec_free(&fake->preemptions, free);
	free(fake->refusal);
	free(fake->nodes);
	free(fake);
}

extern void fake_sync(fake_t *fake)
{
	cop_tres_set(&fake->ledger->license_total, fake->license,
		     fake->licenses);
	for (uint32_t i = 0; i < fake->node_count; i++)
		_sync_node(fake, i);
	for (int partition = 0; partition < FAKE_PARTITIONS; partition++)
		_sync_partition(fake, partition);
	cop_pools_measure(fake->ledger);
	cop_shares_divide(fake->ledger);
}

extern void fake_reload(fake_t *fake, const char *conf)
{
	cop_vec_t claimants = { 0 };

	COP_EACH (const cop_claim_t, claim, &fake->ledger->claims)
		cop_vec_add(&claimants, fake_job(fake, claim->job->id));
	_close(fake);
	_open(fake, conf);
	COP_EACH (const fake_job_t, job, &fake->live)
		if (!job->done)
			_tell_ledger(fake, job);
	COP_EACH (const fake_job_t, job, &claimants)
		cop_reclaim_resume(fake->ledger, fake_record(fake, job));
	cop_vec_free(&claimants, NULL);
	fake_review(fake);
}

extern fake_job_t *fake_submit(fake_t *fake, const fake_ask_t *ask)
{
	fake_job_t *job = cop_calloc(1, sizeof(*job));

	job->ask = *ask;
	job->since = fake->now;
	_fill_defaults(&job->ask);
	if (!_route(fake, job, ask->partitions)) {
		free(job);
		return NULL;
	}
	_enrol(fake, job);
	_tell_ledger(fake, job);
	cop_leaves_welcome(fake_record(fake, job));
	cop_shares_divide(fake->ledger);
	return job;
}

extern void fake_join(fake_t *fake, fake_job_t *leader, fake_job_t *comp)
{
	comp->leader = leader;
	cop_job_join(fake_record(fake, leader), fake_record(fake, comp));
	fake->ledger->changed = true;
}

extern fake_job_t *fake_start(fake_t *fake, fake_job_t *job,
			      const cop_job_part_t *job_part,
			      fake_node_alloc_t *node_allocs)
{
	const cop_queue_assoc_t *assoc = job_part->assoc;
	cop_alloc_t *alloc = fake_alloc(fake, job, assoc->queue, node_allocs);

	cop_claim_fulfil(fake->ledger, fake_record(fake, job), alloc);
	cop_alloc_destroy(fake->ledger, alloc);
	if (job->ask.tasks > 1)
		job = _split_task(fake, job);
	free(job->queue);
	job->queue = cop_strdup(assoc->queue->name);
	job->partition = fake_partition(assoc->partition);
	job->node_allocs = node_allocs;
	job->state = COP_RUNNING;
	job->started = true;
	job->since = fake->now;
	_occupy(fake, job, 1);
	_tell_ledger(fake, job);
	return job;
}

extern void fake_end(fake_t *fake, fake_job_t *job)
{
	cop_vec_t parts = { 0 };

	_list_comps(fake, job, &parts);
	COP_EACH (fake_job_t, part, &parts) {
		_vacate(fake, part);
		part->done = true;
		cop_job_remove(fake->ledger, fake_record(fake, part));
	}
	cop_vec_free(&parts, NULL);
}

extern void fake_requeue(fake_t *fake, fake_job_t *job)
{
	cop_vec_t parts = { 0 };

	_list_comps(fake, job, &parts);
	COP_EACH (fake_job_t, part, &parts) {
		if (part->killed_at) {
			part->earlier_run += fake->now - part->since;
			part->preemptions++;
		}
		_vacate(fake, part);
		part->since = part->rests_until = fake->now + FAKE_REST;
		_tell_ledger(fake, part);
	}
	cop_vec_free(&parts, NULL);
}

extern void fake_suspend(fake_t *fake, fake_job_t *job, bool suspended)
{
	job->state = suspended ? COP_SUSPENDED : COP_RUNNING;
	_tell_ledger(fake, job);
}

extern void fake_fail_node(fake_t *fake, uint32_t node)
{
	fake->nodes[node].down = true;
	COP_EACH (fake_job_t, job, &fake->live)
		for (int i = 0; job->node_allocs && i < job->ask.nodes; i++)
			if (job->node_allocs[i].node == node)
				fake_requeue(fake, job);
	fake_sync(fake);
}

extern void fake_refresh(fake_t *fake, const fake_job_t *job)
{
	cop_job_t *record = fake_record(fake, job);

	record->preempted = job->preemptions;
	record->can_requeue = !job->ask.no_requeue;
	record->requeue_wait = fake->now < job->rests_until;
	record->ready = job->ask.held || job->node_allocs ? 0 : job->ask.tasks;
	record->priority = job->ask.priority;
	record->earlier_run = job->earlier_run;
	record->since = job->since;
	cop_job_set_end(fake->ledger, record, fake_end_time(job));
	cop_job_touch(fake->ledger, record);
}

extern cop_job_t *fake_record(const fake_t *fake, const fake_job_t *job)
{
	return cop_job_find(fake->ledger, job->id);
}

extern fake_job_t *fake_job(const fake_t *fake, uint32_t id)
{
	return fake->jobs.items[id - 1];
}

extern bool fake_runs(const fake_job_t *job)
{
	return job->state == COP_RUNNING;
}

extern time_t fake_end_time(const fake_job_t *job)
{
	time_t end = job->since + (job->ask.time_limit ? job->ask.time_limit :
							 COP_NO_TIME_LIMIT);

	return job->killed_at ? COP_MIN(end, job->killed_at) : end;
}

extern cop_share_t *fake_share(const fake_t *fake, const char *queue,
			       const char *pool)
{
	return cop_queue_share(cop_queue_find(fake->ledger, queue),
			       cop_pool_get(fake->ledger, pool));
}

extern int fake_resource(const fake_t *fake, const char *name)
{
	return cop_resources_find(&fake->policy->resources, name);
}
