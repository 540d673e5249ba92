/* wants.c - how siblings split their parent's guarantee */
#include "src/common/share/wants.h"

#include <math.h>

extern double cop_wants_amount(const cop_ledger_t *ledger,
			       const cop_amounts_t *amounts, int resource)
{
	double sum = 0;

	if (amounts->named & COP_BIT(resource))
		return amounts->values[resource];
	if (ledger->gres & COP_BIT(resource))
		COP_EACH_BIT (r, amounts->named & ledger->kin[resource])
			sum += amounts->values[r];
	return sum;
}

extern void cop_wants_add(cop_wants_t *wants, const cop_ledger_t *ledger,
			  const cop_capacity_t *capacity, bool from_share_line,
			  int resource)
{
	if (capacity->kind == COP_CAPACITY_AMOUNTS)
		wants->amount[from_share_line] +=
			cop_wants_amount(ledger, &capacity->amounts, resource);
	else if (capacity->kind == COP_CAPACITY_PERCENT)
		wants->percent[from_share_line] += capacity->value;
	else if (capacity->kind == COP_CAPACITY_WEIGHT)
		wants->weight += capacity->value;
}

/* Serves wanted out of left. RET how much each wanted unit gets */
static double _serve(double wanted, double unit, double *left)
{
	double given = fmin(wanted * unit, *left);

	*left -= given;
	return wanted > 0 ? given / wanted : 0;
}

extern cop_wants_t cop_wants_rates(const cop_wants_t *wants, double left)
{
	cop_wants_t rates;
	double base;

	rates.amount[1] = _serve(wants->amount[1], 1, &left);
	rates.amount[0] = _serve(wants->amount[0], 1, &left);
	base = left;
	rates.percent[1] = _serve(wants->percent[1], base, &left);
	rates.percent[0] = _serve(wants->percent[0], base, &left);
	rates.weight = wants->weight > 0 ? left / wants->weight : 0;
	return rates;
}

extern double cop_wants_worth(const cop_wants_t *wants,
			      const cop_wants_t *rates)
{
	double sum = wants->weight * rates->weight;

	for (int i = 0; i < 2; i++)
		sum += wants->amount[i] * rates->amount[i] +
		       wants->percent[i] * rates->percent[i];
	return sum;
}
