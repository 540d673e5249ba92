/* phase.h - which of several windows can be open at the same time */
#ifndef COP_PHASE_H
#define COP_PHASE_H

#include "src/common/policy/policy.h"

#define COP_MAX_PHASE_WINDOWS 64 /* the bits of a mask */
#define COP_MAX_PHASES 256

/*
 * Adds to phases a new cop_phase_t for each way in which the windows stand at
 * some time, in the order in which they first do.
 * RET 0, or -1 if there are too many to find; phases then has some of them
 */
extern int cop_phases_find(const cop_vec_t *windows, cop_vec_t *phases);

/* RET how the windows stand at that time, and until when they stay so */
extern cop_phase_t cop_phase_at(const cop_vec_t *windows, time_t when);

#endif
