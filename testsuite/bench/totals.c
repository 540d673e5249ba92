/*
 * totals.c - what the meter and the store cost
 *
 * Build it with "make testsuite/bench/totals", and give it an empty folder for
 * the store. Times are of the processor.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "src/common/report/period.h"
#include "src/common/totals/meter.h"
#include "src/common/totals/store.h"
#include "testsuite/unit/sim_helper.h"

#define BUSY_QUEUES 50
#define ADVANCES 2000000
#define DAYS 30

static cop_totals_t *totals;
static cop_meter_t *meter;
static uint64_t seed = 1;

static double _seconds(void)
{
	return (double) clock() / CLOCKS_PER_SEC;
}

/* Each busy queue has a job on a node of its own, and borrows. */
static void _open(int queues, int64_t step)
{
	char *conf = cop_strdup("");

	for (int i = 0; i < queues; i++) {
		char *longer = cop_format("%sQueueName=q%d Capacity=%dw\n",
					  conf, i, 1 + i % 7);

		free(conf);
		conf = longer;
	}
	open_cluster(conf, BUSY_QUEUES + 10, 64);
	for (int i = 0; i < BUSY_QUEUES; i++) {
		const cop_queue_t *queue = sim->ledger->declared.items[i + 1];

		PUT(i, .queue = queue->name, .cpus = 64);
	}
	review();
	totals = cop_totals_create(sim->now, step);
	meter = cop_meter_create(totals, sim->ledger);
	free(conf);
}

static void _close(void)
{
	cop_meter_destroy(meter);
	cop_totals_destroy(totals);
	close_cluster();
}

/* Takes a job off the ledger for a few seconds, as if another replaced it. */
static void _replace_job(bool advance)
{
	const cop_job_t *job =
		sim->ledger->running.items[draw(&seed, BUSY_QUEUES)];

	for (int sign = -1; sign <= 1; sign += 2) {
		cop_job_charge(sim->ledger, job, sign);
		if (advance)
			cop_meter_advance(meter, cop_meter_time(meter) + 1 +
							 draw(&seed, 9));
	}
}

static double _time_changes(bool advance)
{
	double started = _seconds();

	for (int i = 0; i < ADVANCES / 2; i++)
		_replace_job(advance);
	return _seconds() - started;
}

static void _measure_meter(int queues)
{
	double alone;

	_open(queues, COP_HOUR * 6);
	alone = _time_changes(false);
	printf("%d queues: %.2f microseconds for an advance\n", queues,
	       (_time_changes(true) - alone) * 1e6 / ADVANCES);
	_close();
}

static void _complain(const char *message)
{
	fprintf(stderr, "%s\n", message);
	exit(1);
}

static bool _go_on(void)
{
	return true;
}

/* Every queue's figures differ in every hour, which is the worst case. */
static void _fill(cop_store_t *store)
{
	cop_error_t err;

	for (int day = 1; day <= DAYS; day++) {
		cop_tally_t *tally = cop_tally_create(totals->start);

		while (cop_meter_time(meter) < START_TIME + day * COP_DAY)
			_replace_job(true);
		cop_meter_flush(meter);
		cop_totals_merge(tally->totals, totals, 0, COP_UNLIMITED);
		tally->totals->end = totals->end;
		cop_totals_clear(totals);
		cop_tally_update(store->current, tally);
		if (cop_store_save(store, &err) < 0)
			_complain(err.text);
	}
}

static void _measure_store(const char *folder)
{
	cop_store_t *store = cop_store_open(folder, START_TIME, _complain);
	cop_period_request_t *request = cop_period_request_create(
		NULL, &(cop_viewer_t){ 0 },
		&(cop_question_t){ .end = UINT32_MAX, .series = true }, NULL);
	json_object *result;
	struct rusage usage;
	double started;

	_open(1000, COP_HOUR);
	_fill(store);
	started = _seconds();
	result = cop_period_report(store, request, _go_on);
	cop_json_write(result);
	json_object_put(result);
	cop_period_request_destroy(request);
	getrusage(RUSAGE_SELF, &usage);
	printf("1000 queues: %.2f seconds to report on %d days; %ld MB of memory at most\n",
	       _seconds() - started, DAYS, usage.ru_maxrss / 1024);
	cop_store_close(store);
	_close();
}

int main(int argc, char **argv)
{
	if (argc != 2)
		_complain("Usage: totals FOLDER");
	_measure_store(argv[1]);
	_measure_meter(50);
	_measure_meter(500);
	return 0;
}
