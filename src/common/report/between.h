/* between.h - Share windows and recent borrowing, as the answers tell of them
 */
#ifndef COP_BETWEEN_H
#define COP_BETWEEN_H

#include "src/common/ledger/job.h"
#include "src/common/report/json.h"

/* A Share line with When that is in force */
typedef struct {
	const cop_share_conf_t *line; /* NULL if there is none */
	time_t until; /* or COP_UNLIMITED */
} cop_timed_share_t;

/* RET the one that sets the queue's guarantee, or else its ceiling */
extern cop_timed_share_t cop_timed_share(const cop_share_t *share);

/* Adds "share_window" to entry, if there is a line. */
extern void cop_timed_share_write(cop_timed_share_t timed, json_object *entry);

/* Adds what why says of these, and of the job's charge, to a partition. */
extern void cop_between_write(const cop_job_part_t *job_part, bool shares,
			      json_object *entry);

#endif
