/*
 * exclusive.h - nodes that jobs close to other users or MCS labels
 *
 * A job with --exclusive=user holds a few CPUs of a node and keeps other users
 * off the rest. Each queue and limit that has such a job on a node is charged
 * the whole node once, however many of its jobs run there.
 *
 * What lies idle on the node is in COP_USED for the closing job of the lowest
 * id, so that the queues' use adds up. If the node is closed from a second
 * queue too, the rest of that queue's charge is in COP_CLOSED.
 */
#ifndef COP_EXCLUSIVE_H
#define COP_EXCLUSIVE_H

#include "src/common/ledger/job.h"

/* Lists a started job on its nodes (sign 1), or takes it off them. */
extern void cop_job_enter_nodes(cop_ledger_t *ledger, const cop_job_t *job,
				int sign);

/*
 * Adds (sign 1) what the closed ones among an allocation's nodes cost, or takes
 * that off. Take it off before a job there changes, and add it afterwards. A
 * closed node counts as given up once all jobs that close it are leaving.
 */
extern void cop_closed_charge(const cop_alloc_t *alloc, int sign,
			      cop_whatif_t *whatif);

/* RET whether one of the usage record's jobs closes the node */
extern bool cop_closed_by(const cop_ledger_t *ledger, const cop_usage_t *usage,
			  uint32_t node);

/*
 * IN of_shares - whether the usage record is a share's, and not a limit's
 * RET how much of a new job's extent that record is charged for already
 */
extern double cop_closed_prepaid(const cop_usage_t *usage,
				 const cop_alloc_t *alloc, int resource,
				 bool of_shares);

/*
 * Sets idle to what no job holds of a closed node.
 * RET the job that is charged for that idle part
 */
extern const cop_job_t *cop_closed_idle(const cop_ledger_t *ledger,
					uint32_t node, cop_tres_t *idle);

typedef void cop_charger_t(void *arg, cop_usage_t *usage, cop_counter_t counter,
			   const cop_tres_t *tres, int sign);

/* Calls charge for all that a node costs beyond what its jobs hold. */
extern void cop_closed_list(const cop_ledger_t *ledger, uint32_t node,
			    const cop_whatif_t *whatif, cop_charger_t *charge,
			    void *arg);

#endif
