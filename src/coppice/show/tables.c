/* tables.c - which resources get a table */
#include "src/coppice/show/tables.h"

#include <string.h>
#include <strings.h>

#include "src/coppice/show/print.h"

static double _load(json_object *pool, const char *resource)
{
	double total = cop_json_get_amount(pool, "total", resource);

	if (total <= 0)
		return 0;
	return (cop_json_get_amount(pool, "used", resource) +
		cop_json_get_amount(pool, "idle_used", resource) +
		cop_json_get_amount(pool, "pending", resource)) /
	       total;
}

/* Memory mostly mirrors CPUs, so by default it shows only where scarcer. */
extern bool cop_detail_shows(const cop_detail_t *detail, json_object *pool,
			     const char *resource)
{
	if (detail->resource)
		return !strcasecmp(detail->resource, resource);
	return detail->all || strcmp(resource, "mem") != 0 ||
	       !cop_json_get(cop_json_get(pool, "total"), "cpu") ||
	       _load(pool, "mem") > _load(pool, "cpu");
}

extern bool cop_detail_is_known(const cop_detail_t *detail, json_object *status)
{
	if (!detail->resource)
		return true;
	COP_JSON_EACH (pool, cop_json_get(status, "pools"))
		COP_JSON_EACH_KEY (resource, cop_json_get(pool, "total"))
			if (cop_detail_shows(detail, pool, resource))
				return true;
	cop_complain(
		"no pool shares out %s; resources are named like cpu, mem and gres/gpu",
		detail->resource);
	return false;
}
