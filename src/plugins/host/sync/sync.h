/*
 * sync.h - keep the ledger's jobs equal to Slurm's records
 *
 * Slurm calls most hooks in the middle of changing a record. So a hook only
 * notes the job, and host_settle() reads it before the ledger is next used.
 */
#ifndef COP_HOST_SYNC_H
#define COP_HOST_SYNC_H

#include "src/plugins/host/host.h"

/* Reads the jobs that hooks have noted, and the clock. */
extern void host_settle(void);

/*
 * As host_settle(), and finishes reading new jobs. Not within a submission,
 * where Slurm has yet to give the job a priority and to make it an array.
 */
extern void host_settle_submitted(void);

/* RET whether host_settle_submitted() has anything to read */
extern bool host_sync_is_behind(void);

/* Notes a job whose record may be gone once this request is over. */
extern void host_sync_doubt(const cop_job_t *job);

/* Notes a job whose queue must be chosen again. */
extern void host_sync_reroute(const job_record_t *job_ptr);

/* Adds a job that has just been admitted, with the partitions that it got. */
extern void host_sync_new(job_record_t *job_ptr, cop_queue_t *queue,
			  const cop_submission_t *submission);

/* After host_settle(). RET the job, or NULL if it is finished */
extern cop_job_t *host_sync_find(job_record_t *job_ptr);

/* RET whether settling, or host_sync_find(), would read the whole record */
extern bool host_sync_must_read(const job_record_t *job_ptr);

/* Reads every record; with resized, sizes each waiting job anew. */
extern void host_sync_all(bool resized);

extern void host_sync_free(void);

/* Puts a job of the ledger where cop_reroute_find() has sorted it. */
extern void host_sync_move(job_record_t *job_ptr, cop_queue_t *queue,
			   const cop_submission_t *submission);

#endif
