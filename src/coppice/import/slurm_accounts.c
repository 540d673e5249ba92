/* slurm_accounts.c - the tree of accounts, and the QOS that anyone holds */
#include "src/coppice/import/slurm.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/conf/value.h"

#define PARENT_SHARES INT32_MAX /* how a dump writes Fairshare=parent */

static bool _is_of_this_cluster(const cop_slurm_t *slurm,
				const cop_site_line_t *line)
{
	const char *ours = cop_slurm_global(slurm, "ClusterName");
	const char *its = cop_site_text(line, "Cluster");

	return !*ours || !*its || !strcasecmp(ours, its);
}

/* A table of associations may have those of all clusters. */
static void _leave_out_other_clusters(cop_slurm_t *slurm)
{
	cop_vec_t *lines = &slurm->associations;
	const cop_site_line_t *other = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < lines->count; i++) {
		if (_is_of_this_cluster(slurm, lines->items[i]))
			lines->items[kept++] = lines->items[i];
		else if (!other)
			other = lines->items[i];
	}
	cop_vec_truncate(lines, kept);
	if (other)
		cop_import_drop(
			slurm->import,
			cop_slurm_setting(slurm, other, "Cluster"),
			"associations of other clusters than %.64s are left out",
			cop_slurm_global(slurm, "ClusterName"));
}

/* RET -1 for Fairshare=parent */
static int64_t _read_shares(cop_slurm_t *slurm, const cop_site_line_t *line)
{
	const char *text = cop_site_text(line, "Fairshare");
	int64_t shares = 1;

	if (!strcasecmp(text, "parent"))
		return -1;
	if (*text && cop_value_integer(text, 0, UINT32_MAX, &shares, NULL) < 0)
		cop_import_bad(slurm->import,
			       cop_slurm_setting(slurm, line, "Fairshare"),
			       "expected a whole number, or parent");
	return shares == PARENT_SHARES ? -1 : shares;
}

/* The list may add to the parent's, as in +high, or take from it, as in -low.
 */
static void _hold_qos(cop_slurm_t *slurm, const char *list)
{
	char *copy = cop_text_lower(cop_strdup(list));

	for (char *rest = copy; rest;) {
		const char *name = cop_text_trim(strsep(&rest, ","));

		if (*name && *name != '-')
			cop_map_set_name(&slurm->held_qos,
					 name + (*name == '+'), slurm);
	}
	free(copy);
}

/* Both of sacctmgr's forms have an account before all that is in it. */
static cop_slurm_account_t *_find_parent(cop_slurm_t *slurm,
					 const cop_map_t *accounts,
					 const cop_site_line_t *line,
					 const char *key)
{
	char *name = cop_text_lower(cop_strdup(cop_site_text(line, key)));
	cop_slurm_account_t *parent =
		*name ? cop_map_get_name(accounts, name) : &slurm->root;

	if (!parent)
		cop_import_bad(slurm->import,
			       cop_slurm_setting(slurm, line, NULL),
			       "no earlier line has its account %.64s", name);
	free(name);
	return parent;
}

/* Below Fairshare=parent, shares count as if they were the next account's up.
 */
static void _add_account(cop_slurm_t *slurm, cop_map_t *accounts,
			 const cop_site_line_t *line)
{
	cop_slurm_account_t *parent =
		_find_parent(slurm, accounts, line, "ParentName");
	int64_t shares = _read_shares(slurm, line);
	cop_slurm_account_t *account;

	if (!parent || shares < 0) {
		cop_map_set_name(accounts, line->head.value,
				 parent ? parent : &slurm->root);
		return;
	}
	account = cop_import_alloc(slurm->import, sizeof(*account));
	account->line = line;
	account->name = line->head.value;
	account->shares = shares;
	*(parent->last_child ? &parent->last_child->next : &parent->children) =
		account;
	parent->last_child = account;
	cop_map_set_name(accounts, account->name, account);
	slurm->account_count++;
}

static void _add_user(cop_slurm_t *slurm, const cop_map_t *accounts,
		      const cop_site_line_t *line)
{
	cop_slurm_account_t *account =
		_find_parent(slurm, accounts, line, "Account");
	int64_t shares = _read_shares(slurm, line);

	if (account)
		account->user_shares += COP_MAX(1, shares);
}

extern void cop_slurm_find_accounts(cop_slurm_t *slurm)
{
	cop_map_t accounts = { 0 };

	_leave_out_other_clusters(slurm);
	cop_map_set_name(&accounts, "root", &slurm->root);
	COP_EACH (const cop_site_line_t, line, &slurm->associations) {
		_hold_qos(slurm, cop_site_text(line, "QOS"));
		_hold_qos(slurm, cop_site_text(line, "DefaultQOS"));
		if (cop_site_is(line, "user"))
			_add_user(slurm, &accounts, line);
		else if (!cop_map_get_name(&accounts, line->head.value))
			_add_account(slurm, &accounts, line);
	}
	cop_map_free(&accounts, NULL);
}
