/* request.c - a job's options as a request, and its nodes as an allocation */
#include <string.h>

#include "src/sim/internal.h"

typedef struct {
	const cop_ledger_t *ledger;
	const cop_request_t *request;
	const cop_sim_pick_t *picks;
} picks_reader_t;

typedef struct {
	const cop_ledger_t *ledger;
	const cop_alloc_t *alloc;
	bool with_cpus;
} alloc_copier_t;

/* RET the resources that a job takes whole with a node */
static cop_mask_t _whole_node(const cop_ledger_t *ledger)
{
	cop_mask_t mask = COP_BIT(COP_CPU);

	COP_EACH_BIT (r, ledger->gres)
		mask |= ledger->kin[r];
	return mask;
}

/* The request's clashes(), for a job with --exclusive=user */
static bool _is_other_user(const cop_job_t *job, const cop_job_t *other,
			   uint32_t node)
{
	(void) node;
	return strcmp(job->parts->assoc->names[COP_USER],
		      other->parts->assoc->names[COP_USER]) != 0;
}

/* The same for any other job */
static bool _is_closed_by(const cop_job_t *job, const cop_job_t *other,
			  uint32_t node)
{
	const cop_alloc_t *alloc = other->alloc;

	if (!alloc && cop_job_claims(other))
		alloc = other->claimant->claims->alloc;
	return alloc && alloc->closed && _is_other_user(job, other, node);
}

/* A GRES that was asked for without a type gets the node's first types. */
static void _add_types(const cop_ledger_t *ledger, const cop_tres_t *capacity,
		       cop_tres_t *tres)
{
	COP_EACH_BIT (kind, tres->has & ledger->gres) {
		cop_mask_t types = ledger->kin[kind] & ~COP_BIT(kind);
		double left = types & tres->has ? 0 : tres->of[kind];

		COP_EACH_BIT (r, left > 0 ? types & capacity->has : 0) {
			cop_tres_set(tres, r, fmin(left, capacity->of[r]));
			left -= tres->of[r];
		}
	}
}

static uint32_t _read_pick(void *arg, uint32_t n, cop_tres_t *tres)
{
	const picks_reader_t *reader = arg;
	const cop_sim_pick_t *pick = &reader->picks[n];
	const cop_tres_t *capacity =
		reader->ledger->cluster.nodes[pick->node].capacity;

	*tres = reader->request->per_node;
	cop_tres_set(tres, COP_CPU, pick->cpus);
	if (reader->request->mem_per_cpu > 0)
		cop_tres_set(tres, COP_MEM,
			     fmin(reader->request->mem_per_cpu * pick->cpus,
				  capacity->of[COP_MEM]));
	_add_types(reader->ledger, capacity, tres);
	COP_EACH_BIT (r, reader->request->whole)
		cop_tres_set(tres, r, capacity->of[r]);
	return pick->node;
}

/* Each policy numbers the resources in its own way. */
static uint32_t _copy_node_alloc(void *arg, uint32_t n, cop_tres_t *tres)
{
	const alloc_copier_t *copier = arg;
	const cop_node_alloc_t *from = &copier->alloc->node_allocs[n];
	char *const *names = copier->alloc->ledger->policy->resources.names;

	COP_EACH_BIT (old, from->tres->has) {
		int r = cop_resources_find(&copier->ledger->policy->resources,
					   names[old]);

		if (r >= 0 && (r != COP_CPU || copier->with_cpus))
			cop_tres_set(tres, r, from->tres->of[old]);
	}
	return from->node;
}

static cop_alloc_t *_make_alloc(const cop_sim_t *sim, const cop_sim_job_t *job,
				const cop_queue_t *queue, uint32_t count,
				cop_node_alloc_reader_t *read, void *arg)
{
	cop_alloc_t *alloc = cop_alloc_create(sim->ledger, queue, count, read,
					      arg, job->licenses);

	if (job->spec.reserved) {
		for (uint32_t i = 0; i < count; i++)
			alloc->node_allocs[i].ownership = COP_RESERVED;
		cop_alloc_recount(sim->ledger, alloc);
	}
	if (job->spec.exclusive_user)
		cop_alloc_close(sim->ledger, alloc, _whole_node(sim->ledger));
	return alloc;
}

extern bool cop_sim_read_tres(cop_sim_t *sim, cop_sim_job_t *job)
{
	const cop_resources_t *resources = &sim->policy->resources;
	const cop_sim_spec_t *spec = &job->spec;
	cop_tres_t per_node = { 0 }, licenses = { 0 };
	bool known = cop_sim_add_tres(resources, spec->gpus, spec->gpu_type,
				      spec->gres, NULL, &per_node);

	known &= cop_sim_add_tres(resources, 0, NULL, NULL, spec->licenses,
				  &licenses);
	cop_tres_set(&per_node, COP_CPU, spec->cpus);
	cop_tres_set(&per_node, COP_MEM,
		     spec->mem + spec->mem_per_cpu * spec->cpus);
	cop_tres_drop(&sim->tres_table, job->per_node);
	cop_tres_drop(&sim->tres_table, job->licenses);
	job->per_node = cop_tres_keep(&sim->tres_table, &per_node);
	job->licenses = cop_tres_keep(&sim->tres_table, &licenses);
	return known;
}

extern void cop_sim_request(const cop_sim_t *sim, const cop_sim_job_t *job,
			    cop_request_t *request)
{
	const cop_sim_spec_t *spec = &job->spec;

	*request = (cop_request_t){
		.min_nodes = spec->nodes,
		.max_nodes = spec->max_nodes,
		.mem_per_cpu = spec->mem_per_cpu,
		.exclusive = spec->exclusive,
		.whole = spec->exclusive ? _whole_node(sim->ledger) : 0,
		.required = job->required,
		.closes = spec->exclusive_user ? _whole_node(sim->ledger) : 0,
		.clashes =
			spec->exclusive_user ? _is_other_user : _is_closed_by,
	};
	cop_tres_add(&request->per_node, job->per_node, 1);
	cop_tres_add(&request->total, job->licenses, 1);
	cop_tres_add(&request->total, job->per_node, spec->nodes);
	cop_tres_set(&request->total, COP_CPU,
		     request->total.of[COP_CPU] + spec->spread);
	cop_request_fit_memory(request, &request->total);
	if (!spec->switches)
		return;
	request->group_of = sim->leaf_of;
	request->groups = sim->leaf_count;
	request->max_groups = spec->switches;
	request->groups_asked = true;
}

extern void cop_sim_describe_part(const cop_sim_t *sim,
				  const cop_sim_job_t *job,
				  cop_sim_job_part_t part,
				  cop_part_desc_t *desc)
{
	uint32_t limit = job->spec.time_limit ? job->spec.time_limit :
						job->spec.default_time;
	cop_request_t request;

	desc->partition = cop_partition_get(sim->ledger, part.name);
	desc->time_limit = limit ? limit : COP_NO_TIME_LIMIT;
	desc->whole_nodes = job->spec.exclusive;
	desc->barred = part.barred;
	cop_sim_request(sim, job, &request);
	cop_request_size(&request, desc->partition, &desc->tres);
}

extern cop_alloc_t *cop_sim_alloc(const cop_sim_t *sim,
				  const cop_sim_job_t *job,
				  const cop_queue_t *queue,
				  const cop_sim_pick_t *picks, uint32_t count)
{
	cop_request_t request;
	picks_reader_t reader = { sim->ledger, &request, picks };

	cop_sim_request(sim, job, &request);
	return _make_alloc(sim, job, queue, count, _read_pick, &reader);
}

extern cop_alloc_t *cop_sim_copy_alloc(const cop_sim_t *sim,
				       const cop_sim_job_t *job,
				       const cop_queue_t *queue,
				       const cop_alloc_t *alloc, bool with_cpus)
{
	alloc_copier_t copier = { sim->ledger, alloc, with_cpus };

	return _make_alloc(sim, job, queue, alloc->count, _copy_node_alloc,
			   &copier);
}
