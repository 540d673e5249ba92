/* whatif.c - try claims and preemptions, and leave the ledger as it is */
#include "src/common/ledger/whatif.h"

#include "src/common/ledger/exclusive.h"

typedef struct {
	bool gone, preempted, suspended;
} mark_t;

static const mark_t *_find_mark(const cop_job_t *job,
				const cop_whatif_t *whatif)
{
	static const mark_t none;
	const mark_t *mark =
		whatif ? cop_ptrmap_find(&whatif->jobs, job) : NULL;

	return mark ? mark : &none;
}

static mark_t *_get_mark(cop_whatif_t *whatif, const cop_job_t *job)
{
	return cop_ptrmap_get(&whatif->jobs, job, sizeof(mark_t));
}

extern void cop_whatif_clear(cop_whatif_t *whatif)
{
	cop_ptrmap_clear(&whatif->added);
	cop_ptrmap_clear(&whatif->jobs);
	cop_vec_truncate(&whatif->claims, 0);
}

extern void cop_whatif_free(cop_whatif_t *whatif)
{
	cop_ptrmap_free(&whatif->added);
	cop_ptrmap_free(&whatif->jobs);
	cop_vec_free(&whatif->claims, NULL);
}

extern void cop_whatif_claim(cop_whatif_t *whatif, cop_ledger_t *ledger,
			     const cop_claim_t *claim)
{
	cop_vec_add(&whatif->claims, claim);
	cop_claim_charge(ledger, claim, 1, whatif);
}

extern void cop_whatif_preempt(cop_whatif_t *whatif, const cop_job_t *job,
			       bool suspends)
{
	cop_whatif_set_gone(whatif, job, 1);
	COP_EACH_HET_COMP (comp, job)
		*_get_mark(whatif, comp) = (mark_t){ true, true, suspends };
}

extern void cop_whatif_set_gone(cop_whatif_t *whatif, const cop_job_t *job,
				int sign)
{
	COP_EACH_HET_COMP (comp, job) {
		if (!comp->alloc || cop_job_is_leaving(comp, whatif))
			continue;
		cop_job_charge_leaving(comp, sign, whatif);
		if (!comp->alloc->ledger->closers)
			continue;
		cop_closed_charge(comp->alloc, -1, whatif);
		_get_mark(whatif, comp)->gone = sign > 0;
		cop_closed_charge(comp->alloc, 1, whatif);
	}
}

extern bool cop_job_is_leaving(const cop_job_t *job, const cop_whatif_t *whatif)
{
	return job->leaving || _find_mark(job, whatif)->preempted;
}

extern bool cop_job_is_suspending(const cop_job_t *job,
				  const cop_whatif_t *whatif)
{
	return job->suspending || _find_mark(job, whatif)->suspended;
}

extern bool cop_job_is_gone(const cop_job_t *job, const cop_whatif_t *whatif)
{
	return job->leaving || _find_mark(job, whatif)->gone;
}
