/* sim_helper.c - short ways to set up and look at a small simulated cluster */
#include "testsuite/unit/sim_helper.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/conf.h"
#include "src/common/ledger/check.h"
#include "src/common/limits/reason.h"

cop_sim_t *sim;

static int resources[DIMS] = { COP_CPU, COP_MEM };

static bool _pick_shyly(cop_sim_query_t *query)
{
	const cop_nodes_t *offer = query->nodes;
	cop_nodes_t *nodes = cop_nodes_copy(offer);
	bool picked;

	COP_EACH_NODE (i, nodes) {
		int jobs = 0;

		COP_EACH_NODE_JOB (entry, &sim->ledger->cluster.nodes[i])
			jobs += cop_sim_is_there(query, entry);
		if (jobs > 1)
			cop_nodes_remove(nodes, i);
	}
	query->nodes = nodes;
	picked = cop_sim_pick(query);
	query->nodes = offer;
	free(nodes);
	return picked;
}

/* Tries each node that has the feature as a required one. */
static bool _pick_one_with(cop_sim_query_t *query, const char *feature)
{
	cop_nodes_t *asked = query->request.required;
	cop_nodes_t *required = cop_nodes_create(sim->node_count);
	bool picked = false;

	query->request.required = required;
	COP_EACH_NODE (i, query->nodes) {
		if (picked || !has_feature(i, feature))
			continue;
		cop_nodes_and_not(required, required);
		cop_nodes_add(required, i);
		if (asked)
			cop_nodes_or(required, asked);
		picked = cop_sim_pick(query);
	}
	query->request.required = asked;
	free(required);
	return picked;
}

static bool _pick(cop_sim_query_t *query)
{
	const char *comment = query->job->spec.comment;

	if (!comment || query->when == COP_NEVER)
		return cop_sim_pick(query);
	if (one_with(query->job))
		return _pick_one_with(query, one_with(query->job));
	return strstr(comment, SHY) ? _pick_shyly(query) : cop_sim_pick(query);
}

extern void open_cluster(const char *conf, uint32_t nodes, int cpus)
{
	close_cluster();
	sim = cop_sim_create(nodes, START_TIME);
	for (uint32_t i = 0; i < nodes; i++) {
		sim->nodes[i].cpus = cpus;
		sim->nodes[i].mem = 1000 * cpus;
		sim->nodes[i].partitions = "main";
	}
	sim->default_partition = "main";
	sim->conf.requeue_delay = REQUEUE_DELAY;
	sim->conf.bf_interval = 1;
	sim->conf.bf_window = 0;
	sim->conf.bf_resolution = sim->conf.sched_interval = 1;
	sim->conf.batch_sched_delay = 0;
	sim->conf.priority.basic = true;
	sim->hooks.pick = _pick;
	load_policy(conf);
}

extern void check_ledger(void)
{
	cop_error_t err;

	if (!cop_ledger_check(sim->ledger, &err))
		return;
	fprintf(stderr, "%s\n", err.text);
	abort();
}

extern void close_cluster(void)
{
	if (sim)
		check_ledger();
	cop_sim_destroy(sim);
	sim = NULL;
}

/* Tests give nodes these after the policy is loaded. */
extern void load_policy(const char *conf)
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
	resources[DIM_GPU] = cop_resources_find(&policy->resources, "gres/gpu");
	cop_sim_load(sim, policy);
}

extern void set_gpus(uint32_t first, uint32_t count, int gpus, const char *type)
{
	for (uint32_t i = first; i < first + count; i++) {
		sim->nodes[i].gpus = gpus;
		sim->nodes[i].gpu_type = type;
	}
	cop_sim_read_nodes(sim);
}

extern const char *license_list(int count)
{
	static const char *const lists[] = { NULL, "x:1", "x:2", "x:3" };

	return lists[count];
}

extern cop_sim_job_t *submit(const cop_sim_spec_t *spec)
{
	cop_sim_spec_t filled = *spec;

	filled.user = spec->user ? spec->user : "alice";
	filled.group = spec->group ? spec->group : "staff";
	return cop_sim_submit(sim, &filled);
}

extern cop_sim_job_t *put(const cop_sim_spec_t *spec, uint32_t first)
{
	cop_sim_job_t *job = submit(spec);
	cop_sim_pick_t *picks = cop_calloc(job->spec.nodes, sizeof(*picks));

	for (int i = 0; i < job->spec.nodes; i++)
		picks[i] = (cop_sim_pick_t){ first + i, job->spec.cpus };
	job = cop_sim_start(sim, job, job->record->parts, picks,
			    job->spec.nodes);
	free(picks);
	return job;
}

extern void backdate(cop_sim_job_t *job, time_t seconds)
{
	job->since -= seconds;
	cop_sim_update(sim, job);
}

extern void run_for(time_t seconds)
{
	cop_sim_run_until(sim, sim->now + seconds);
}

extern void skip_time(time_t seconds)
{
	sim->now += seconds;
	cop_ledger_set_time(sim->ledger, sim->now);
}

extern void review(void)
{
	cop_sim_refresh(sim);
	cop_order_rank_pending(sim->sched->order);
}

extern uint32_t node_of(const cop_sim_job_t *job, int n)
{
	return job->record->alloc->node_allocs[n].node;
}

extern int held_on(const cop_sim_job_t *job, int n, int dim)
{
	return job->record->alloc->node_allocs[n].tres->of[resources[dim]];
}

extern int node_has(uint32_t node, int dim)
{
	const cop_sim_node_t *line = &sim->nodes[node];

	return (int[]){ line->cpus, line->mem, line->gpus }[dim];
}

extern int node_free(uint32_t node, int dim)
{
	return cop_node_free(&sim->ledger->cluster.nodes[node], resources[dim]);
}

extern int resource_of(int dim)
{
	return resources[dim];
}

extern int licenses_of(const cop_sim_job_t *job)
{
	return job->spec.licenses ? job->spec.licenses[2] - '0' : 0;
}

extern int free_licenses(void)
{
	int left = sim->licenses ? sim->licenses[2] - '0' : 0;

	COP_EACH (const cop_sim_job_t, job, &sim->live)
		left -= alloc_of(job) ? licenses_of(job) : 0;
	return left;
}

extern const char *one_with(const cop_sim_job_t *job)
{
	const char *sign = job->spec.comment ?
				   strstr(job->spec.comment, ONE_WITH("")) :
				   NULL;

	return sign ? sign + strlen(ONE_WITH("")) : NULL;
}

/* No test that asks gives a node more than one. */
extern bool has_feature(uint32_t node, const char *feature)
{
	const char *features = sim->nodes[node].features;

	return !feature || (features && !strcmp(features, feature));
}

extern int count_running(const char *queue)
{
	int count = 0;

	COP_EACH (const cop_sim_job_t, job, &sim->live)
		count += runs(job) && (!queue || !strcmp(job->queue, queue));
	return count;
}

extern cop_share_t *share_of(const char *queue, const char *pool)
{
	return cop_queue_share(cop_queue_find(sim->ledger, queue),
			       cop_pool_get(sim->ledger, pool));
}

extern const cop_tres_share_t *tres_share_of(const char *queue,
					     const char *resource)
{
	cop_shares_divide(sim->ledger);
	return &share_of(queue, "main")
			->of[cop_resources_find(&sim->policy->resources,
						resource)];
}

extern const cop_rank_t *rank_of(const cop_sim_job_t *job)
{
	return cop_order_rank(sim->sched->order, job->record,
			      job->record->parts);
}

extern const cop_rank_t *fresh_rank(const cop_sim_job_t *job)
{
	review();
	return rank_of(job);
}

extern const char *reason_word(const cop_sim_job_t *job)
{
	cop_verdict_t verdict;
	const char *word = NULL;

	if (!cop_limits_check_job(sim->ledger, job->record, &verdict))
		word = cop_verdict_word(&verdict);
	return word ? word : "";
}

/* SplitMix64 */
extern uint32_t draw(uint64_t *state, uint32_t bound)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
	return ((bits ^ (bits >> 31)) >> 32) % bound;
}
