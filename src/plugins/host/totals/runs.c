/* runs.c - tell the meter when each run really started and ended, and how */
#include "src/plugins/host/totals/runs.h"

#include "src/common/totals/grounds.h"
#include "src/plugins/host/record/comment.h"

/* What the hooks have seen of one run since the ledger last read its job */
typedef struct {
	time_t started; /* 0 if the ledger has the run */
	time_t ended; /* 0 while it runs; the rest is set with this */
	time_t submitted;
	int64_t run_time;
	bool preempted;
	const char *grounds; /* NULL if Coppice did not preempt it */
	bool recurs; /* scrontab's: Slurm requeues it after each run */
} news_t;

/* Both by job id */
static cop_map_t news_of_runs, requeued_jobs;

static void *_get(const cop_map_t *map, uint32_t id)
{
	return map->count ? cop_map_get(map, &id, sizeof(id)) : NULL;
}

static void *_add(cop_map_t *map, uint32_t id, size_t size)
{
	void *value = cop_calloc(1, size);

	cop_map_set(map, &id, sizeof(id), value);
	return value;
}

static void _remove(cop_map_t *map, uint32_t id)
{
	void *value = _get(map, id);

	if (value)
		cop_map_set(map, &id, sizeof(id), NULL);
	free(value);
}

/* RET when the job was first submitted, which is remembered from now on */
static time_t _first_submission(uint32_t id, time_t submitted)
{
	cop_requeued_t *requeued = _get(&requeued_jobs, id);

	if (!requeued) {
		requeued = _add(&requeued_jobs, id, sizeof(*requeued));
		*requeued = (cop_requeued_t){ id, submitted };
	}
	return requeued->submitted;
}

/* The first hook of an end has the state that Slurm records for the run. */
static void _note_end(const job_record_t *job_ptr, news_t *news)
{
	time_t now = time(NULL);
	host_preemption_t last;

	/* Slurm has just read the clock, but backdates a suspended job. */
	news->ended = job_ptr->end_time == now - 1 ? job_ptr->end_time : now;
	news->recurs = job_ptr->bit_flags & CRON_JOB;
	news->submitted = news->recurs ? job_ptr->details->begin_time :
					 job_ptr->details->submit_time;
	news->run_time = MAX(
		news->ended - job_ptr->start_time - job_ptr->tot_sus_time, 0);
	/* A requeue does not add the last suspension to tot_sus_time. */
	if (job_ptr->suspend_time && job_ptr->end_time == job_ptr->suspend_time)
		news->run_time = job_ptr->pre_sus_time;
	news->preempted =
		(job_ptr->job_state & JOB_STATE_BASE) == JOB_PREEMPTED;
	if (news->preempted &&
	    host_comment_preemption(job_ptr->admin_comment, &last))
		news->grounds = cop_counted_grounds[cop_counted_grounds_find(
			last.grounds)];
}

static int64_t _seconds_lost(const cop_job_t *job, const news_t *news)
{
	return job->checkpoint ? MIN(news->run_time, job->checkpoint) :
				 news->run_time;
}

static void _save_requeued(void *requeued, void *tally)
{
	cop_tally_add_requeued(tally, requeued);
}

extern void host_run_changed(const job_record_t *job_ptr)
{
	bool runs = IS_JOB_RUNNING(job_ptr) || IS_JOB_SUSPENDED(job_ptr);
	const cop_job_t *job;
	news_t *news;

	if (!host.meter || !job_ptr->details)
		return;
	job = cop_job_find(host.ledger, job_ptr->job_id);
	news = _get(&news_of_runs, job_ptr->job_id);
	if (!news && runs != (job && job->alloc)) {
		news = _add(&news_of_runs, job_ptr->job_id, sizeof(*news));
		news->started = runs ? job_ptr->start_time : 0;
	}
	if (news && !runs && !news->ended)
		_note_end(job_ptr, news);
}

extern bool host_run_is_new(uint32_t id)
{
	const news_t *news = _get(&news_of_runs, id);

	return news && news->started;
}

extern void host_run_entered(const cop_job_t *job)
{
	news_t *news = _get(&news_of_runs, job->id);

	if (!news || !news->started)
		return;
	cop_meter_amend_use(host.meter, job,
			    cop_meter_time(host.meter) - news->started);
	news->started = 0;
}

extern void host_run_leaving(const cop_job_t *job, bool job_is_over)
{
	const news_t *news = _get(&news_of_runs, job->id);
	time_t submitted;

	if (!news || !news->ended)
		return;
	submitted = news->recurs ? news->submitted :
				   _first_submission(job->id, news->submitted);
	cop_meter_amend_use(host.meter, job,
			    news->ended - cop_meter_time(host.meter));
	if (news->preempted)
		cop_meter_note_preemption(host.meter, job,
					  _seconds_lost(job, news),
					  news->grounds);
	else if (job_is_over || news->recurs)
		cop_meter_note_finish(host.meter, job,
				      news->ended - submitted - news->run_time);
}

extern void host_run_settled(uint32_t id, bool job_is_over)
{
	_remove(&news_of_runs, id);
	if (job_is_over)
		_remove(&requeued_jobs, id);
}

extern void host_runs_restore(const cop_tally_t *tally)
{
	time_t counted = cop_meter_time(host.meter);

	COP_EACH (const cop_requeued_t, requeued, &tally->requeued) {
		const job_record_t *job_ptr = find_job_record(requeued->job);

		if (cop_job_find(host.ledger, requeued->job) &&
		    job_ptr->restart_cnt)
			_first_submission(requeued->job, requeued->submitted);
	}
	COP_EACH (const cop_job_t, job, &host.ledger->running) {
		time_t started = find_job_record(job->id)->start_time;

		if (started > counted)
			cop_meter_amend_use(host.meter, job, counted - started);
	}
}

extern void host_runs_save(cop_tally_t *tally)
{
	cop_map_walk(&requeued_jobs, _save_requeued, tally);
}

extern void host_runs_free(void)
{
	cop_map_free(&news_of_runs, free);
	cop_map_free(&requeued_jobs, free);
}
