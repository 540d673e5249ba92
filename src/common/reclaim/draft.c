/* draft.c - turn a search's victims into a claim and its preemptions */
#include "src/common/reclaim/draft.h"

#include "src/common/ledger/whatif.h"
#include "src/common/reclaim/paused.h"
#include "src/common/util/memory.h"

static void _await(cop_claim_t *claim, const cop_job_t *job, time_t gone_by)
{
	COP_EACH_HET_COMP (comp, job)
		claim->awaited[claim->awaited_count++] = comp->id;
	claim->free_by = COP_MAX(claim->free_by, gone_by);
}

/* RET whether the claimant cannot start until that candidate has gone */
static bool _is_awaited(const cop_victim_search_t *search,
			const cop_candidate_t *candidate)
{
	if (!candidate->gone)
		return false;
	for (size_t i = 0; i < search->needs.count; i++)
		if (candidate->frees[i] > 0)
			return true;
	return cop_candidate_is_picked(candidate);
}

static void _note_spared(const cop_victim_search_t *search, cop_claim_t *claim)
{
	EACH_CANDIDATE (each, search->model) {
		if (!cop_paused_spares(search, each) ||
		    !cop_candidate_is_picked(each))
			continue;
		claim->spared =
			cop_realloc(claim->spared, claim->spared_count + 1,
				    sizeof(uint32_t));
		claim->spared[claim->spared_count++] = each->job->id;
	}
}

extern cop_claim_t *cop_draft_claim(cop_victim_search_t *search,
				    const cop_vec_t *victims)
{
	cop_claim_t *claim = cop_calloc(1, sizeof(*claim));
	time_t now = search->ledger->now;
	size_t comps = 0;

	*claim = (cop_claim_t){ .job = search->job,
				.job_part = search->job_part,
				.alloc = search->alloc,
				.victims = victims->count,
				.made = now,
				.free_by = now };
	search->alloc = NULL;
	EACH_CANDIDATE (each, search->model)
		COP_EACH_HET_COMP (comp, each->job)
			comps++;
	claim->awaited = cop_calloc(comps, sizeof(uint32_t));
	COP_EACH (const cop_candidate_t, victim, victims)
		_await(claim, victim->job,
		       now + (victim->suspends ? 0 :
						 cop_job_grace(victim->job)));
	EACH_CANDIDATE (each, search->model)
		if (_is_awaited(search, each))
			_await(claim, each->job,
			       cop_search_end(search, each->job));
	claim->awaited = cop_realloc(claim->awaited, claim->awaited_count + 1,
				     sizeof(uint32_t));
	_note_spared(search, claim);
	return claim;
}

/* Each victim has its grounds once the victims before it are gone. */
extern void cop_draft_preemptions(cop_victim_search_t *search,
				  const cop_vec_t *victims,
				  cop_vec_t *preemptions)
{
	COP_EACH (cop_candidate_t, victim, victims) {
		cop_preemption_t *preemption =
			cop_calloc(1, sizeof(*preemption));

		preemption->victim = victim->job;
		preemption->suspends = victim->suspends;
		preemption->claimant = search->job;
		preemption->assoc = search->job_part->assoc;
		preemption->grounds = cop_rights_grounds(search, victim);
		cop_preemption_measure(search->ledger, preemption);
		cop_preemption_justify(search, victim, preemption);
		cop_vec_add(preemptions, preemption);
		cop_whatif_set_gone(search->whatif, victim->job, 1);
	}
	COP_EACH (cop_candidate_t, victim, victims)
		cop_whatif_set_gone(search->whatif, victim->job, -1);
}
