/*
 * journal.h - victims and holds, kept across a restart of slurmctld
 *
 * Slurm saves its jobs up to five seconds late, and knows nothing of holds. The
 * file coppice_claims has both; coppice-plugins(8) describes it. Every later
 * release must read it.
 */
#ifndef COP_HOST_JOURNAL_H
#define COP_HOST_JOURNAL_H

#include "src/plugins/host/host.h"

/*
 * On Coppice's thread, under host_lock(). If anything has changed, lets go of
 * the locks while it writes the file. RET as host_lock()
 */
extern bool host_journal_save(void);

/* At start-up, before the ledger reads the jobs */
extern void host_journal_restore_victims(void);

/* After the ledger has read them. No job starts until the claims are tried. */
extern void host_journal_restore_claims(void);

#endif
