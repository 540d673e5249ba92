/*
 * slurm_offer.c - guarantees and ceilings that a site may take up
 *
 * A guarantee lets its queue preempt, which a share in Slurm does not. So these
 * lines are comments, which load once the # is taken away.
 */
#include "src/coppice/import/slurm.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/conf/format.h"
#include "src/common/conf/value.h"

/* With more accounts than this, only those right below root get a queue. */
#define MAX_ACCOUNTS 2000
#define MAX_LEVELS 3 /* of accounts; their queues' names must stay short */
#define MAX_WEIGHT 1000000000

typedef struct {
	cop_slurm_t *slurm;
	const char *match; /* with a blank before it, or "" */
	int levels;
} offer_t;

/* Such a line is never folded, as each part would need a # of its own. */
static void _offer_line(cop_slurm_t *slurm, const char *text)
{
	cop_import_line(slurm->import, (cop_origin_t){ 0 }, "#%s", text);
}

/* RET cpu=4 as coppice.conf has it, or NULL if it counts no such thing */
static const char *_read_amount(cop_slurm_t *slurm, char *item)
{
	const char *name = cop_text_lower(cop_text_trim(strsep(&item, "=")));
	int resource = strcmp(name, "mem") ? COP_CPU : COP_MEM;
	bool named =
		!strncmp(name, "gres/", 5) || !strncmp(name, "license/", 8);
	double amount;

	if (!item || cop_value_memory(item, &amount, NULL) < 0 ||
	    !cop_text_is_of(name, COP_LETTERS COP_DIGITS "/:_-.") ||
	    !(named || cop_site_option("cpu,mem,node", name)))
		return NULL;
	if (resource != COP_MEM && !cop_text_is_of(item, COP_DIGITS))
		return NULL;
	return cop_import_text(slurm->import, "%s=%s", name,
			       cop_format_amount(resource, amount).text);
}

/* RET the line's GrpTRES without billing and the like; "" if nothing is left */
static const char *_read_amounts(cop_slurm_t *slurm,
				 const cop_site_line_t *line)
{
	char *rest = cop_import_text(slurm->import, "%s",
				     cop_site_text(line, "GrpTRES"));
	cop_vec_t amounts = { 0 };
	const char *list;

	while (rest) {
		const char *amount = _read_amount(slurm, strsep(&rest, ","));

		if (amount)
			cop_vec_add(&amounts, amount);
	}
	list = cop_import_join(slurm->import, &amounts);
	cop_vec_free(&amounts, NULL);
	return list;
}

/* The queue is only offered, so a name that has to change needs no note. */
static const char *_queue_name(cop_slurm_t *slurm, const char *parent,
			       const char *name)
{
	cop_import_t *import = slurm->import;
	char *part = cop_import_text(import, "%.*s", COP_MAX_NAME - 16, name);
	const char *full;

	for (char *at = part; *at; at++)
		if (!strchr(at == part ? COP_LETTERS COP_DIGITS :
					 COP_LETTERS COP_DIGITS "-",
			    *at))
			*at = '_';
	full = parent ? cop_import_text(import, "%s.%s", parent, part) : part;
	if (cop_map_get_name(&import->names, full))
		full = cop_import_text(import, "%s_%zu", full,
				       import->names.count);
	cop_map_set_name(&import->names, full, full);
	return full;
}

static const char *_weight(cop_slurm_t *slurm, int64_t shares)
{
	if (!shares)
		return "";
	return cop_import_text(slurm->import, " Capacity=%dw",
			       (int) COP_MIN(shares, MAX_WEIGHT));
}

static bool _can_match(const cop_slurm_account_t *account)
{
	return cop_value_site_name(account->name, NULL) == 0 &&
	       !strpbrk(account->name, "#\\* ");
}

static const char *_match(const offer_t *offer,
			  const cop_slurm_account_t *account)
{
	return cop_import_text(offer->slurm->import, " Accounts=%s%s",
			       account->name, offer->match);
}

/*
 * A parent holds no jobs, so the account's own users get a leaf. Accounts
 * matches sub-accounts too, so that leaf comes last.
 */
static void _offer_account(offer_t *offer, const cop_slurm_account_t *account,
			   const char *parent, int level)
{
	cop_slurm_t *slurm = offer->slurm;
	const char *name = _queue_name(slurm, parent, account->name);
	const char *ceiling = _read_amounts(slurm, account->line);
	bool is_leaf = !account->children || level == offer->levels;

	_offer_line(slurm,
		    cop_import_text(slurm->import, "QueueName=%s%s%s%s%s", name,
				    is_leaf ? _match(offer, account) : "",
				    _weight(slurm, account->shares),
				    *ceiling ? " MaxCapacity=" : "", ceiling));
	if (is_leaf)
		return;
	for (const cop_slurm_account_t *child = account->children; child;
	     child = child->next)
		if (_can_match(child))
			_offer_account(offer, child, name, level + 1);
	if (account->user_shares)
		_offer_line(
			slurm,
			cop_import_text(slurm->import, "QueueName=%s%s%s",
					_queue_name(slurm, name, "users"),
					_match(offer, account),
					_weight(slurm, account->user_shares)));
}

/* Adds the first partition of each pool in which the queue's jobs run. */
static void _find_pools(const cop_slurm_t *slurm,
			const cop_slurm_queue_t *queue, cop_vec_t *partitions)
{
	cop_slurm_set_t *all = cop_nodes_create(slurm->partition_count);
	cop_map_t seen = { 0 };

	COP_EACH_NODE (i, queue->kinds)
		cop_nodes_or(all, cop_slurm_kind(slurm, i)->partitions);
	COP_EACH_NODE (i, all) {
		const cop_slurm_partition_t *partition = &slurm->partitions[i];

		if (!cop_map_get_name(&seen, partition->pool))
			cop_vec_add(partitions, partition->line->head.value);
		cop_map_set_name(&seen, partition->pool, partition);
	}
	cop_map_free(&seen, NULL);
	free(all);
}

static void _offer_shares(cop_slurm_t *slurm, const cop_slurm_queue_t *queue,
			  const char *name, const char *keys)
{
	cop_vec_t partitions = { 0 };

	_find_pools(slurm, queue, &partitions);
	COP_EACH (const char, partition, &partitions)
		_offer_line(slurm, cop_import_text(slurm->import,
						   "Share=%s Partition=%s %s",
						   name, partition, keys));
	cop_vec_free(&partitions, NULL);
}

/* RET the name of the accounts' parent, whose keys they inherit */
static const char *_offer_top(cop_slurm_t *slurm, const cop_slurm_queue_t *base,
			      const cop_vec_t *words)
{
	const char *name = _queue_name(slurm, base->parent, "accounts");
	const char *line = cop_import_text(slurm->import,
					   "QueueName=%s Capacity=1w", name);

	if (base->parent)
		_offer_shares(slurm, base, base->parent, "Capacity=1w");
	COP_EACH (const char, word, words)
		line = cop_import_text(slurm->import, "%s %s", line, word);
	_offer_line(slurm, line);
	return name;
}

static size_t _count_children(const cop_slurm_account_t *account)
{
	size_t count = 0;

	for (account = account->children; account; account = account->next)
		count++;
	return count;
}

extern bool cop_slurm_offer_accounts(cop_slurm_t *slurm,
				     const cop_slurm_queue_t *base,
				     const char *match, const cop_vec_t *words)
{
	offer_t offer = {
		.slurm = slurm,
		.match = match ? cop_import_text(slurm->import, " %s", match) :
				 "",
		.levels = slurm->account_count > MAX_ACCOUNTS ? 1 : MAX_LEVELS,
	};
	cop_setting_t shares = { .name = "the accounts' shares" };
	const char *top;

	if (!slurm->account_count)
		return false;
	if (base->kind->role == COP_SLURM_IDLE ||
	    _count_children(&slurm->root) > MAX_ACCOUNTS) {
		cop_import_drop(slurm->import, &shares,
				"no guarantees are offered, as %s",
				base->kind->role == COP_SLURM_IDLE ?
					"all jobs are owners' or scavengers'" :
					"root has too many accounts");
		return false;
	}
	cop_slurm_explain(
		slurm,
		"Offered, and not in force: a queue for each account, with its Fairshare as its guarantee and its GrpTRES as its ceiling. Take the # off the lines below, and an account that runs more than its part of a pool may be preempted for one that runs less, unless its partition has PreemptMode=OFF. Today it only waits longer. A ceiling counts in each pool by itself, and GrpTRES still holds for the cluster.");
	top = _offer_top(slurm, base, words);
	for (const cop_slurm_account_t *account = slurm->root.children; account;
	     account = account->next)
		if (_can_match(account))
			_offer_account(&offer, account, top, 1);
	return true;
}

/* Such a QOS is how a site gives an investor so many nodes, but no fixed ones.
 */
extern bool cop_slurm_has_offer(const cop_slurm_t *slurm,
				const cop_slurm_kind_t *kind)
{
	return slurm->by_qos && kind->role == COP_SLURM_PLAIN &&
	       kind != slurm->default_kind &&
	       !cop_slurm_is_empty(kind->victims) &&
	       *cop_site_text(kind->line, "GrpTRES");
}

extern void cop_slurm_offer_qos(cop_slurm_t *slurm,
				const cop_slurm_queue_t *queue)
{
	const char *amounts = _read_amounts(slurm, queue->kind->line);

	if (!*amounts)
		return;
	cop_slurm_explain(
		slurm,
		cop_import_text(
			slurm->import,
			"Offered, and not in force: the GrpTRES of QOS %.64s as its guarantee. Take the # off below, and its jobs may also preempt any others that borrow that room. Today they preempt only scavengers.",
			queue->kind->name));
	_offer_shares(slurm, queue, queue->name,
		      cop_import_text(slurm->import, "Capacity=%s", amounts));
}
