/* victim.h - a victim's life, from the choice to the end of its run */
#ifndef COP_HOST_VICTIM_H
#define COP_HOST_VICTIM_H

#include "src/plugins/host/backend/victim_record.h"

/* Marks the job as preempted. Copies chosen from its grace on. */
extern void host_victim_choose(job_record_t *job_ptr,
			       const host_victim_t *chosen);

/*
 * The end of a grace sends SIGTERM, on which a script may exit 0 with its work
 * unfinished. This counts such victims as signalled, for the journal to have
 * before their graces are ended.
 */
extern void host_victims_note_graces_over(void);

/* Each works until host_lock_is_spent(). RET whether work is left */
extern bool host_victims_warn(void);
extern bool host_victims_end_graces(void);

/* For any hook that tells of a change: mends what Slurm does as a run ends. */
extern void host_victim_changed(job_record_t *job_ptr);

/* RET whether the job is chosen to be suspended, and still runs */
extern bool host_victim_is_suspending(uint32_t id);

/*
 * RET all host_victim_t. Only Coppice's thread changes the list, so that thread
 * needs no lock to read it.
 */
extern const cop_vec_t *host_victims(void);

/* RET a number that changes whenever the victims do */
extern uint32_t host_victims_version(void);

/* After a restart, for each victim of the journal */
extern void host_victim_restore(const host_victim_t *saved);

/* After the restores: adds the victims that only Slurm's records tell of. */
extern void host_victims_adopt(void);

extern void host_victims_free(void);

#endif
