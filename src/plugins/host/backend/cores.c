/*
 * cores.c - keep the cores of suspended victims from other jobs
 *
 * Slurm resumes a job on the very cores that it had, whoever has them by then.
 * So the selector is told to leave those out, as it does the cores of a
 * reservation. The other cores of the same nodes stay in use.
 */
#include "src/plugins/host/backend/cores.h"

#include "src/common/core_array.h"

#include "src/plugins/host/backend/suspend.h"
#include "src/plugins/host/plan/plan.h"

/* Which kept cores of its claimed nodes a job is offered, in the order tried */
typedef enum {
	/* Or its own victims might have stopped for nothing. */
	OPEN_OWN_VICTIMS,
	OPEN_YIELDING, /* of all jobs that it could preempt, if they ran */
	/* Another claimant of the node has taken the cores that it counted on.
	 */
	OPEN_ALL,
	OPENINGS
} opening_t;

/* All claims of one job */
typedef struct {
	const cop_job_t *job;
	bitstr_t *nodes;
	time_t made; /* the oldest */
	bool is_free; /* the victims of some claim have gone */
	bool spares; /* some claim spares a suspended job */
} claimed_t;

static struct {
	host_cores_t cores;
	uint32_t version;
} kept;

static bool _has_cores(const job_resources_t *resources)
{
	return resources && resources->node_bitmap && resources->core_bitmap;
}

/*
 * A job of whole nodes also blocks the cores that --core-spec has spared. A job
 * has its cores even on a node for which Slurm lists no CPUs.
 * RET a new bitmap of the cores on the job's nth node, or NULL if the record
 * lacks them
 */
static bitstr_t *_copy_cores(job_resources_t *resources, int n)
{
	bitstr_t *cores = copy_job_resources_node(resources, n);

	if (cores && (resources->whole_node & WHOLE_NODE_REQUIRED))
		bit_set_all(cores);
	return cores;
}

static void _add_to_node(bitstr_t **to, bitstr_t *cores)
{
	if (!*to)
		*to = bit_copy(cores);
	else if (bit_size(*to) == bit_size(cores))
		bit_or(*to, cores);
}

/* Adds some cores of one node, and frees their bitmap. */
static void _take(host_cores_t *cores, int node, bitstr_t *some)
{
	if (!cores->nodes) {
		cores->nodes = bit_alloc(node_record_count);
		cores->on = xcalloc(node_record_count, sizeof(*cores->on));
	}
	bit_set(cores->nodes, node);
	_add_to_node(&cores->on[node], some);
	FREE_NULL_BITMAP(some);
}

/* Adds a job's cores on those of its nodes. */
static void _add_on(host_cores_t *cores, job_resources_t *resources,
		    bitstr_t *nodes)
{
	for (int i = 0, n = 0; next_node_bitmap(resources->node_bitmap, &i);
	     i++, n++) {
		bitstr_t *its =
			bit_test(nodes, i) ? _copy_cores(resources, n) : NULL;

		if (its)
			_take(cores, i, its);
	}
}

/* Runs the selector on the offered nodes, without those cores. */
static int _select_without(const cop_job_test_t *test, bitstr_t *offered,
			   const host_cores_t *cores)
{
	cop_job_test_t narrowed = *test;
	resv_exc_t resv_exc;
	int rc;

	bit_copybits(test->nodes, offered);
	resv_exc = host_cores_exclude(cores, test);
	narrowed.resv_exc = &resv_exc;
	rc = host_plan_select(&narrowed);
	free_core_array(&resv_exc.exc_cores);
	return rc;
}

/* Gathers what the job's claims give it, if it has any. */
static void _read_claims(const job_record_t *job_ptr, claimed_t *claimed)
{
	const cop_job_t *job =
		host.ledger ? cop_job_find(host.ledger, job_ptr->job_id) : NULL;

	if (!job)
		return;
	claimed->job = job;
	COP_EACH_CLAIM (claim, job) {
		claimed->made = claim->made;
		claimed->spares |= claim->spared_count > 0;
		claimed->is_free |= claim->free_since != 0;
		for (uint32_t i = 0; i < claim->alloc->count; i++)
			bit_set(claimed->nodes,
				claim->alloc->node_allocs[i].node);
	}
}

/* RET the kept cores of all nodes but the claimed ones, for the caller */
static host_cores_t _copy_unclaimed(bitstr_t *claimed)
{
	const host_cores_t *all = host_cores_kept();
	host_cores_t cores = { bit_copy(all->nodes),
			       xcalloc(node_record_count, sizeof(*cores.on)) };

	bit_and_not(cores.nodes, claimed);
	for (int i = 0; next_node_bitmap(cores.nodes, &i); i++)
		cores.on[i] = bit_copy(all->on[i]);
	return cores;
}

/* RET whether any job on those nodes was suspended before. Adds its cores. */
static bool _add_earlier(host_cores_t *cores, bitstr_t *nodes, time_t before)
{
	cop_vec_t jobs = host_suspended();
	bool any = false;

	COP_EACH (const job_record_t, job_ptr, &jobs) {
		if (job_ptr->suspend_time >= before || !job_ptr->node_bitmap ||
		    !bit_overlap_any(job_ptr->node_bitmap, nodes))
			continue;
		host_cores_add(cores, job_ptr);
		any = true;
	}
	cop_vec_free(&jobs, NULL);
	return any;
}

/* Adds the cores of the suspended jobs that the job's claims spare. */
static void _add_spared(host_cores_t *cores, const cop_job_t *job)
{
	COP_EACH_CLAIM (claim, job)
		for (uint32_t i = 0; i < claim->spared_count; i++) {
			const job_record_t *job_ptr =
				find_job_record(claim->spared[i]);

			if (job_ptr && host_is_suspended(job_ptr))
				host_cores_add(cores, job_ptr);
		}
}

/* RET whether the opening is worth a run of the selector. Adds what it keeps.
 */
static bool _add_kept(host_cores_t *cores, opening_t opening,
		      const cop_job_test_t *test, const claimed_t *claimed)
{
	switch (opening) {
	case OPEN_OWN_VICTIMS:
		_add_spared(cores, claimed->job);
		return test->mode == SELECT_MODE_RUN_NOW &&
		       _add_earlier(cores, claimed->nodes, claimed->made);
	case OPEN_YIELDING:
		_add_spared(cores, claimed->job);
		return true;
	default:
		return claimed->is_free && claimed->spares;
	}
}

/* Opens more and more of the kept cores on the claimed nodes. */
static int _select_on_claimed(const cop_job_test_t *test, bitstr_t *offered,
			      const claimed_t *claimed)
{
	int rc = ESLURM_NODES_BUSY;

	for (opening_t opening = 0; opening < OPENINGS && rc != SLURM_SUCCESS;
	     opening++) {
		host_cores_t cores = _copy_unclaimed(claimed->nodes);

		if (_add_kept(&cores, opening, test, claimed))
			rc = _select_without(test, offered, &cores);
		host_cores_free(&cores);
	}
	return rc;
}

extern void host_cores_add(host_cores_t *cores, const job_record_t *job_ptr)
{
	if (_has_cores(job_ptr->job_resrcs))
		_add_on(cores, job_ptr->job_resrcs,
			job_ptr->job_resrcs->node_bitmap);
}

/* If the record has lost its cores, they might be any. */
extern void host_cores_add_completing(host_cores_t *cores,
				      const job_record_t *job_ptr)
{
	bitstr_t *nodes = job_ptr->node_bitmap_cg;
	const node_record_t *node_ptr;

	if (_has_cores(job_ptr->job_resrcs)) {
		_add_on(cores, job_ptr->job_resrcs, nodes);
		return;
	}
	for (int i = 0; (node_ptr = next_node_bitmap(nodes, &i)); i++) {
		bitstr_t *all = bit_alloc(node_ptr->tot_cores);

		bit_set_all(all);
		_take(cores, i, all);
	}
}

extern bool host_cores_meet(const host_cores_t *cores,
			    const job_record_t *job_ptr)
{
	job_resources_t *resources = job_ptr->job_resrcs;
	bool meet = false;

	if (!cores->nodes || !_has_cores(resources))
		return false;
	for (int i = 0, n = 0;
	     !meet && next_node_bitmap(resources->node_bitmap, &i); i++, n++) {
		bitstr_t *its = cores->on[i] ? _copy_cores(resources, n) : NULL;

		meet = its && (bit_size(its) != bit_size(cores->on[i]) ||
			       bit_overlap_any(its, cores->on[i]));
		FREE_NULL_BITMAP(its);
	}
	return meet;
}

extern resv_exc_t host_cores_exclude(const host_cores_t *cores,
				     const cop_job_test_t *test)
{
	resv_exc_t resv_exc = *test->resv_exc;

	resv_exc.exc_cores = resv_exc.exc_cores ?
				     copy_core_array(resv_exc.exc_cores) :
				     build_core_array();
	for (int i = 0; cores->nodes && next_node_bitmap(cores->nodes, &i); i++)
		if (bit_test(test->nodes, i))
			_add_to_node(&resv_exc.exc_cores[i], cores->on[i]);
	return resv_exc;
}

extern void host_cores_free(host_cores_t *cores)
{
	for (int i = 0; cores->nodes && i < bit_size(cores->nodes); i++)
		FREE_NULL_BITMAP(cores->on[i]);
	FREE_NULL_BITMAP(cores->nodes);
	xfree(cores->on);
}

extern const host_cores_t *host_cores_kept(void)
{
	cop_vec_t jobs;

	if (kept.version == host_suspended_version() &&
	    (!kept.cores.nodes ||
	     bit_size(kept.cores.nodes) == node_record_count))
		return &kept.cores;
	host_cores_free(&kept.cores);
	jobs = host_suspended();
	COP_EACH (const job_record_t, job_ptr, &jobs)
		host_cores_add(&kept.cores, job_ptr);
	cop_vec_free(&jobs, NULL);
	kept.version = host_suspended_version();
	return &kept.cores;
}

/* An estimate that failed would say that the job can never run. */
extern bool host_cores_bind(const cop_job_test_t *test)
{
	const job_record_t *job_ptr = test->job_ptr;
	bitstr_t *nodes;

	if (!job_ptr->job_id || !test->resv_exc ||
	    test->mode == SELECT_MODE_TEST_ONLY ||
	    (test->mode == SELECT_MODE_WILL_RUN &&
	     !(job_ptr->bit_flags & BACKFILL_TEST)))
		return false;
	nodes = host_cores_kept()->nodes;
	return nodes && bit_size(nodes) == bit_size(test->nodes) &&
	       bit_overlap_any(nodes, test->nodes);
}

/* Even a claimant leaves those cores alone if it can start on others. */
extern int host_cores_select(const cop_job_test_t *test)
{
	claimed_t claimed = { 0 };
	bitstr_t *offered;
	bool claims;
	int rc = ESLURM_NODES_BUSY;

	if (!host_cores_bind(test))
		return host_plan_select(test);
	offered = bit_copy(test->nodes);
	claimed.nodes = bit_alloc(bit_size(offered));
	_read_claims(test->job_ptr, &claimed);
	claims = claimed.job && bit_overlap_any(claimed.nodes, offered);
	if (!claims || test->mode == SELECT_MODE_RUN_NOW)
		rc = _select_without(test, offered, host_cores_kept());
	if (claims && rc != SLURM_SUCCESS)
		rc = _select_on_claimed(test, offered, &claimed);
	FREE_NULL_BITMAP(claimed.nodes);
	FREE_NULL_BITMAP(offered);
	return rc;
}
