/* blank.c - options that were given with no value, as web portals send them */
#include "src/plugins/host/record/blank.h"

/* RET whether the text was there, and empty */
static bool _drop(char **text)
{
	if (!*text || **text)
		return false;
	xfree(*text);
	return true;
}

/* Without -N, Slurm's commands ask for as many nodes as the list has: none. */
extern void host_drop_blank_nodelist(job_desc_msg_t *desc)
{
	if (!_drop(&desc->req_nodes) || desc->min_nodes)
		return;
	desc->min_nodes = NO_VAL;
	if (!desc->max_nodes)
		desc->max_nodes = NO_VAL;
	if (!desc->min_cpus)
		desc->min_cpus = NO_VAL;
	if (!desc->num_tasks)
		desc->num_tasks = NO_VAL;
	if (desc->num_tasks != NO_VAL && desc->ntasks_per_node &&
	    desc->ntasks_per_node != NO_VAL16)
		desc->min_nodes =
			ROUNDUP(desc->num_tasks, desc->ntasks_per_node);
}

extern void host_drop_blank_names(job_desc_msg_t *desc)
{
	_drop(&desc->account);
	_drop(&desc->partition);
	_drop(&desc->qos);
	_drop(&desc->reservation);
	_drop(&desc->wckey);
}
