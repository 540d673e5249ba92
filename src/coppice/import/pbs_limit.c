/* pbs_limit.c - PBS's limits, in their old and new forms */
#include "src/coppice/import/pbs.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
	const char *name; /* a dot at its end is followed by a resource */
	const char *kind;
	const char *entity; /* NULL: the value is a list of [u:bob=4] */
} limit_form_t;

/* A Limit line, which gathers the resources of one kind and entity */
typedef struct {
	cop_origin_t origin;
	const char *kind;
	const char *key, *name; /* NULL for everyone together */
	double max[COP_PBS_RESOURCES];
} limit_line_t;

typedef struct {
	cop_pbs_t *pbs;
	cop_vec_t limits;
	cop_map_t by_scope;
} limit_set_t;

static const limit_form_t forms[] = {
	{ "max_run", "Running", NULL },
	{ "max_run_res.", "Running", NULL },
	{ "max_run_soft", "Soft", NULL },
	{ "max_run_res_soft.", "Soft", NULL },
	{ "max_queued", "Submitted", NULL },
	{ "max_queued_res.", "Submitted", NULL },
	{ "queued_jobs_threshold", "Pending", NULL },
	{ "queued_jobs_threshold_res.", "Pending", NULL },
	{ "resources_available.", "Running", "o:PBS_ALL" },
	{ "max_running", "Running", "o:PBS_ALL" },
	{ "max_queuable", "Submitted", "o:PBS_ALL" },
	{ "max_user_queuable", "Submitted", "u:PBS_GENERIC" },
	{ "max_user_run", "Running", "u:PBS_GENERIC" },
	{ "max_user_res.", "Running", "u:PBS_GENERIC" },
	{ "max_user_run_soft", "Soft", "u:PBS_GENERIC" },
	{ "max_user_res_soft.", "Soft", "u:PBS_GENERIC" },
	{ "max_group_run", "Running", "g:PBS_GENERIC" },
	{ "max_group_res.", "Running", "g:PBS_GENERIC" },
	{ "max_group_run_soft", "Soft", "g:PBS_GENERIC" },
	{ "max_group_res_soft.", "Soft", "g:PBS_GENERIC" },
};

/* Parse an entity such as u:bob. RET false, with an error or a note, if bad */
static bool _read_entity(cop_pbs_t *pbs, cop_pbs_attr_t *attr, char *text,
			 limit_line_t *limit)
{
	static const char *const keys[] = { "User", "Group", "Account" };
	static const char letters[] = "ugp";
	const char *type = cop_text_lower(cop_text_trim(strsep(&text, ":")));
	const char *letter = strlen(type) == 1 ? strchr(letters, *type) : NULL;
	char *name = text ? cop_text_trim(text) : NULL;

	if (name && !strcmp(type, "o") && !strcasecmp(name, "PBS_ALL"))
		return true;
	if (!name || !letter) {
		cop_import_bad(
			pbs->import, &attr->setting,
			"expected o:PBS_ALL, or u:, g: or p: and a name");
		return false;
	}
	name += strspn(name, "\"'");
	name[strcspn(name, "\"'")] = '\0';
	limit->key = keys[letter - letters];
	limit->name = *letter == 'p' ? cop_text_lower(name) : name;
	if (strcasecmp(name, "PBS_GENERIC") != 0)
		return cop_import_can_name(pbs->import, &attr->setting, name);
	limit->name = "*";
	return true;
}

static limit_line_t *_line_for(limit_set_t *all, const limit_line_t *wanted)
{
	char *scope = cop_format("%s %s=%s", wanted->kind,
				 wanted->key ? wanted->key : "",
				 wanted->key ? wanted->name : "");
	limit_line_t *limit = cop_map_get_name(&all->by_scope, scope);

	if (!limit) {
		limit = cop_import_alloc(all->pbs->import, sizeof(*limit));
		*limit = *wanted;
		for (int i = 0; i < COP_PBS_RESOURCES; i++)
			limit->max[i] = -1;
		cop_map_set_name(&all->by_scope, scope, limit);
		cop_vec_add(&all->limits, limit);
	}
	free(scope);
	return limit;
}

/* Where two attributes limit one resource (ncpus, procs), keep the lower. */
static void _add(limit_set_t *all, cop_pbs_attr_t *attr,
		 const limit_form_t *form, int resource, const char *entity,
		 const char *amount)
{
	limit_line_t wanted = { .origin = attr->setting.origin,
				.kind = form->kind };
	double max = cop_pbs_amount(all->pbs, attr, resource, amount);
	limit_line_t *limit;

	if (max < 0 ||
	    !_read_entity(all->pbs, attr,
			  cop_import_text(all->pbs->import, "%s", entity),
			  &wanted))
		return;
	limit = _line_for(all, &wanted);
	if (limit->max[resource] < 0 || max < limit->max[resource])
		limit->max[resource] = max;
}

/* Of two entries for one entity, the later replaces the earlier. */
static void _add_entries(limit_set_t *all, cop_pbs_attr_t *attr,
			 const limit_form_t *form, int resource)
{
	cop_map_t last = { 0 };

	COP_EACH (char, item, &attr->items)
		cop_map_set(&last, item, strcspn(item, "="), item);
	COP_EACH (char, item, &attr->items) {
		char *equals = strchr(item, '='), *end = strchr(item, ']');

		if (*item != '[' || !equals || !end || end < equals || end[1]) {
			cop_import_bad(
				all->pbs->import, &attr->setting,
				"expected entries such as [u:PBS_GENERIC=10]");
			break;
		}
		if (cop_map_get(&last, item, equals - item) != item)
			continue;
		*equals = *end = '\0';
		_add(all, attr, form, resource, item + 1,
		     cop_text_trim(equals + 1));
	}
	cop_map_free(&last, NULL);
}

/* RET the resource that name limits in this form, or -1 */
static int _resource_of(const limit_form_t *form, const char *name)
{
	size_t length = strlen(form->name);

	if (strncasecmp(name, form->name, length) != 0)
		return -1;
	if (form->name[length - 1] == '.')
		return cop_pbs_resource(name + length);
	return name[length] ? -1 : COP_JOBS;
}

static void _add_attr(limit_set_t *all, cop_pbs_attr_t *attr)
{
	for (const limit_form_t *form = forms; form < forms + COP_COUNT(forms);
	     form++) {
		int resource = _resource_of(form, attr->setting.name);

		if (resource < 0)
			continue;
		if (form->entity)
			_add(all, attr, form, resource, form->entity,
			     attr->setting.value);
		else
			_add_entries(all, attr, form, resource);
		if (!strcmp(form->kind, "Soft"))
			cop_import_rough(
				all->pbs->import, &attr->setting,
				"jobs over a soft limit can be preempted whatever preempt_prio says");
	}
}

extern void cop_pbs_write_limits(cop_pbs_t *pbs, const cop_pbs_object_t *scope)
{
	limit_set_t all = { .pbs = pbs };

	COP_EACH (cop_pbs_attr_t, attr, &scope->attrs)
		_add_attr(&all, attr);
	if (all.limits.count && scope == pbs->server)
		cop_import_comment(pbs->import, true,
				   "Limits on all queues together");
	COP_EACH (limit_line_t, limit, &all.limits) {
		cop_import_line(pbs->import, limit->origin, "Limit=%s",
				limit->kind);
		if (scope != pbs->server)
			cop_import_name(pbs->import, "Queue", scope->new_name);
		if (limit->key)
			cop_import_name(pbs->import, limit->key, limit->name);
		cop_pbs_write_amounts(pbs, "Max", limit->max);
	}
	cop_vec_free(&all.limits, NULL);
	cop_map_free(&all.by_scope, NULL);
}
