/* keeper.c - the thread that owns the stored totals */
#include "src/plugins/host/totals/keeper.h"

#include <pthread.h>
#include <sys/prctl.h>

#define FOLDER "coppice_totals"

static cop_store_t *store;
static _Atomic bool failing;

/* The mutex guards the rest. No other lock is taken under it. */
static struct {
	pthread_mutex_t mutex;
	pthread_cond_t cond;
	pthread_t id;
	bool running;

	cop_tally_t *tally; /* handed over, and not yet in the store */
	bool save;
	cop_period_request_t *request;
	void (*deliver)(char *answer);
} keeper = { .mutex = PTHREAD_MUTEX_INITIALIZER,
	     .cond = PTHREAD_COND_INITIALIZER };

static void _complain(const char *message)
{
	error("coppice: %s", message);
}

static void _save(void)
{
	cop_error_t err;
	bool failed = cop_store_save(store, &err) < 0;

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
	cop_tally_t *tally;
	bool running, save;

	slurm_mutex_lock(&keeper.mutex);
	running = keeper.running;
	tally = keeper.tally;
	save = keeper.save;
	keeper.tally = NULL;
	keeper.save = false;
	slurm_mutex_unlock(&keeper.mutex);
	if (tally)
		cop_tally_update(store->current, tally);
	if (save)
		_save();
	return running;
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
	keeper.tally = NULL;
	cop_store_close(store);
	store = cop_store_open(folder, time(NULL), _complain);
	xfree(folder);
	return store->current;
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
