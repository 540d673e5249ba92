/* users.c - what each user has of a queue with UserShare */
#include <stdlib.h>
#include <string.h>

#include "src/common/report/rows.h"
#include "src/common/util/memory.h"

typedef struct {
	char *name;
	bool waits;
	double used[]; /* by resource */
} user_row_t;

typedef struct {
	const cop_view_t *view;
	const cop_map_t *rows;
	cop_ptrmap_t seen; /* members */
} lister_t;

static void _copy_member(void *value, void *arg)
{
	const cop_queue_assoc_t *assoc = value;
	const cop_member_t *member = assoc->member;
	lister_t *lister = arg;
	cop_queue_row_t *row;
	user_row_t *user;

	if (!member || !cop_view_has_assoc(lister->view, assoc) ||
	    !(member->waits ||
	      cop_usage_has_jobs_beside(&member->usage, NULL)) ||
	    !(row = cop_map_get(lister->rows, &assoc->share, sizeof(void *))) ||
	    !row->leaf || cop_ptrmap_find(&lister->seen, member))
		return;
	cop_ptrmap_add(&lister->seen, member, 1);
	user = cop_calloc(1, sizeof(*user) +
				     member->usage.resources * sizeof(double));
	user->name = cop_strdup(assoc->names[COP_USER]);
	user->waits = member->waits;
	for (int r = 0; r < member->usage.resources; r++)
		user->used[r] = member->usage.of[r][COP_USED];
	cop_vec_add(&row->users, user);
}

static int _compare_names(const void *a, const void *b)
{
	return strcmp((*(user_row_t *const *) a)->name,
		      (*(user_row_t *const *) b)->name);
}

extern void cop_users_take(const cop_ledger_t *ledger, const cop_view_t *view,
			   const cop_map_t *rows)
{
	lister_t lister = { .view = view, .rows = rows };

	if (ledger->members.count)
		cop_map_walk(&ledger->assocs, _copy_member, &lister);
	cop_ptrmap_free(&lister.seen);
}

extern void cop_users_write(const cop_queue_row_t *row,
			    const cop_resources_t *names, cop_mask_t resources,
			    json_object *array)
{
	cop_vec_t sorted = { 0 };

	COP_EACH (const user_row_t, user, &row->users)
		cop_vec_add(&sorted, user);
	cop_vec_sort(&sorted, _compare_names);
	COP_EACH (const user_row_t, user, &sorted) {
		json_object *entry = cop_json_object(array, NULL);

		cop_json_text(entry, "name", user->name);
		cop_json_amounts(entry, "used", names, resources, user->used);
		cop_json_bool(entry, "waits", user->waits);
	}
	cop_vec_free(&sorted, NULL);
}

extern void cop_user_row_destroy(void *row)
{
	free(((user_row_t *) row)->name);
	free(row);
}
