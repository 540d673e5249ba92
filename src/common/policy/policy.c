/* policy.c - what a coppice.conf says */
#include "src/common/policy/policy.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/common/util/text.h"

const char *const cop_key_words[] = {
	"Users",  "Groups",	 "Accounts",   "QOS",
	"WCKeys", "Interactive", "Partitions", NULL,
};

const char *const cop_state_words[] = {
	"UP", "DOWN", "DRAIN", "INACTIVE", NULL,
};

const char *const cop_limit_words[] = {
	"Running", "Soft", "Submitted", "Pending", NULL,
};

const char *const cop_mode_words[] = { "Report", "Limit", "Reclaim", NULL };

const char *const cop_user_share_words[] = { "NO", "ORDER", "RECLAIM", NULL };

const char *const cop_charge_words[] = { "Allocated", "NodeShare", NULL };

const char *const cop_entity_nouns[] = { "user", "group", "account",
					 "everyone" };

extern void cop_policy_destroy(cop_policy_t *policy)
{
	if (!policy)
		return;
	COP_EACH (cop_queue_conf_t, queue, &policy->queues) {
		cop_vec_free(&queue->children, NULL);
		cop_vec_free(&queue->shares, NULL);
		cop_vec_free(&queue->matches, NULL);
		cop_vec_free(&queue->route, NULL);
	}
	cop_vec_free(&policy->queues, NULL);
	cop_vec_free(&policy->matches, NULL);
	cop_vec_free(&policy->classes, NULL);
	cop_vec_free(&policy->limits, NULL);
	cop_vec_free(&policy->pools, NULL);
	cop_vec_free(&policy->windows, NULL);
	cop_vec_free(&policy->share_windows, NULL);
	cop_vec_free(&policy->phases, free);
	cop_vec_free(&policy->files, free);
	cop_vec_free(&policy->warnings, free);
	cop_vec_free(&policy->memory, free);
	cop_resources_free(&policy->resources);
	free(policy);
}

extern const char *cop_class_word(cop_class_t job_class)
{
	static const char *const words[] = { "idle", "normal", "guaranteed" };

	return words[job_class - COP_CLASS_IDLE];
}

extern bool cop_class_parse(const char *word, cop_class_t *job_class)
{
	for (cop_class_t each = COP_CLASS_IDLE; each <= COP_CLASS_GUARANTEED;
	     each++) {
		if (!strcasecmp(word, cop_class_word(each))) {
			*job_class = each;
			return true;
		}
	}
	return false;
}

extern bool cop_names_given(const cop_names_t *names)
{
	return names->any || names->names.count;
}

extern bool cop_names_has(const cop_names_t *names, const char *name)
{
	if (names->any)
		return true;
	return name && names->names.count &&
	       bsearch(&name, names->names.items, names->names.count,
		       sizeof(char *), cop_text_compare);
}

extern bool cop_queue_conf_is_parent(const cop_queue_conf_t *queue)
{
	return queue->children.count && !queue->route.count &&
	       queue->auto_create == COP_EVERYONE;
}

extern bool cop_share_conf_covers(const cop_share_conf_t *line,
				  const char *pool)
{
	return !line->pool || !strcmp(line->pool, pool);
}

extern const cop_share_conf_t *
cop_queue_conf_share(const cop_queue_conf_t *conf, const char *pool,
		     cop_mask_t open, cop_capacity_key_t key)
{
	COP_EACH (const cop_share_conf_t, line, &conf->shares)
		if (line->capacities[key].kind != COP_CAPACITY_UNSET &&
		    cop_share_conf_holds(line, open) &&
		    cop_share_conf_covers(line, pool))
			return line;
	return NULL;
}

extern const cop_capacity_t *
cop_queue_conf_capacity(const cop_queue_conf_t *conf, const char *pool,
			cop_mask_t open, cop_capacity_key_t key,
			bool *from_share_line)
{
	const cop_share_conf_t *line =
		cop_queue_conf_share(conf, pool, open, key);

	if (from_share_line)
		*from_share_line = line;
	return line ? &line->capacities[key] : &conf->capacities[key];
}

extern char *cop_origin_message(cop_origin_t origin, const char *message)
{
	char *raw, *text;

	if (!origin.file)
		return cop_printable(message);
	if (origin.line)
		raw = cop_format("%s:%d: %s", origin.file, origin.line,
				 message);
	else
		raw = cop_format("%s: %s", origin.file, message);
	text = cop_printable(raw);
	free(raw);
	return text;
}
