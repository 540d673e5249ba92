/* pack.c - pack a job's GPUs where Slurm's own code would choose its nodes */
#include "src/plugins/host/plan/pack.h"

#include "src/plugins/host/plan/network.h"

/* The shape of an unusual job may fit nodes that the job does not. */
#define MAX_TRIES 4

/* RET whether the site or the job has asked for another way to choose */
static bool _has_other_way(const cop_job_test_t *test)
{
	const job_record_t *job_ptr = test->job_ptr;

	return (job_ptr->bit_flags & SPREAD_JOB) ||
	       job_ptr->details->contiguous ||
	       (slurm_conf.select_type_param & CR_LLN) ||
	       (job_ptr->part_ptr->flags & PART_FLAG_LLN) ||
	       (job_ptr->details->min_cpus == 1 && test->req_nodes == 1 &&
		xstrcasestr(slurm_conf.sched_params, "pack_serial_at_end"));
}

/* The selector may know of more nodes for a range, and knows the blocks. */
static bool _is_safe(const cop_shape_t *shape, host_network_t network,
		     const cop_nodes_t *picked)
{
	return (shape->gres_per_job ||
		cop_nodes_reach(picked, shape->want_nodes)) &&
	       !(network.has_blocks && cop_nodes_reach(picked, 2));
}

static bool _try_in_turn(const host_question_t *question,
			 host_network_t network, cop_nodes_t *left,
			 cop_nodes_t *picked)
{
	const cop_shape_t *shape = &question->shape;
	cop_plan_choice_t choice = question->choice;

	choice.placer = network.placer;
	choice.spread = network.dragonfly;
	for (int tries = 0; tries < MAX_TRIES; tries++) {
		int rc;

		cop_nodes_assign(picked, left);
		if (!cop_plan_place(question->rooms.planner, shape, &choice,
				    COP_PRESENT, picked) ||
		    !_is_safe(shape, network, picked))
			return false;
		rc = host_question_try(question, picked);
		if (rc == SLURM_SUCCESS || rc == ESLURM_LICENSES_UNAVAILABLE)
			return rc == SLURM_SUCCESS;
		cop_nodes_and_not(left, picked);
	}
	return false;
}

extern bool host_pack_try(const host_question_t *question,
			  const cop_nodes_t *fitting)
{
	const cop_shape_t *shape = &question->shape;
	cop_nodes_t *left, *picked;
	bool taken;

	if (!question->choice.packs || question->by_tree ||
	    !cop_nodes_reach(fitting, shape->min_nodes + 1) ||
	    !cop_plan_takes_part(question->rooms.planner, shape) ||
	    _has_other_way(question->test))
		return false;
	left = cop_nodes_copy(fitting);
	picked = cop_nodes_copy(fitting);
	taken = _try_in_turn(question,
			     host_network_find(question->test->job_ptr), left,
			     picked);
	free(left);
	free(picked);
	return taken;
}
