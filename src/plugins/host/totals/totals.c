/* totals.c - the ledger's meter in slurmctld */
#include "src/plugins/host/totals/totals.h"

#include "src/common/sched/tick.h"
#include "src/common/totals/recent.h"
#include "src/plugins/host/totals/keeper.h"
#include "src/plugins/host/totals/runs.h"

/* Seconds */
#define SAVE_INTERVAL 30
/* Sooner after reclaim, as Prometheus takes a counter that falls for a reset */
#define BUSY_SAVE_INTERVAL 5
#define LONGEST_GAP (7 * COP_DAY)

static struct {
	cop_totals_t *fresh; /* the meter's, since the last handover */
	cop_tally_t *homeless; /* counters of queues and pools that are gone */
	double saved_at; /* by host_clock() */
	uint32_t claims_version; /* at that time */
	bool recalling; /* the ledger still lacks some of the past borrowing */
} totals;

/* The present says nothing of a long gap, or of one that a clock has made. */
static bool _can_bridge(time_t counted, time_t now)
{
	if (now - counted <= LONGEST_GAP && counted - now <= COP_HOUR)
		return true;
	info("coppice: the totals end %.1f hours from the present time, and go on from now",
	     fabs(difftime(now, counted)) / COP_HOUR);
	return false;
}

static void _close_meter(void)
{
	cop_meter_destroy(host.meter);
	cop_totals_destroy(totals.fresh);
	host.meter = NULL;
	totals.fresh = NULL;
}

static void _open_meter(time_t start)
{
	totals.fresh = cop_totals_create(start, COP_HOUR);
	host.meter = cop_meter_create(totals.fresh, host.ledger);
}

/* Takes recent, which may be NULL. RET whether it is not */
static bool _restore_borrowing(cop_tally_t *recent)
{
	if (!recent)
		return false;
	cop_recent_restore(recent, host.ledger);
	cop_tally_destroy(recent);
	cop_tick_refresh(host.sched, true);
	return true;
}

extern void host_totals_start(void)
{
	const cop_tally_t *saved = host_keeper_open();
	time_t counted = saved->totals->end, now = time(NULL);

	if (!host.ledger)
		return;
	totals.homeless = cop_tally_create(now);
	totals.saved_at = host_clock();
	totals.claims_version = 0;
	cop_tally_restore_counters(saved, host.ledger, totals.homeless);
	_open_meter(_can_bridge(counted, now) ? counted : now);
	host_runs_restore(saved);
	totals.recalling = false;
	if (host.policy->usage_half_life)
		_restore_borrowing(host_keeper_open_recent(
			host.policy->usage_half_life, &totals.recalling));
	cop_meter_advance(host.meter, now);
}

extern void host_totals_advance(void)
{
	time_t now = host.ledger->now;

	if (!host.meter)
		return;
	if (!_can_bridge(cop_meter_time(host.meter), now)) {
		host_totals_hand_over(true);
		_close_meter();
		_open_meter(now);
	}
	cop_meter_advance(host.meter, now);
}

extern void host_totals_hand_over(bool save)
{
	cop_tally_t *tally;

	if (!host.meter)
		return;
	cop_meter_flush(host.meter);
	tally = cop_tally_create(totals.fresh->start);
	tally->totals->end = totals.fresh->end;
	cop_totals_merge(tally->totals, totals.fresh, 0, COP_UNLIMITED);
	cop_totals_clear(totals.fresh);
	cop_tally_take_counters(tally, host.ledger);
	COP_EACH (const cop_counters_t, counters, &totals.homeless->counters)
		cop_tally_add_counters(tally, counters->pool, counters->queue,
				       &counters->counts);
	host_runs_save(tally);
	if (save && host.policy->usage_half_life && !totals.recalling)
		host_keeper_set_recent(cop_recent_take(host.ledger));
	host_keeper_add(tally, save);
}

extern void host_totals_tick(void)
{
	bool is_busy = totals.claims_version != host.ledger->claims_version;

	if (totals.recalling)
		totals.recalling =
			!_restore_borrowing(host_keeper_take_recalled());
	if (host_clock() - totals.saved_at <
	    (is_busy ? BUSY_SAVE_INTERVAL : SAVE_INTERVAL))
		return;
	totals.saved_at = host_clock();
	totals.claims_version = host.ledger->claims_version;
	host_totals_hand_over(true);
}

extern void host_totals_free(void)
{
	_close_meter();
	cop_tally_destroy(totals.homeless);
	totals.homeless = NULL;
	host_runs_free();
}
