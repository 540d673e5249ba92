/* resume.c - give suspended victims their CPUs back */
#include "src/plugins/host/hooks/resume.h"

#include "src/common/sched/resume.h"
#include "src/plugins/compat/suspend.h"
#include "src/plugins/host/backend/cores.h"
#include "src/plugins/host/backend/suspend.h"
#include "src/plugins/host/lock.h"
#include "src/plugins/host/sync/sync.h"

typedef struct {
	bitstr_t *nodes; /* of the suspended victims */
	host_cores_t cores; /* of the jobs that run or are completing there */
	cop_vec_t paused; /* job_record_t there that an admin has suspended */
} occupied_t;

/* The job that host_resume_victims() has judged, while Slurm resumes it */
static const job_record_t *judged;

/* Under gang scheduling a job that waits for its time slice has its cores. */
static int _add_if_occupant(void *x, void *arg)
{
	job_record_t *job_ptr = x;
	occupied_t *occupied = arg;

	if (IS_JOB_COMPLETING(job_ptr) && job_ptr->node_bitmap_cg &&
	    bit_overlap_any(job_ptr->node_bitmap_cg, occupied->nodes))
		host_cores_add_completing(&occupied->cores, job_ptr);
	if ((!IS_JOB_RUNNING(job_ptr) && !IS_JOB_SUSPENDED(job_ptr)) ||
	    !job_ptr->node_bitmap ||
	    !bit_overlap_any(job_ptr->node_bitmap, occupied->nodes) ||
	    host_is_suspended(job_ptr))
		return 0;
	if (IS_JOB_RUNNING(job_ptr) || job_ptr->priority)
		host_cores_add(&occupied->cores, job_ptr);
	else
		cop_vec_add(&occupied->paused, job_ptr);
	return 0;
}

/* RET what is in use on the nodes of suspended victims, for the caller */
static occupied_t _find_occupied(void)
{
	occupied_t occupied = { .nodes = host_cores_kept()->nodes };

	if (occupied.nodes)
		list_for_each_ro(job_list, _add_if_occupant, &occupied);
	return occupied;
}

static void _free_occupied(occupied_t *occupied)
{
	host_cores_free(&occupied->cores);
	cop_vec_free(&occupied->paused, NULL);
}

/*
 * A job that an admin has suspended since the victim stopped keeps its cores,
 * or resuming it would put both on them. Call it for the latest victim first.
 */
static void _occupy_paused(occupied_t *occupied, const job_record_t *victim)
{
	size_t left = 0;

	COP_EACH (job_record_t, job_ptr, &occupied->paused) {
		if (job_ptr->suspend_time >= victim->suspend_time)
			host_cores_add(&occupied->cores, job_ptr);
		else
			occupied->paused.items[left++] = job_ptr;
	}
	cop_vec_truncate(&occupied->paused, left);
}

/* Slurm tells a node only once to resume a job. */
static const char *_node_obstacle(const job_record_t *job_ptr)
{
	const node_record_t *node_ptr;

	for (int i = 0; (node_ptr = next_node_bitmap(job_ptr->node_bitmap, &i));
	     i++) {
		if (IS_NODE_UNKNOWN(node_ptr) || IS_NODE_NO_RESPOND(node_ptr) ||
		    IS_NODE_DOWN(node_ptr))
			return "one of its nodes does not respond";
	}
	return NULL;
}

/* RET why the job may not resume now, or NULL */
static const char *_obstacle(job_record_t *job_ptr, occupied_t *occupied)
{
	const char *obstacle;
	const cop_job_t *job;

	if (job_ptr->preempt_time)
		return "it has been preempted for what else it holds";
	_occupy_paused(occupied, job_ptr);
	if (host_cores_meet(&occupied->cores, job_ptr))
		return "another job has its CPUs";
	if ((obstacle = _node_obstacle(job_ptr)) || !host.ledger)
		return obstacle;
	host_settle_submitted();
	job = host_sync_find(job_ptr);
	return job && job->suspension ? cop_resume_obstacle(host.sched, job) :
					NULL;
}

static void _resume(job_record_t *job_ptr)
{
	time_t since = job_ptr->suspend_time;
	int rc;

	judged = job_ptr;
	rc = compat_suspend(job_ptr, RESUME_JOB);
	judged = NULL;
	if (rc != SLURM_SUCCESS) {
		debug("coppice: cannot resume %pJ yet: %s", job_ptr,
		      slurm_strerror(rc));
		return;
	}
	info("coppice: resumed %pJ after %ld seconds", job_ptr,
	     (long) (job_ptr->suspend_time - since));
	schedule(false);
}

/* A job that was suspended later has the first right to cores of both. */
extern bool host_resume_victims(void)
{
	cop_vec_t jobs;
	occupied_t occupied;
	bool work_left = false;

	host_suspended_review();
	occupied = _find_occupied();
	jobs = host_suspended();
	COP_EACH (job_record_t, job_ptr, &jobs) {
		if (!host_suspend_is_too_soon(job_ptr) &&
		    !_obstacle(job_ptr, &occupied))
			_resume(job_ptr);
		if (IS_JOB_RUNNING(job_ptr) &&
		    (work_left = host_lock_is_spent()))
			break;
		host_cores_add(&occupied.cores, job_ptr);
	}
	cop_vec_free(&jobs, NULL);
	_free_occupied(&occupied);
	return work_left;
}

extern bool host_resume_admit(job_record_t *job_ptr)
{
	if (job_ptr != judged) {
		occupied_t occupied = _find_occupied();
		const char *obstacle = _obstacle(job_ptr, &occupied);

		_free_occupied(&occupied);
		if (obstacle) {
			info("coppice: %pJ stays suspended: %s", job_ptr,
			     obstacle);
			return false;
		}
	}
	host_suspend_unmark(job_ptr);
	schedule_job_save();
	return true;
}
