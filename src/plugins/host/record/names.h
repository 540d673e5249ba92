/*
 * names.h - the names of jobs' users and groups
 *
 * The name service may take a long time, so threads that hold no lock of
 * slurmctld's ask it, and the answers are kept. A job whose names have not come
 * yet is counted under its numeric ids, and may not start. The refresh after
 * they come reads it again.
 */
#ifndef COP_HOST_NAMES_H
#define COP_HOST_NAMES_H

#include "src/plugins/host/host.h"

/* At start-up. Asks for the names of all jobs, and waits a moment for them. */
extern void host_names_start(void);

/*
 * Under read locks, for a job that is being submitted. Waits a moment at most.
 * RET false if the policy needs a name that has not come yet
 */
extern bool host_names_await(const job_desc_msg_t *desc);

/*
 * Never waits. Adds new strings: the user to users; to groups the job's group,
 * then the user's others if the policy looks at them.
 * RET false if a number stands in for a name that the policy needs
 */
extern bool host_names_get(const job_desc_msg_t *desc, cop_vec_t *users,
			   cop_vec_t *groups);

/* RET whether the job has all the names that the policy needs */
extern bool host_names_known(const job_record_t *job_ptr);

/* RET whether answers wait for host_names_publish() */
extern bool host_names_are_due(void);

/* Puts changed names into use. Call it before a walk of all jobs. */
extern void host_names_publish(void);

/* RET whether the last host_names_publish() changed a name of the job's */
extern bool host_names_changed(const job_record_t *job_ptr);

/* RET a name that lasts until the next call; the number if there is none */
extern const char *host_user_name(uid_t uid);

#endif
