/* names.c - the names of jobs' users and groups */
#include "src/plugins/host/record/names.h"

#include <grp.h>
#include <pthread.h>
#include <sys/prctl.h>

#define MAX_WORKERS 32

/* Seconds for which an answer is awaited, with a lock of slurmctld's held */
#define SUBMIT_PATIENCE 0.2
#define START_PATIENCE 0.1

/* The least seconds between two look-ups of one id */
#define RENEW_AT_SUBMIT 1
#define RENEW_OTHERWISE 60

typedef enum {
	USER_NAME,
	GROUP_NAME,
	MEMBERSHIPS, /* the names of all of a user's groups */
	KINDS
} kind_t;

/* One question to the name service. An answer is empty if the id is unknown. */
typedef struct {
	kind_t kind;
	uint32_t id;
	cop_vec_t answer, staged; /* char */
	bool answered, has_staged;
	bool busy; /* a look-up is running or queued */
	bool slow; /* the last look-up took longer than a submission waits */
	bool used; /* jobs may be counted under the answer */
	double asked; /* a host_clock() */
	uint32_t published; /* the round in which it last changed */
} name_entry_t;

/* Who a job belongs to */
typedef struct {
	uint32_t uid, gid;
	const identity_t *client; /* under AuthInfo=use_client_ids, or NULL */
} owner_t;

/*
 * Nothing waits for a worker at shutdown, so entries are never freed. The code
 * stays too, since the wrapper of the selector never closes this library.
 */
static struct {
	pthread_mutex_t mutex;
	pthread_cond_t answered;
	cop_map_t entries[KINDS];
	cop_vec_t backlog; /* name_entry_t. The newest question goes first. */
	cop_vec_t staged; /* name_entry_t */
	int workers;

	/* Workers change none of these, so the job write lock is enough. */
	size_t missing; /* entries that are used and have no answer */
	uint32_t round;
	bool any_published;
} cache = { .mutex = PTHREAD_MUTEX_INITIALIZER,
	    .answered = PTHREAD_COND_INITIALIZER };

/* Takes name, which is from xmalloc() or NULL. */
static void _add_name(cop_vec_t *names, char *name)
{
	if (name)
		cop_vec_add(names, cop_strdup(name));
	xfree(name);
}

/* Not group_cache_lookup(): launches wait for its mutex under the job lock. */
static void _look_up_memberships(uid_t uid, cop_vec_t *names)
{
	char *user = uid_to_string_or_null(uid);
	gid_t primary = user ? gid_from_uid(uid) : (gid_t) -1, *gids = NULL;
	int count = primary == (gid_t) -1 ? 0 : 64;

	while (count) {
		gids = cop_realloc(gids, count, sizeof(*gids));
		if (getgrouplist(user, primary, gids, &count) >= 0)
			break;
	}
	for (int i = 0; i < count; i++)
		_add_name(names, gid_to_string(gids[i]));
	free(gids);
	xfree(user);
}

static cop_vec_t _look_up(kind_t kind, uint32_t id)
{
	cop_vec_t names = { 0 };

	if (kind == USER_NAME)
		_add_name(&names, uid_to_string_or_null(id));
	else if (kind == GROUP_NAME)
		_add_name(&names, gid_to_string_or_null(id));
	else
		_look_up_memberships(id, &names);
	return names;
}

/* RET whether jobs that were read with the present answer must be read again */
static bool _needs_reread(const name_entry_t *entry, const cop_vec_t *names)
{
	if (!entry->used || !entry->answered)
		return entry->used;
	return entry->kind != MEMBERSHIPS &&
	       (!entry->answer.count ||
		strcmp(entry->answer.items[0], names->items[0]) != 0);
}

static void _set_answer(name_entry_t *entry, cop_vec_t names)
{
	cop_vec_free(&entry->answer, free);
	entry->answer = names;
	entry->answered = true;
}

/* Takes names. A name that was known outlasts an outage of the service. */
static void _receive(name_entry_t *entry, cop_vec_t names)
{
	entry->busy = false;
	entry->slow = host_clock() - entry->asked > SUBMIT_PATIENCE;
	if (entry->answered && !names.count)
		return;
	if (!_needs_reread(entry, &names)) {
		_set_answer(entry, names);
		return;
	}
	entry->staged = names;
	entry->has_staged = true;
	cop_vec_add(&cache.staged, entry);
}

static void *_work(void *arg)
{
	(void) arg;
	prctl(PR_SET_NAME, "coppice-names");
	slurm_mutex_lock(&cache.mutex);
	while (cache.backlog.count) {
		name_entry_t *entry =
			cache.backlog.items[cache.backlog.count - 1];
		cop_vec_t names;

		cop_vec_truncate(&cache.backlog, cache.backlog.count - 1);
		slurm_mutex_unlock(&cache.mutex);
		names = _look_up(entry->kind, entry->id);
		slurm_mutex_lock(&cache.mutex);
		_receive(entry, names);
		slurm_cond_broadcast(&cache.answered);
	}
	cache.workers--;
	slurm_cond_broadcast(&cache.answered);
	slurm_mutex_unlock(&cache.mutex);
	return NULL;
}

static void _add_worker(void)
{
	pthread_t thread;

	if (!cache.backlog.count || cache.workers >= MAX_WORKERS)
		return;
	if ((errno = pthread_create(&thread, NULL, _work, NULL))) {
		error("coppice: cannot start a thread to look up names, and will try again: %m");
		return;
	}
	pthread_detach(thread);
	cache.workers++;
}

static uint32_t _id(const owner_t *owner, kind_t kind)
{
	return kind == GROUP_NAME ? owner->gid : owner->uid;
}

static name_entry_t *_entry(kind_t kind, uint32_t id)
{
	name_entry_t *entry =
		cop_map_get(&cache.entries[kind], &id, sizeof(id));

	if (!entry) {
		entry = cop_calloc(1, sizeof(*entry));
		*entry = (name_entry_t){ .kind = kind, .id = id };
		cop_map_set(&cache.entries[kind], &id, sizeof(id), entry);
	}
	return entry;
}

/* Starts a look-up, unless the answer is at most max_age old. */
static void _ask(name_entry_t *entry, double max_age)
{
	if (entry->busy || entry->has_staged ||
	    (entry->answered && host_clock() - entry->asked < max_age))
		return;
	entry->busy = true;
	entry->asked = host_clock();
	cop_vec_add(&cache.backlog, entry);
	_add_worker();
}

/* Waits for any answer. RET false if the deadline, a host_clock(), has come */
static bool _wait(double deadline)
{
	struct timespec until;
	double left = deadline - host_clock();

	if (left <= 0)
		return false;
	deadline = host_seconds(CLOCK_REALTIME) + left;
	until.tv_sec = (time_t) deadline;
	until.tv_nsec = (long) ((deadline - (double) until.tv_sec) * 1e9);
	pthread_cond_timedwait(&cache.answered, &cache.mutex, &until);
	return true;
}

/* RET the names that the client sent, and their count; 0 if it sent none */
static int _from_client(const owner_t *owner, kind_t kind, char *const **names)
{
	const identity_t *client = owner->client;

	if (!client || !client->pw_name || client->fake)
		return 0;
	*names = kind == USER_NAME ? &client->pw_name : client->gr_names;
	if (kind == USER_NAME || !client->gr_names)
		return kind == USER_NAME;
	if (kind == MEMBERSHIPS)
		return client->ngids;
	for (int i = 0; i < client->ngids; i++, ++*names)
		if (client->gids[i] == owner->gid)
			return 1;
	return 0;
}

static bool _is_wanted(kind_t kind)
{
	return kind != MEMBERSHIPS ||
	       cop_router_reads_groups(host.sched->router);
}

/* RET the entry for one of an owner's names; NULL if it needs no look-up */
static name_entry_t *_question(const owner_t *owner, kind_t kind)
{
	char *const *names;

	if (!_is_wanted(kind) || _from_client(owner, kind, &names))
		return NULL;
	return _entry(kind, _id(owner, kind));
}

/* RET false if the answer has not come. A number stands in for a name. */
static bool _copy_answer(name_entry_t *entry, cop_vec_t *names)
{
	_ask(entry, MAX(slurm_conf.group_time, RENEW_OTHERWISE));
	cache.missing += !entry->used && !entry->answered;
	entry->used = true;
	COP_EACH (const char, name, &entry->answer)
		cop_vec_add(names, cop_strdup(name));
	if (!entry->answer.count && entry->kind != MEMBERSHIPS)
		cop_vec_add(names, cop_format("%u", entry->id));
	return entry->answered;
}

/* The user's name is kept for host_user_name(), which has only the uid. */
static void _copy_from_client(const owner_t *owner, kind_t kind,
			      cop_vec_t *names)
{
	char *const *sent = NULL;
	int count = _from_client(owner, kind, &sent);
	name_entry_t *user = _entry(USER_NAME, owner->uid);

	for (int i = 0; i < count; i++)
		cop_vec_add(names, cop_strdup(sent[i]));
	if (kind == USER_NAME && count && !user->used && !user->answer.count) {
		cop_vec_add(&user->answer, cop_strdup(sent[0]));
		user->answered = true;
	}
}

static int _ask_for_job(void *x, void *arg)
{
	const job_record_t *job_ptr = x;
	owner_t owner = { job_ptr->user_id, job_ptr->group_id, job_ptr->id };
	name_entry_t *entry;

	(void) arg;
	for (kind_t kind = 0; kind < KINDS && !IS_JOB_FINISHED(job_ptr); kind++)
		if ((entry = _question(&owner, kind)))
			_ask(entry, RENEW_OTHERWISE);
	return 0;
}

static bool _is_missing(const name_entry_t *entry)
{
	return !entry->answered;
}

static bool _is_just_published(const name_entry_t *entry)
{
	return entry->published == cache.round;
}

static bool _has_entry_that(const job_record_t *job_ptr,
			    bool (*test)(const name_entry_t *))
{
	owner_t owner = { job_ptr->user_id, job_ptr->group_id, job_ptr->id };
	const name_entry_t *entry;
	bool found = false;

	slurm_mutex_lock(&cache.mutex);
	for (kind_t kind = 0; kind < KINDS; kind++)
		found |= (entry = _question(&owner, kind)) && test(entry);
	slurm_mutex_unlock(&cache.mutex);
	return found;
}

extern void host_names_start(void)
{
	double deadline = host_clock() + START_PATIENCE;

	slurm_mutex_lock(&cache.mutex);
	list_for_each_ro(job_list, _ask_for_job, NULL);
	while (cache.workers && _wait(deadline))
		continue;
	slurm_mutex_unlock(&cache.mutex);
}

extern bool host_names_await(const job_desc_msg_t *desc)
{
	owner_t owner = { desc->user_id, desc->group_id, desc->id };
	double deadline = host_clock() + SUBMIT_PATIENCE;
	uint32_t max_age = MAX(slurm_conf.group_time, RENEW_AT_SUBMIT);
	name_entry_t *entries[KINDS];
	bool known = true;

	slurm_mutex_lock(&cache.mutex);
	for (kind_t kind = 0; kind < KINDS; kind++)
		if ((entries[kind] = _question(&owner, kind)))
			_ask(entries[kind], entries[kind]->answer.count ?
						    max_age :
						    RENEW_AT_SUBMIT);
	for (kind_t kind = 0; kind < KINDS; kind++) {
		const name_entry_t *entry = entries[kind];

		while (entry && entry->busy && !entry->slow &&
		       _wait(MIN(deadline, entry->asked + SUBMIT_PATIENCE)))
			continue;
		known &= !entry || (entry->answered && !entry->has_staged);
	}
	slurm_mutex_unlock(&cache.mutex);
	return known || !cop_router_reads_names(host.sched->router);
}

extern bool host_names_get(const job_desc_msg_t *desc, cop_vec_t *users,
			   cop_vec_t *groups)
{
	owner_t owner = { desc->user_id, desc->group_id, desc->id };
	bool known = true;

	slurm_mutex_lock(&cache.mutex);
	for (kind_t kind = 0; kind < KINDS; kind++) {
		cop_vec_t *names = kind == USER_NAME ? users : groups;
		name_entry_t *entry = _question(&owner, kind);

		if (entry)
			known &= _copy_answer(entry, names);
		else if (_is_wanted(kind))
			_copy_from_client(&owner, kind, names);
	}
	slurm_mutex_unlock(&cache.mutex);
	return known || !cop_router_reads_names(host.sched->router);
}

extern bool host_names_known(const job_record_t *job_ptr)
{
	return !cache.missing || !cop_router_reads_names(host.sched->router) ||
	       !_has_entry_that(job_ptr, _is_missing);
}

extern bool host_names_are_due(void)
{
	bool due;

	slurm_mutex_lock(&cache.mutex);
	due = cache.staged.count;
	slurm_mutex_unlock(&cache.mutex);
	return due;
}

extern void host_names_publish(void)
{
	slurm_mutex_lock(&cache.mutex);
	cache.round++;
	cache.any_published = cache.staged.count;
	COP_EACH (name_entry_t, entry, &cache.staged) {
		cache.missing -= !entry->answered;
		_set_answer(entry, entry->staged);
		entry->has_staged = false;
		entry->published = cache.round;
	}
	cop_vec_free(&cache.staged, NULL);
	if (!cache.workers)
		_add_worker();
	slurm_mutex_unlock(&cache.mutex);
}

extern bool host_names_changed(const job_record_t *job_ptr)
{
	return cache.any_published &&
	       _has_entry_that(job_ptr, _is_just_published);
}

extern const char *host_user_name(uid_t uid)
{
	static char *name;
	const name_entry_t *entry;

	free(name);
	slurm_mutex_lock(&cache.mutex);
	entry = _entry(USER_NAME, uid);
	name = entry->answer.count ? cop_strdup(entry->answer.items[0]) :
				     cop_format("%u", uid);
	slurm_mutex_unlock(&cache.mutex);
	return name;
}
