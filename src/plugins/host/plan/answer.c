/* answer.c - answer the selector's questions, with little help from it */
#include "src/plugins/host/plan/answer.h"

#include "src/plugins/host/plan/pack.h"
#include "src/plugins/host/record/nodes.h"

/* The parts of the time that go to host_rooms_recheck() */
#define RECHECK_FOR_REFUSALS 0.001
#define RECHECK_FOR_BACKFILL 0.02
#define RECHECK_FOR_REQUESTS INFINITY

/* With so few nodes to spare, the selector chooses as fast as the planner. */
#define FEW_SPARE_NODES 8

static host_answer_t _by_stock(host_question_t *question, host_unjudged_t why)
{
	if (!question->unjudged)
		question->unjudged = why;
	return (host_answer_t){ host_question_ask(question, question->offered),
				HOST_BY_STOCK };
}

/* The selector, too, begins by dropping what an earlier call has left. */
static host_answer_t _refuse(const host_question_t *question)
{
	free_job_resources(&question->test->job_ptr->job_resrcs);
	return (host_answer_t){ SLURM_ERROR, HOST_BY_REFUSAL };
}

/* RET whether the selector has taken the planner's choice among those nodes */
static bool _try_choice(const host_question_t *question, time_t when,
			const cop_nodes_t *fitting)
{
	const cop_shape_t *shape = &question->shape;
	cop_nodes_t *picked;
	bool taken;

	if (question->unjudged || !question->by_tree ||
	    !cop_nodes_reach(fitting, shape->want_nodes +
					      shape->want_nodes / 4 +
					      FEW_SPARE_NODES))
		return false;
	picked = cop_nodes_copy(fitting);
	taken = cop_plan_place(question->rooms.planner, shape,
			       &question->choice, when, picked) &&
		host_question_try_near(question, picked) == SLURM_SUCCESS;
	free(picked);
	return taken;
}

/* Preempts nobody. Where this fails, the selector would on all nodes. */
static host_answer_t _fit_now(const host_question_t *question)
{
	cop_nodes_t *fitting = cop_nodes_copy(question->offered);
	host_answer_t answer = { SLURM_SUCCESS, HOST_BY_CHOICE };

	if (!cop_plan_could_fit(question->rooms.planner, &question->shape,
				COP_PRESENT, fitting))
		answer = _refuse(question);
	else if (!_try_choice(question, COP_PRESENT, fitting) &&
		 !host_pack_try(question, fitting))
		answer = (host_answer_t){ host_question_try(question, fitting),
					  HOST_BY_SIFTING };
	free(fitting);
	return answer;
}

static bool _could_fit(const host_question_t *question, time_t when)
{
	cop_nodes_t *nodes = cop_nodes_copy(question->offered);
	bool could = cop_plan_could_fit(question->rooms.planner,
					&question->shape, when, nodes);

	free(nodes);
	return could;
}

/*
 * The shape may keep a job to a node for each task, by a rule that the
 * selector does not always apply. No job is turned away by that rule.
 * RET whether the job may now have more nodes
 */
static bool _allow_more_nodes(host_question_t *question)
{
	cop_shape_t *shape = &question->shape;
	uint32_t before = shape->max_nodes;
	int64_t most = MIN(question->test->max_nodes, shape->gres_per_job);

	shape->max_nodes = MAX(before, most);
	return shape->max_nodes > before;
}

/* Only the selector tells a want of licences from a want of nodes. */
static host_answer_t _start(host_question_t *question)
{
	const cop_job_test_t *test = question->test;
	host_answer_t answer = _fit_now(question);

	if (answer.rc != SLURM_SUCCESS &&
	    host_rooms_recheck(RECHECK_FOR_REFUSALS))
		answer = _fit_now(question);
	if (answer.rc != SLURM_SUCCESS && _allow_more_nodes(question))
		answer = _fit_now(question);
	if (answer.rc == SLURM_SUCCESS)
		return answer;
	if (test->candidates)
		return _by_stock(question, HOST_UNJUDGED_PREEMPTION);
	if (test->job_ptr->license_list && answer.by == HOST_BY_REFUSAL)
		return _by_stock(question, HOST_UNJUDGED_LICENSES);
	return answer;
}

/* That a job can never run is for the selector alone to say. */
static host_answer_t _test_only(host_question_t *question)
{
	if (_try_choice(question, COP_NEVER, question->offered))
		return (host_answer_t){ SLURM_SUCCESS, HOST_BY_CHOICE };
	return (host_answer_t){ host_question_ask(question, question->offered),
				question->unjudged ? HOST_BY_STOCK :
						     HOST_BY_SIFTING };
}

/* Leaves in the record what the selector would, for Slurm's own limits. */
static void _write_plan(const host_question_t *question,
			const cop_nodes_t *picked)
{
	job_record_t *job_ptr = question->test->job_ptr;

	host_write_bitmap(question->test->nodes, picked);
	free_job_resources(&job_ptr->job_resrcs);
	job_ptr->total_cpus = cop_shape_charged_cpus(
		&question->shape, question->rooms.timeline, picked);
	FREE_NULL_BITMAP(job_ptr->node_bitmap_preempt);
	job_ptr->node_bitmap_preempt = bit_copy(question->test->nodes);
}

/*
 * A user's question is rare, and gets the selector's own sizes. Slurm's ways to
 * choose without a tree may miss a sum of GRES, and that by load any sum.
 */
extern bool host_plan_needs_confirming(const host_question_t *question,
				       const cop_nodes_t *picked)
{
	const job_record_t *job_ptr = question->test->job_ptr;
	bool by_load = (slurm_conf.select_type_param & CR_LLN) ||
		       (job_ptr->part_ptr->flags & PART_FLAG_LLN);

	return !(job_ptr->bit_flags & BACKFILL_TEST) ||
	       (!question->by_tree && cop_nodes_reach(picked, 2) &&
		(question->shape.gres_per_job || by_load));
}

/* Like the selector, this says "now" for a job that fits at the time asked. */
static host_answer_t _plan_later(host_question_t *question, time_t from,
				 time_t until)
{
	job_record_t *job_ptr = question->test->job_ptr;
	cop_nodes_t *picked = cop_nodes_copy(question->offered);
	cop_plan_choice_t choice = host_choice_for_later(question);
	host_answer_t answer = { SLURM_SUCCESS, HOST_BY_PLAN };
	time_t now = time(NULL), start;

	start = cop_plan_earliest(question->rooms.planner, &question->shape,
				  &choice, from, until, picked);
	if (start == COP_NEVER)
		answer = _refuse(question);
	else if (!host_plan_needs_confirming(question, picked))
		_write_plan(question, picked);
	else if (start <= now ||
		 !host_question_confirm(question, picked, start))
		answer = _by_stock(question, HOST_UNJUDGED_REFUSED);
	if (answer.by == HOST_BY_PLAN)
		job_ptr->start_time = start == from ? now : start;
	free(picked);
	return answer;
}

static bool _has_place_now(const host_question_t *question)
{
	cop_nodes_t *nodes = cop_nodes_copy(question->offered);
	cop_planner_t *planner = question->rooms.planner;
	cop_plan_choice_t anywhere = question->choice;
	bool fits;

	anywhere.packs = false;
	fits = cop_plan_could_fit(planner, &question->shape, COP_PRESENT,
				  nodes) &&
	       cop_plan_place(planner, &question->shape, &anywhere, COP_PRESENT,
			      nodes);
	free(nodes);
	return fits;
}

static host_answer_t _will_run(host_question_t *question)
{
	const cop_job_test_t *test = question->test;
	const job_record_t *job_ptr = test->job_ptr;
	const will_run_data_t *bounds = test->will_run;
	time_t from = bounds && bounds->start ? bounds->start : COP_PRESENT;
	time_t until =
		bounds && bounds->end ? MAX(bounds->end, from) : COP_NEVER;
	host_answer_t now = { SLURM_ERROR, HOST_BY_REFUSAL };

	host_rooms_recheck(job_ptr->bit_flags & BACKFILL_TEST ?
				   RECHECK_FOR_BACKFILL :
				   RECHECK_FOR_REQUESTS);
	if (from <= time(NULL) &&
	    (now = _fit_now(question)).rc == SLURM_SUCCESS)
		return now;
	if (test->candidates)
		return _by_stock(question, HOST_UNJUDGED_PREEMPTION);
	if (job_ptr->bit_flags & TEST_NOW_ONLY)
		return (host_answer_t){ SLURM_ERROR, now.by };
	/* Many of backfill's questions have no answer within their bounds. */
	if (question->unjudged || job_ptr->license_list)
		return _could_fit(question, until) ?
			       _by_stock(question, HOST_UNJUDGED_LICENSES) :
			       _refuse(question);
	if (now.by == HOST_BY_SIFTING && _has_place_now(question))
		return _by_stock(question, HOST_UNJUDGED_REFUSED);
	return _plan_later(question, from, until);
}

extern host_answer_t host_answer_question(host_question_t *question)
{
	switch (question->test->mode) {
	case SELECT_MODE_RUN_NOW:
		return _start(question);
	case SELECT_MODE_WILL_RUN:
		return _will_run(question);
	default:
		return _test_only(question);
	}
}

extern bool host_answer_foresee(const host_question_t *question, bool *fits)
{
	*fits = _could_fit(question, COP_PRESENT) ||
		(host_rooms_recheck(RECHECK_FOR_REFUSALS) &&
		 _could_fit(question, COP_PRESENT));
	if (!*fits || question->unjudged)
		return !*fits;
	return _has_place_now(question);
}
