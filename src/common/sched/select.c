/* select.c - run the scheduler's selector within a queue's rules */
#include "src/common/sched/select.h"

#include <stdlib.h>

#include "src/common/sched/backfill.h"
#include "src/common/sched/nodes.h"
#include "src/common/sched/promised.h"
#include "src/common/sched/refit.h"
#include "src/common/util/memory.h"

/* RET a new set: the selection's reserved nodes, which no rule takes away */
static cop_nodes_t *_reserved_part(const cop_selection_t *selection)
{
	cop_nodes_t *nodes;

	if (!selection->confined && !selection->reserved)
		return cop_nodes_create(0);
	nodes = cop_nodes_copy(selection->nodes);
	if (!selection->confined)
		cop_nodes_and(nodes, selection->reserved);
	return nodes;
}

/* Takes the first set in which the job starts at once, or else the soonest. */
static bool _try_sets(cop_sched_t *sched, cop_selection_t *selection,
		      const cop_vec_t *sets, cop_verdict_t *verdict)
{
	cop_selection_t soonest = { 0 };

	COP_EACH (const cop_nodes_t, set, sets) {
		if (!cop_select_within_limits(sched, selection, set, verdict))
			continue;
		if (selection->start <= selection->not_before) {
			free(soonest.nodes);
			return true;
		}
		if (soonest.nodes && soonest.start <= selection->start)
			continue;
		free(soonest.nodes);
		soonest = *selection;
		soonest.nodes = cop_nodes_copy(selection->nodes);
	}
	if (!soonest.nodes)
		return false;
	cop_nodes_assign(selection->nodes, soonest.nodes);
	selection->start = soonest.start;
	selection->cpus = soonest.cpus;
	free(soonest.nodes);
	return true;
}

static bool _select_preferred(cop_sched_t *sched, cop_selection_t *selection,
			      cop_verdict_t *verdict)
{
	cop_vec_t sets = { 0 };
	bool placed = false;

	cop_find_preferred_nodes(sched, selection, &sets);
	/* The site's own preemption is not for the sake of better nodes. */
	if (selection->with_victims && selection->mode == COP_SELECT_NOW &&
	    sets.count > 1) {
		selection->with_victims = false;
		placed = _try_sets(sched, selection, &sets, verdict);
		selection->with_victims = true;
	}
	placed = placed || _try_sets(sched, selection, &sets, verdict);
	cop_vec_free(&sets, free);
	return placed;
}

static bool _select_by_rules(cop_sched_t *sched, cop_selection_t *selection)
{
	cop_job_t *job = selection->job;
	const cop_job_part_t *job_part = selection->job_part;
	bool planned = cop_backfill_binds(sched, selection);
	bool limited = !selection->only_whether &&
		       (job_part->job_class == COP_CLASS_GUARANTEED ||
			cop_limits_bind_size(job_part->assoc));
	bool placed, oversized;
	cop_verdict_t verdict = { 0 };
	cop_nodes_t *reserved;

	if (!planned && !limited && !cop_node_rules_bind(sched, job_part))
		return sched->backend->select(sched, selection);

	reserved = _reserved_part(selection);
	cop_mask_by_queue(sched, job_part, selection->nodes);
	if (planned)
		cop_mask_by_plans(sched, selection);
	cop_mask_by_holds(sched, job, selection->nodes);
	if (selection->caller == COP_CALLER_MAIN && sched->pass.closed &&
	    !cop_job_claims(job))
		cop_nodes_and_not(selection->nodes, sched->pass.closed);
	cop_nodes_or(selection->nodes, reserved);
	free(reserved);

	/* Victims went for the job's least size; more would be taken back. */
	COP_EACH_CLAIM (claim, job)
		if (claim->victims)
			selection->req_nodes = selection->min_nodes;
	placed = _select_preferred(sched, selection, limited ? &verdict : NULL);

	oversized = !placed && verdict.cause >= COP_CAUSE_LIMIT;
	if (oversized)
		cop_pass_be_wary(&sched->pass, job_part->assoc,
				 sched->ledger->now);
	if (oversized || selection->mode == COP_SELECT_NOW)
		cop_limits_note_over(sched->ledger, job,
				     oversized ? &verdict : NULL);
	return placed;
}

extern bool cop_select(cop_sched_t *sched, cop_selection_t *selection)
{
	selection->error = 0;
	if (selection->caller != COP_CALLER_PLAN)
		return _select_by_rules(sched, selection);
	return cop_backfill_may_plan(sched, selection) &&
	       _select_by_rules(sched, selection) &&
	       cop_backfill_keep_plan(sched, selection);
}

extern bool cop_select_for_trial(cop_sched_t *sched, cop_selection_t *selection)
{
	selection->req_nodes = selection->min_nodes;
	selection->with_victims = false;
	return _select_preferred(sched, selection, NULL);
}

extern void cop_select_mask(const cop_sched_t *sched,
			    cop_selection_t *selection)
{
	cop_nodes_t *reserved = _reserved_part(selection);

	cop_mask_by_queue(sched, selection->job_part, selection->nodes);
	cop_nodes_or(selection->nodes, reserved);
	free(reserved);
}

/* NodeGroups come before the topology's groups, but after --switches. */
static void _group_by_feature(cop_sched_t *sched, cop_selection_t *selection,
			      cop_request_t *request)
{
	cop_nodes_t *left = cop_nodes_copy(selection->nodes);
	cop_vec_t groups = { 0 };

	cop_find_node_groups(sched, selection, &groups);
	if (groups.count) {
		free(request->group_of);
		request->group_of = NULL;
		request->groups = request->segment = 0;
		request->max_groups = 1;
		COP_EACH (cop_nodes_t, group, &groups) {
			cop_nodes_and(group, left);
			cop_nodes_and_not(left, group);
			cop_request_add_group(request, &sched->ledger->cluster,
					      group);
		}
		cop_nodes_and_not(selection->nodes, left);
	}
	cop_vec_free(&groups, free);
	free(left);
}

extern cop_nodes_t *cop_select_describe(void *arg, cop_job_t *job,
					cop_job_part_t *job_part,
					cop_request_t *request)
{
	cop_sched_t *sched = arg;
	cop_selection_t selection = { .job = job, .job_part = job_part };
	cop_nodes_t *nodes;

	if (!job->ready || !sched->backend->open(sched, &selection))
		return NULL;
	cop_mask_by_queue(sched, job_part, selection.nodes);
	cop_mask_by_promises(sched, &selection);
	sched->backend->describe(sched, &selection, request);
	if (!request->groups_asked)
		_group_by_feature(sched, &selection, request);
	if (selection.required)
		request->required = cop_nodes_copy(selection.required);
	nodes = cop_nodes_copy(selection.nodes);
	sched->backend->close(sched, &selection);
	return nodes;
}
