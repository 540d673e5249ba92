/* delay.c - the bins of delay and of job size, by which jobs are counted */
#include "src/common/totals/delay.h"

#include "src/common/util/memory.h"

#define BITS 5 /* that a fine bin keeps of a delay */

const uint32_t cop_delay_edges[COP_DELAY_EDGES] = { 10,	  60,	 600,
						    3600, 21600, 86400 };

const char *const cop_job_sizes[COP_JOB_SIZES] = {
	"part of a node", "1 node",	   "2 to 4 nodes",
	"5 to 16 nodes",  "over 16 nodes",
};

static uint32_t _width(uint32_t delay)
{
	uint32_t width = 1;

	while (delay / width >= 1 << BITS)
		width *= 2;
	return width;
}

/* RET whether the job has all the CPUs of its one node, or all of a GRES */
static bool _fills_node(const cop_ledger_t *ledger, const cop_alloc_t *alloc)
{
	const cop_node_alloc_t *on = alloc->node_allocs;
	const cop_tres_t *capacity = ledger->cluster.nodes[on->node].capacity;

	COP_EACH_BIT (r, on->tres->has & (COP_BIT(COP_CPU) | ledger->gres))
		if (!cop_above(capacity->of[r], on->tres->of[r]))
			return true;
	return false;
}

extern int cop_delay_coarse_bin(int64_t delay)
{
	int reached = 0;

	while (reached < COP_DELAY_EDGES && delay >= cop_delay_edges[reached])
		reached++;
	return reached;
}

extern uint32_t cop_delay_bin(int64_t delay)
{
	uint32_t seconds = COP_MIN(COP_MAX(delay, 0), INT32_MAX);
	uint32_t bin = seconds - seconds % _width(seconds);
	int reached = cop_delay_coarse_bin(seconds);

	return reached ? COP_MAX(bin, cop_delay_edges[reached - 1]) : bin;
}

extern double cop_delay_of_bin(uint32_t bin)
{
	uint32_t last = bin | (_width(bin) - 1);
	int reached = cop_delay_coarse_bin(bin);

	if (reached < COP_DELAY_EDGES)
		last = COP_MIN(last, cop_delay_edges[reached] - 1);
	return floor(((double) bin + last) / 2);
}

extern int cop_job_size(const cop_ledger_t *ledger, const cop_job_t *job)
{
	const cop_alloc_t *alloc = job->alloc;
	double nodes = alloc ? alloc->count : job->parts->tres->of[COP_NODE];

	if (nodes > 16)
		return 4;
	if (nodes > 4)
		return 3;
	if (nodes > 1)
		return 2;
	return alloc && alloc->count && _fills_node(ledger, alloc);
}
