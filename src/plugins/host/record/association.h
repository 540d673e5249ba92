/* association.h - the defaults that slurmdbd's records give a job */
#ifndef COP_HOST_ASSOCIATION_H
#define COP_HOST_ASSOCIATION_H

#include "src/plugins/host/host.h"

/*
 * Adds new strings to keys, by cop_key_t: the job's account and those above it,
 * its QOS and its WCKey, or the user's defaults for them.
 */
extern void host_association_keys(const job_desc_msg_t *desc,
				  const part_record_t *part_ptr,
				  cop_vec_t *keys);

/*
 * Only for a job that is being submitted, as it takes the write lock on QOS.
 * RET the seconds that limits such as MaxWall would give the job there if it
 *	had no time limit, or COP_NO_TIME_LIMIT
 */
extern uint32_t host_association_time(const job_desc_msg_t *desc,
				      const cop_part_desc_t *part_desc);

#endif
