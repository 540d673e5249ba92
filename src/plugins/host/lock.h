/* lock.h - how and for how long Coppice's thread takes slurmctld's locks */
#ifndef COP_HOST_LOCK_H
#define COP_HOST_LOCK_H

#include "src/plugins/host/host.h"

/*
 * Takes the locks that Slurm's schedulers hold.
 * RET false, with none taken, while slurmctld is starting or stopping
 */
extern bool host_lock(void);

/* Takes them even as slurmctld stops, for work that starts or ends no job. */
extern void host_lock_always(void);

/* Does nothing unless the locks are held. */
extern void host_unlock(void);

/* RET whether the locks have been held so long that no new work may begin */
extern bool host_lock_is_spent(void);

/* RET whether even work that has begun must now be cut short */
extern bool host_lock_is_overdue(void);

/*
 * If the hold is spent, lets others have the locks and takes them again.
 * RET as host_lock()
 */
extern bool host_lock_renew(void);

#endif
