/* replay.h - what all columns of one replay have in common */
#ifndef COP_REPLAY_H
#define COP_REPLAY_H

#include "src/common/util/memory.h"
#include "src/coppice/history/history.h"
#include "src/coppice/site/site.h"

typedef struct {
	cop_history_t *history;
	cop_site_t *site;

	/* The cop_past_job_t of the period by submit, components together */
	cop_vec_t jobs;
	time_t start, end; /* about what the jobs span */

	uint32_t checkpoint; /* seconds, for jobs that name none; or 0 */
	FILE *runs; /* for --runs, or NULL */
	cop_map_t strings; /* that specs point at */
} cop_replay_t;

/* Counts a job among the omissions for that cause. */
static inline void cop_omissions_add_job(cop_vec_t *omissions,
					 const char *cause,
					 const cop_past_job_t *job)
{
	char example[128];

	snprintf(example, sizeof(example), "job %s", job->id);
	cop_omissions_add(omissions, cause, false, example);
}

#endif
