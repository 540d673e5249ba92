/* keeper.c - the thread that owns the stored totals */
#include "src/plugins/host/totals/keeper.h"

#include <pthread.h>
#include <sys/prctl.h>

#include "src/common/totals/recent.h"

#define FOLDER "coppice_totals"

static cop_store_t *store;
static _Atomic bool failing;

/* The hours whose borrowing the thread is to sum before all else */
static struct {
	time_t since, until;
	int64_t half_life; /* 0 if there are none */
} recall;

/* The mutex guards the rest. No other lock is taken under it. */
static struct {
	pthread_mutex_t mutex;
	pthread_cond_t cond;
	pthread_t id;
	bool running;

	cop_tally_t *tally; /* handed over, and not yet in the store */
	cop_tally_t *recent, *recalled; /* borrowing, on its way in and out */
	bool save;
	cop_period_request_t *request;
	void (*deliver)(char *answer);
} keeper = { .mutex = PTHREAD_MUTEX_INITIALIZER,
	     .cond = PTHREAD_COND_INITIALIZER };

static void _complain(const char *message)
{
	error("coppice: %s", message);
}

/* IN recent - the borrowing that goes with the totals, or NULL */
static void _save(const cop_tally_t *recent)
{
	cop_error_t err;
	bool failed = cop_store_save(store, &err) < 0 ||
		      (recent && cop_store_write(store, COP_RECENT_FILE, recent,
						 &err) < 0);

	if (failed && !failing)
		error("coppice: %s. New totals stay in memory until they can be saved.",
		      err.text);
	else if (!failed && failing)
		info("coppice: the totals are saved again");
	failing = failed;
}

/* Takes in what has been handed over. RET whether the thread is to go on */
static bool _catch_up(void)
{
	cop_tally_t *tally, *recent = NULL;
	bool running, save;

	slurm_mutex_lock(&keeper.mutex);
	running = keeper.running;
	tally = keeper.tally;
	save = keeper.save;
	if (save) {
		recent = keeper.recent;
		keeper.recent = NULL;
	}
	keeper.tally = NULL;
	keeper.save = false;
	slurm_mutex_unlock(&keeper.mutex);
	if (tally)
		cop_tally_update(store->current, tally);
	if (save)
		_save(recent);
	cop_tally_destroy(recent);
	return running;
}

static bool _is_running(void)
{
	bool running;

	slurm_mutex_lock(&keeper.mutex);
	running = keeper.running;
	slurm_mutex_unlock(&keeper.mutex);
	return running;
}

/* If the thread is stopped halfway, it begins again when it is next started. */
static void _recall(void)
{
	cop_tally_t *recalled =
		cop_recent_recall(store, recall.since, recall.until,
				  recall.half_life, _is_running);

	if (!recalled)
		return;
	recall.half_life = 0;
	slurm_mutex_lock(&keeper.mutex);
	keeper.recalled = recalled;
	slurm_mutex_unlock(&keeper.mutex);
}

/* RET the request that is next, or NULL if there is other work */
static cop_period_request_t *_wait_for_work(void)
{
	cop_period_request_t *request;

	slurm_mutex_lock(&keeper.mutex);
	while (keeper.running && !keeper.tally && !keeper.request)
		pthread_cond_wait(&keeper.cond, &keeper.mutex);
	request = keeper.request;
	keeper.request = NULL;
	slurm_mutex_unlock(&keeper.mutex);
	return request;
}

/* Where a reconfigure cuts a report short, the command asks again. */
static void _answer(cop_period_request_t *request)
{
	json_object *result = cop_period_report(store, request, _catch_up);

	keeper.deliver(
		xstrdup(result ? cop_json_write(result) : COP_REPLY_AGAIN));
	json_object_put(result);
	cop_period_request_destroy(request);
}

static void *_run(void *arg)
{
	bool running = true;

	(void) arg;
	prctl(PR_SET_NAME, "coppice totals");
	if (recall.half_life)
		_recall();
	while (running) {
		cop_period_request_t *request = _wait_for_work();

		running = _catch_up();
		if (request)
			_answer(request);
	}
	return NULL;
}

extern const cop_tally_t *host_keeper_open(void)
{
	char *folder =
		xstrdup_printf("%s/" FOLDER, slurm_conf.state_save_location);

	host_keeper_stop();
	cop_tally_destroy(keeper.tally);
	cop_tally_destroy(keeper.recent);
	cop_tally_destroy(keeper.recalled);
	keeper.tally = keeper.recent = keeper.recalled = NULL;
	recall.half_life = 0;
	cop_store_close(store);
	store = cop_store_open(folder, time(NULL), _complain);
	xfree(folder);
	return store->current;
}

extern cop_tally_t *host_keeper_open_recent(int64_t half_life, bool *recalling)
{
	cop_tally_t *recent = cop_store_read(store, COP_RECENT_FILE);

	recall.since = recent ? recent->totals->end : 0;
	recall.until = store->current->totals->end;
	*recalling = recall.since < recall.until;
	recall.half_life = *recalling ? half_life : 0;
	return recent;
}

extern cop_tally_t *host_keeper_take_recalled(void)
{
	cop_tally_t *recalled;

	slurm_mutex_lock(&keeper.mutex);
	recalled = keeper.recalled;
	keeper.recalled = NULL;
	slurm_mutex_unlock(&keeper.mutex);
	return recalled;
}

extern void host_keeper_set_recent(cop_tally_t *recent)
{
	slurm_mutex_lock(&keeper.mutex);
	cop_tally_destroy(keeper.recent);
	keeper.recent = recent;
	slurm_mutex_unlock(&keeper.mutex);
}

extern void host_keeper_start(void)
{
	slurm_mutex_lock(&keeper.mutex);
	if (store && !keeper.running) {
		errno = pthread_create(&keeper.id, NULL, _run, NULL);
		keeper.running = !errno;
		if (!keeper.running)
			error("coppice: cannot start the thread that saves the totals, and will try again: %m");
	}
	slurm_mutex_unlock(&keeper.mutex);
}

extern void host_keeper_stop(void)
{
	bool was_running;

	slurm_mutex_lock(&keeper.mutex);
	was_running = keeper.running;
	keeper.running = false;
	slurm_cond_signal(&keeper.cond);
	slurm_mutex_unlock(&keeper.mutex);
	if (was_running)
		pthread_join(keeper.id, NULL);
}

extern void host_keeper_add(cop_tally_t *tally, bool save)
{
	slurm_mutex_lock(&keeper.mutex);
	if (keeper.tally)
		cop_tally_update(keeper.tally, tally);
	else
		keeper.tally = tally;
	keeper.save |= save;
	slurm_cond_signal(&keeper.cond);
	slurm_mutex_unlock(&keeper.mutex);
}

extern void host_keeper_ask(cop_period_request_t *request,
			    void (*deliver)(char *answer))
{
	slurm_mutex_lock(&keeper.mutex);
	keeper.request = request;
	keeper.deliver = deliver;
	slurm_cond_signal(&keeper.cond);
	slurm_mutex_unlock(&keeper.mutex);
}

extern bool host_keeper_is_failing(void)
{
	return failing;
}
