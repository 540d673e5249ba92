/*
 * reservation.h - how far a job's reservation exempts it from the queues' rules
 *
 * Most reservations confine their jobs to what is reserved. With FLEX or
 * ANY_NODES a job may run elsewhere too, and is an ordinary job there. Each
 * function goes by the reservation that the record points at now, but a started
 * job that lists several is judged on each node by all of them.
 */
#ifndef COP_HOST_RESERVATION_H
#define COP_HOST_RESERVATION_H

#include "src/plugins/host/host.h"

/* RET whether the reservation's jobs may run outside it */
static inline bool host_lets_roam(const slurmctld_resv_t *resv)
{
	return resv->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES);
}

/* RET whether the reservation replaces the nodes that its jobs get */
static inline bool host_reservation_moves(const slurmctld_resv_t *resv)
{
	return resv->flags & RESERVE_FLAG_REPLACE;
}

/* RET whether the job can run nowhere but in its reservation */
extern bool host_is_confined(const job_record_t *job_ptr);

/* RET the nodes that a reservation holds now, borrowed; or NULL for none */
extern bitstr_t *host_reserved_nodes(const slurmctld_resv_t *resv);

/* RET whether the job may be given any reserved node */
extern bool host_has_reserved_room(const job_record_t *job_ptr);

/* RET whether all that the job keeps from others on that node is reserved */
extern bool host_is_reserved_on(const job_record_t *job_ptr, int node);

#endif
