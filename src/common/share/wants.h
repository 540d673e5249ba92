/* wants.h - how siblings split their parent's guarantee; for this folder */
#ifndef COP_WANTS_H
#define COP_WANTS_H

#include "src/common/share/share.h"

/* What siblings ask of one resource. Index 1 is for those with a Share line. */
typedef struct {
	double amount[2];
	double percent[2];
	double weight;
} cop_wants_t;

/* A guarantee that names only types of a GRES has their sum of the GRES. */
extern double cop_wants_amount(const cop_ledger_t *ledger,
			       const cop_amounts_t *amounts, int resource);

extern void cop_wants_add(cop_wants_t *wants, const cop_ledger_t *ledger,
			  const cop_capacity_t *capacity, bool from_share_line,
			  int resource);

/* RET the worth of one unit of each kind of want, if the parent has left */
extern cop_wants_t cop_wants_rates(const cop_wants_t *wants, double left);

extern double cop_wants_worth(const cop_wants_t *wants,
			      const cop_wants_t *rates);

/* Renews what cop_share_top_guarantee() gives in a pool, if that is due. */
extern void cop_tops_renew(cop_ledger_t *ledger, cop_pool_t *pool);

#endif
