/* audit_sums.c - the audit's own arithmetic */
#include "testsuite/unit/audit_sums.h"

#include <stdlib.h>

/* What the summed jobs have of one node */
typedef struct {
	double held, idle;
	bool closed, used;
} node_sum_t;

static double _shared(int dim, bool with_down)
{
	double sum = 0;

	for (uint32_t i = 0; i < sim->node_count; i++)
		if ((with_down || !sim->nodes[i].down) && !is_owned(i))
			sum += node_has(i, dim);
	return sum;
}

static double _part_of_pool(const queue_t *queue, bool in_window)
{
	double part = 1;

	for (in_window &= the_site()->has_window; queue; queue = queue->parent)
		part *= (in_window ? queue->in_window : queue->capacity) /
			100.0;
	return part;
}

static double _cost_on(const cop_node_alloc_t *on, int dim, bool of_shares)
{
	double held[DIMS];

	for (int each = 0; each < DIMS; each++)
		held[each] = on->tres->of[resource_of(each)];
	return of_shares && !is_owned(on->node) ?
		       share_cost(on->node, held, dim) :
		       held[dim];
}

static double _charge_on(const cop_sim_job_t *comp, const cop_node_alloc_t *on,
			 int dim, bool of_shares)
{
	if (comp->spec.exclusive_user && dim != DIM_MEM)
		return node_has(on->node, dim);
	return _cost_on(on, dim, of_shares);
}

static double _charge(const cop_sim_job_t *comp, const cop_alloc_t *alloc,
		      int dim, bool shared_only)
{
	double sum = 0;

	for (uint32_t i = 0; alloc && i < alloc->count; i++)
		if (!shared_only || !is_owned(alloc->node_allocs[i].node))
			sum += _charge_on(comp, &alloc->node_allocs[i], dim,
					  shared_only);
	return sum;
}

static bool _is_of_shares(const sum_t *sum)
{
	return sum->kind != SUM_HELD && sum->kind != SUM_RUNNING;
}

/* RET whether the job counts with some of that, though it may be a victim */
static bool _stays(const sum_t *sum, const gone_set_t *gone,
		   const cop_sim_job_t *job, int dim)
{
	return !is_gone(gone, job) ||
	       (gone->stops[job->id] && dim != DIM_CPU && _is_of_shares(sum));
}

static bool _is_summed(const sum_t *sum, const cop_sim_job_t *job)
{
	return (!sum->user || job->spec.user == sum->user) &&
	       (!sum->top || is_within(queue_of(job), sum->top));
}

static void _add_job(const sum_t *sum, const cop_sim_job_t *job, int dim,
		     node_sum_t *nodes)
{
	bool idle = class_of_run(job) == COP_CLASS_IDLE;

	if ((sum->kind == SUM_GUARANTEED || sum->kind == SUM_ASSURED) &&
	    job->record->standing != COP_STANDING_GUARANTEED &&
	    job != sum->with)
		return;
	for (int i = 0; i < job->spec.nodes; i++) {
		node_sum_t *on = &nodes[node_of(job, i)];
		double cost = _cost_on(&alloc_of(job)->node_allocs[i], dim,
				       _is_of_shares(sum));

		if (is_owned(node_of(job, i)) && _is_of_shares(sum) &&
		    (sum->kind != SUM_CAPPED ||
		     (queue_of(job)->owner && !idle)))
			continue;
		if (sum->kind == SUM_HELD && dim == DIM_CPU)
			cost += awaited_on(job, node_of(job, i));
		on->closed |= job->spec.exclusive_user && dim != DIM_MEM;
		if (idle && sum->kind == SUM_USE) {
			on->idle += cost;
		} else {
			on->held += cost;
			on->used = true;
		}
	}
}

static double _sum_claims(const sum_t *sum, int dim, const gone_set_t *gone)
{
	double total = 0;

	if (sum->kind == SUM_GUARANTEED || sum->kind == SUM_CAPPED)
		return 0;
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims) {
		const cop_sim_job_t *job = cop_sim_job(sim, claim->job->id);

		if ((gone && claim == gone->claim) || !_is_summed(sum, job) ||
		    (sum->kind == SUM_ASSURED &&
		     class_in(job, partition_of(claim->job_part)) !=
			     COP_CLASS_GUARANTEED))
			continue;
		total += _charge(job, claim->alloc, dim, _is_of_shares(sum));
	}
	return total;
}

static bool _matches(const class_line_t *line, const cop_sim_job_t *job,
		     const char *partition)
{
	return (!line->queue || is_within(queue_of(job), line->queue)) &&
	       (!line->user || line->user == job->spec.user) &&
	       (!line->in_low || !strcmp(partition, "low")) &&
	       (!line->interactive || job->spec.interactive);
}

/* RET the class by the lines and the comment; insists if the job asks for it */
static cop_class_t _given_class(const cop_sim_job_t *job, const char *partition,
				bool *insists, bool *kept_idle)
{
	const site_t *site = the_site();
	const comment_t *comment = job->spec.tag;
	cop_class_t given = COP_CLASS_NORMAL;
	bool matched = false;

	for (int i = 0; i < site->class_count && !matched; i++)
		if ((matched = _matches(&site->classes[i], job, partition)))
			given = site->classes[i].job_class;
	*insists = false;
	*kept_idle = given == COP_CLASS_IDLE;
	if (!comment || !comment->names_class)
		return given;
	if (!matched || comment->job_class < given)
		given = comment->job_class;
	*insists = given == COP_CLASS_GUARANTEED;
	return given;
}

static bool _is_in_window(void)
{
	return (sim->now - START_TIME) / 60 == WINDOW_MINUTE;
}

static bool _could_ever_fit(const cop_sim_job_t *job, bool at_most)
{
	const queue_t *queue = queue_of(job);
	double part = _part_of_pool(queue, _is_in_window());

	for (int dim = 0; dim < DIMS; dim++) {
		double room = part * _shared(dim, true);

		for (uint32_t i = 0; queue->owner && is_owned(i); i++)
			room += at_most && sim->nodes[i].down ?
					0 :
					node_has(i, dim);
		EACH_COMP(comp, job)
		if (queue_of(comp) == queue &&
		    (comp == job || at_most || comp->record->part_count == 1))
			room -= asked_by(comp, dim, at_most);
		if (room < -EPSILON && (at_most || pool_size(dim) > 0))
			return false;
	}
	return true;
}

static cop_class_t _class_alone(const cop_sim_job_t *job, const char *partition,
				bool at_most)
{
	const queue_t *queue = queue_of(job);
	bool insists, kept_idle;
	cop_class_t given = _given_class(job, partition, &insists, &kept_idle);

	if (insists ||
	    ((given == COP_CLASS_GUARANTEED ||
	      (!kept_idle && job->preemptions >= queue->max_preemptions)) &&
	     _could_ever_fit(job, at_most)))
		return COP_CLASS_GUARANTEED;
	return given == COP_CLASS_IDLE && !queue->protected ? COP_CLASS_IDLE :
							      COP_CLASS_NORMAL;
}

static cop_class_t _class_of_whole(const cop_sim_job_t *job,
				   const char *partition, bool at_most)
{
	cop_class_t first = _class_alone(job, partition, at_most);

	if (is_simple(job))
		return first;
	EACH_COMP(comp, job)
	for (size_t i = 0; i < comp->part_count; i++)
		if (_class_alone(comp, comp->parts[i].name, at_most) != first)
			return COP_CLASS_NORMAL;
	return first;
}

/* A job that closes a node shares it with its own user's jobs alone. */
static void _close_to(const cop_sim_job_t *job, const cop_sim_job_t *other,
		      const cop_alloc_t *alloc, node_room_t *room)
{
	if (job->spec.user == other->spec.user ||
	    !(job->spec.exclusive_user || other->spec.exclusive_user))
		return;
	for (uint32_t i = 0; i < alloc->count; i++)
		room[alloc->node_allocs[i].node].free[DIM_CPU] = 0;
}

static bool _has_left(const gone_set_t *gone, const cop_sim_job_t *job)
{
	return is_gone(gone, job) && !gone->stops[job->id];
}

/* A job that is suspended, or about to be, holds a node only by its GPUs. */
static void _stop(const try_t *try, const cop_sim_job_t *other,
		  node_room_t *room)
{
	for (int i = 0; i < other->spec.nodes; i++) {
		node_room_t *on = &room[node_of(other, i)];
		int awaited = try->on_awaited ?
				      0 :
				      awaited_on(other, node_of(other, i));

		on->free[DIM_CPU] += held_on(other, i, DIM_CPU) - awaited;
		on->jobs -= !awaited && !held_on(other, i, DIM_GPU);
	}
}

static int _licenses_left(const try_t *try, const gone_set_t *gone)
{
	int left = free_licenses() - licenses_of(try->job);

	COP_EACH (const cop_sim_job_t, other, &sim->live)
		if (alloc_of(other) && _has_left(gone, other))
			left += licenses_of(other);
	COP_EACH (const cop_claim_t, other, &sim->ledger->claims)
		if (other != try->claim)
			left -= licenses_of(cop_sim_job(sim, other->job->id));
	return left;
}

extern bool is_within(const queue_t *queue, const queue_t *top)
{
	while (queue && queue != top)
		queue = queue->parent;
	return queue;
}

extern bool has_ceiling(const queue_t *queue)
{
	return queue && (queue->max < 100 || has_ceiling(queue->parent));
}

extern const queue_t *team_of(const queue_t *queue)
{
	const queue_t *top = NULL;

	for (; queue && queue->preempt_within; queue = queue->parent)
		top = queue;
	return top;
}

extern int user_of(const cop_sim_job_t *job)
{
	int user = 0;

	while (job->spec.user != site_users[user])
		user++;
	return user;
}

extern bool runs_on(const cop_sim_job_t *job, uint32_t node)
{
	for (int i = 0; alloc_of(job) && i < job->spec.nodes; i++)
		if (node_of(job, i) == node)
			return true;
	return false;
}

extern bool touches(const cop_sim_job_t *comp, bool owned)
{
	for (int i = 0; i < comp->spec.nodes; i++)
		if (is_owned(node_of(comp, i)) == owned)
			return true;
	return false;
}

extern double pool_size(int dim)
{
	return _shared(dim, false);
}

extern double ceiling_of(const queue_t *queue, int dim)
{
	return queue ? ceiling_of(queue->parent, dim) * queue->max / 100 :
		       pool_size(dim);
}

extern double guarantee_of(const queue_t *queue, int dim)
{
	return _part_of_pool(queue, _is_in_window()) * pool_size(dim);
}

extern double share_cost(uint32_t node, const double held[DIMS], int dim)
{
	double cost = held[dim];

	if (dim == DIM_CPU && cost == 0)
		return 0;
	for (int other = 0; the_site()->by_node_share && other < DIMS; other++)
		if (node_has(node, other))
			cost = fmax(cost, held[other] / node_has(node, other) *
						  node_has(node, dim));
	return cost;
}

extern double charge_of(const cop_sim_job_t *comp, int dim, bool shared_only)
{
	return _charge(comp, alloc_of(comp), dim, shared_only);
}

extern double claim_charge(const cop_claim_t *claim, int dim)
{
	return _charge(cop_sim_job(sim, claim->job->id), claim->alloc, dim,
		       true);
}

extern double asked_by(const cop_sim_job_t *comp, int dim, bool at_most)
{
	const cop_sim_spec_t *spec = &comp->spec;
	double held[] = { spec->cpus, spec->mem, spec->gpus };
	bool whole = spec->exclusive || spec->exclusive_user;
	double most = held[dim];

	if (the_site()->by_node_share && at_most)
		held[DIM_CPU] += spec->spread;
	for (uint32_t i = 0; at_most && i < sim->node_count; i++) {
		if (whole) {
			held[DIM_CPU] = node_has(i, DIM_CPU);
			held[DIM_GPU] = node_has(i, DIM_GPU);
		}
		most = fmax(most, share_cost(i, held, dim));
	}
	return most * spec->nodes + (dim == DIM_CPU ? spec->spread : 0);
}

/* A closed node costs all its CPUs and GPUs, once. */
extern double sum_of(const sum_t *sum, int dim, const gone_set_t *gone)
{
	node_sum_t nodes[MAX_NODES] = { 0 };
	double total = _sum_claims(sum, dim, gone);

	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (alloc_of(job) && _stays(sum, gone, job, dim) &&
		    _is_summed(sum, job))
			_add_job(sum, job, dim, nodes);
	for (uint32_t i = 0; i < sim->node_count; i++)
		total += nodes[i].closed && nodes[i].used ?
				 fmax(node_has(i, dim) - nodes[i].idle,
				      nodes[i].held) :
				 nodes[i].held;
	return total;
}

/* Where only the size of the nodes decides, the core's word is taken. */
extern cop_class_t class_in(const cop_sim_job_t *comp, const char *partition)
{
	cop_class_t job_class = _class_of_whole(comp, partition, true);

	if (job_class == _class_of_whole(comp, partition, false))
		return job_class;
	return cop_job_find_part(comp->record, partition)->job_class;
}

extern cop_class_t class_of_run(const cop_sim_job_t *comp)
{
	cop_class_t job_class = the_site()->runs[comp->id].job_class;

	return job_class == COP_CLASS_IDLE && queue_of(comp)->protected ?
		       COP_CLASS_NORMAL :
		       job_class;
}

extern bool is_guaranteed(const cop_sim_job_t *job)
{
	EACH_COMP(comp, job)
	if (comp->record->standing != COP_STANDING_GUARANTEED)
		return false;
	return true;
}

extern void mark_ending(gone_set_t *gone, time_t within)
{
	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (alloc_of(job) && job->record->end <= sim->now + within)
			gone->has[leader_of(job)->id] = true;
}

extern node_room_t *room_for(const try_t *try, const gone_set_t *gone)
{
	const cop_sim_job_t *job = try->job;
	node_room_t *room = room_open(job, try->claim);

	COP_EACH (const cop_sim_job_t, other, &sim->live)
		if (alloc_of(other) && _has_left(gone, other))
			room_without(room, other, 1);
		else if (is_suspended(other) ||
			 (alloc_of(other) && is_gone(gone, other)))
			_stop(try, other, room);
	COP_EACH (const cop_sim_job_t, other, &sim->live)
		if (alloc_of(other) && !_has_left(gone, other))
			_close_to(job, other, alloc_of(other), room);
	COP_EACH (const cop_claim_t, other, &sim->ledger->claims)
		if (other != try->claim)
			_close_to(job, cop_sim_job(sim, other->job->id),
				  other->alloc, room);
	for (uint32_t i = 0; i < sim->node_count; i++) {
		/* A claim may wait for a GPU that this job does not need. */
		room[i].free[DIM_GPU] = COP_MAX(room[i].free[DIM_GPU], 0);
		room[i].allowed &=
			strstr(sim->nodes[i].partitions, try->partition) &&
			(is_owned(i) ? queue_of(job)->owner || try->as_guest :
				       !try->own_only);
	}
	return room;
}

extern bool could_start(const try_t *try, const gone_set_t *gone)
{
	node_room_t *room = room_for(try, gone);
	bool could = room_suffices(room, try->job);

	free(room);
	return could &&
	       (!try->job->spec.licenses || _licenses_left(try, gone) >= 0);
}
