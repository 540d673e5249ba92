/* order.h - the order in which Slurm's schedulers see the waiting jobs */
#ifndef COP_HOST_ORDER_H
#define COP_HOST_ORDER_H

#include "src/plugins/host/host.h"

/* Once a second. Adds to the time that rankings may take. */
extern void host_order_earn(void);

/* RET whether the ranking is up to date now; false if it has to wait */
extern bool host_order_renew(void);

/* Call it each second. It renews what cop_host_needs_preemption() goes by. */
extern void host_order_review_preemption(void);

#endif
