/*
 * priority.c - priority/multifactor
 *
 * Shares are in slurmdbd, which a replay does not have. So fair share is Fair
 * Tree on two levels with equal shares: accounts, and the users of each.
 */
#include <stdlib.h>

#include "src/sim/internal.h"

/* An account, or one user in it */
struct cop_sim_assoc {
	cop_sim_assoc_t *account; /* NULL for an account itself */
	double usage; /* CPU seconds, decayed */
	double cpus; /* of its running jobs */
	time_t charged; /* usage has those jobs up to this time */
	double factor;
};

static cop_sim_assoc_t *_find_assoc(cop_sim_t *sim, const char *account,
				    const char *user)
{
	char *key = cop_format("%s\n%s", account ? account : "",
			       user ? user : "\n");
	cop_sim_assoc_t *assoc = cop_map_get_name(&sim->fair.by_name, key);

	if (!assoc) {
		assoc = cop_calloc(1, sizeof(*assoc));
		assoc->factor = 1;
		cop_map_set_name(&sim->fair.by_name, key, assoc);
		if (user)
			assoc->account = _find_assoc(sim, account, NULL);
		cop_vec_add(user ? &sim->fair.users : &sim->fair.accounts,
			    assoc);
	}
	free(key);
	return assoc;
}

static void _charge(const cop_sim_t *sim, cop_sim_assoc_t *user)
{
	double more = user->cpus * (double) (sim->now - user->charged);

	user->usage += more;
	user->account->usage += more;
	user->charged = sim->now;
}

static int _compare_users(const void *a, const void *b)
{
	const cop_sim_assoc_t *x = *(cop_sim_assoc_t *const *) a;
	const cop_sim_assoc_t *y = *(cop_sim_assoc_t *const *) b;

	if (x->account->usage != y->account->usage)
		return x->account->usage < y->account->usage ? -1 : 1;
	return (x->usage > y->usage) - (x->usage < y->usage);
}

/* Users who are tied get the same factor. */
static void _rank_users(cop_sim_t *sim)
{
	uint32_t half_life = sim->conf.priority.half_life;
	double elapsed = sim->now - sim->fair.calculated;
	double kept = half_life ? exp2(-elapsed / half_life) : 1;
	cop_vec_t *users = &sim->fair.users;

	COP_EACH (cop_sim_assoc_t, account, &sim->fair.accounts)
		account->usage *= kept;
	COP_EACH (cop_sim_assoc_t, user, users) {
		user->usage *= kept;
		_charge(sim, user);
	}
	cop_vec_sort(users, _compare_users);
	for (size_t i = 0, rank = 0; i < users->count; i++) {
		if (i && _compare_users(&users->items[i - 1], &users->items[i]))
			rank = i;
		((cop_sim_assoc_t *) users->items[i])->factor =
			1 - (double) rank / users->count;
	}
}

static double _size_factor(const cop_sim_t *sim, const cop_sim_job_t *job)
{
	const cop_sim_spec_t *spec = &job->spec;
	double cpus = (double) spec->nodes * spec->cpus + spec->spread;
	double size = fmin(((double) spec->nodes / sim->node_count +
			    cpus / fmax(sim->cpu_count, 1)) /
				   2,
			   1);

	return sim->conf.priority.favor_small ? 1 - size : size;
}

static double _partition_factor(const cop_sim_t *sim, const cop_sim_job_t *job)
{
	int own = 0, most = 0;

	for (size_t i = 0; i < job->part_count; i++)
		own = COP_MAX(
			own,
			cop_sim_partition(sim, job->parts[i].name)->job_factor +
				1);
	for (size_t i = 0; i < sim->partition_count; i++)
		most = COP_MAX(most, sim->partitions[i].job_factor + 1);
	return most ? (double) own / most : 0;
}

static bool _has_weights(const cop_sim_priority_t *conf)
{
	return conf->age || conf->fair_share || conf->job_size ||
	       conf->partition;
}

extern void cop_sim_prioritise(cop_sim_t *sim, cop_sim_job_t *job)
{
	const cop_sim_priority_t *conf = &sim->conf.priority;
	double age = COP_MAX(sim->now - job->since, 0), sum;

	if (!_has_weights(conf))
		return;
	if (!job->assoc) {
		job->assoc =
			_find_assoc(sim, job->spec.account, job->spec.user);
		job->fixed_priority =
			conf->job_size * _size_factor(sim, job) +
			conf->partition * _partition_factor(sim, job);
	}
	sum = job->fixed_priority + conf->fair_share * job->assoc->factor +
	      conf->age * (age < conf->max_age ? age / conf->max_age : 1);
	job->spec.priority = fmin(fmax(sum, 1), UINT32_MAX);
}

extern void cop_sim_count_cpus(cop_sim_t *sim, const cop_sim_job_t *job,
			       int sign)
{
	if (!job->assoc)
		return;
	_charge(sim, job->assoc);
	job->assoc->cpus += sign * job->record->alloc->total->of[COP_CPU];
}

extern void cop_sim_recalculate(cop_sim_t *sim)
{
	const cop_sim_priority_t *conf = &sim->conf.priority;

	if ((!conf->age && !conf->fair_share) ||
	    sim->now < sim->fair.calculated + conf->calc_period)
		return;
	if (conf->fair_share)
		_rank_users(sim);
	sim->fair.calculated = sim->now;
	COP_EACH (cop_job_t, record, &sim->ledger->waiting) {
		cop_sim_job_t *job;

		if (!record->id)
			continue;
		job = cop_sim_job(sim, record->id);
		cop_sim_prioritise(sim, job);
		record->priority = job->spec.priority;
	}
	cop_ledger_touch(sim->ledger);
}
