/* room.h - make room for one job on one set of nodes, with given rights */
#ifndef COP_RECLAIM_ROOM_H
#define COP_RECLAIM_ROOM_H

#include "src/common/reclaim/search.h"
#include "src/common/reclaim/victim_search.h"

/*
 * Searches the queue's own nodes, or those and the pool's.
 * RET whether plan now has a claim
 */
extern bool cop_search_nodes(cop_victim_search_t *search, bool own_only,
			     bool may_preempt, cop_preempt_plan_t *plan);

#endif
