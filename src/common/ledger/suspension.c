/* suspension.c - a victim that is suspended, and will get its CPUs back */
#include "src/common/ledger/suspension.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

extern double cop_suspension_cpus(const cop_job_t *job, uint32_t node)
{
	const cop_node_alloc_t *on =
		job->suspension ?
			cop_alloc_on_node(job->suspension->alloc, node) :
			NULL;

	return on ? on->tres->of[COP_CPU] : 0;
}

extern double cop_suspension_pooled_cpus(const cop_job_t *job)
{
	const cop_alloc_t *alloc = job->suspension->alloc;
	double cpus = 0;

	for (cop_ownership_t kind = 0; kind < COP_OWNERSHIPS; kind++)
		if (alloc->on[kind] && kind != COP_OWN && kind != COP_RESERVED)
			cpus += alloc->on[kind]->of[COP_CPU];
	return cpus;
}

/* The job's room in the guarantee goes to others, so it resumes as borrowed. */
extern void cop_suspension_begin(cop_ledger_t *ledger, cop_job_t *job,
				 const cop_job_desc_t *desc)
{
	if (!desc->resumed)
		return;
	job->suspension = cop_calloc(1, sizeof(*job->suspension));
	*job->suspension = (cop_suspension_t){ desc->resumed, desc->suspended };
	cop_alloc_set_pool(ledger, desc->resumed,
			   desc->part_descs->partition->pool);
	if (job->standing == COP_STANDING_IDLE)
		cop_alloc_make_spare(ledger, desc->resumed);
	else
		job->standing = COP_STANDING_BORROWED;
	cop_vec_add(&ledger->suspended, job);
}

extern void cop_suspension_end(cop_ledger_t *ledger, cop_job_t *job)
{
	if (!job->suspension)
		return;
	cop_vec_remove(&ledger->suspended, job);
	cop_alloc_destroy(ledger, job->suspension->alloc);
	free(job->suspension);
	job->suspension = NULL;
}

extern void cop_suspension_charge(const cop_job_t *job, int sign)
{
	const cop_queue_assoc_t *assoc = job->parts->assoc;

	if (!job->suspension)
		return;
	cop_alloc_charge_limits(job->suspension->alloc, assoc,
				COP_LIMIT_RUNNING, COP_USED, sign, NULL);
	for (cop_share_t *up = assoc->share; up; up = up->parent)
		up->suspended_cpus += sign * cop_suspension_pooled_cpus(job);
}
