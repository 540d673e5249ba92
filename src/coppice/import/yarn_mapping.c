/* yarn_mapping.c - queue mappings, in both of YARN's forms, as Match lines */
#include "src/coppice/import/yarn.h"

#include <string.h>

#include <json.h>

#include "src/common/conf/conf.h"

#define MAX_WORK 2000000 /* queues looked at, by all rules together */
#define MAX_JSON (1 << 20) /* bytes, each of which may cost json-c hundreds */

/* A user or group that is NULL is any. */
typedef struct {
	cop_setting_t setting;
	const char *user, *group;
	cop_yarn_queue_t *queue;
} mapping_rule_t;

typedef struct {
	cop_yarn_t *yarn;
	size_t work;
} mapper_t;

static bool _is_user(const char *word)
{
	return !strcmp(word, "%user");
}

static bool _is_group(const char *word)
{
	return !strcmp(word, "%primary_group") ||
	       !strcmp(word, "%secondary_group");
}

static void _add(cop_yarn_t *yarn, mapping_rule_t rule, cop_yarn_queue_t *queue)
{
	mapping_rule_t *match = cop_import_alloc(yarn->import, sizeof(*match));

	*match = rule;
	match->queue = queue;
	queue->mapped = true;
	cop_vec_add(&yarn->matches, match);
}

/*
 * Match word, a name or a placeholder such as %user, against a queue's name. A
 * placeholder narrows the rule to that user or group.
 * RET false if no job can match
 */
static bool _narrow(mapping_rule_t *rule, const char *word, const char *name)
{
	const char **field = _is_user(word) ? &rule->user : &rule->group;

	if (!_is_user(word) && !_is_group(word))
		return !strcmp(word, name);
	if (*field && strcmp(*field, name) != 0)
		return false;
	*field = name;
	return true;
}

static void _map_to_created_leaf(cop_yarn_t *yarn, mapping_rule_t rule,
				 cop_yarn_queue_t *creator, const char *last)
{
	const char *by = _is_group(last) ? "Group" : "User";

	if (!_is_user(last) && !_is_group(last))
		cop_import_rough(
			yarn->import, &rule.setting,
			"the jobs get the leaf that AutoCreate makes in %s",
			creator->name);
	else if (!creator->auto_create)
		creator->auto_create = by;
	else if (strcmp(creator->auto_create, by) != 0)
		cop_import_rough(yarn->import, &rule.setting,
				 "%s makes its leaves by %s only",
				 creator->name, creator->auto_create);
	_add(yarn, rule, creator);
}

static bool _charge(mapper_t *mapper, mapping_rule_t *rule)
{
	if (++mapper->work <= MAX_WORK &&
	    mapper->yarn->matches.count <= COP_CONF_MAX_MATCHES)
		return true;
	if (!mapper->yarn->import->errors.count)
		cop_import_bad(mapper->yarn->import, &rule->setting,
			       "too many mappings for this many queues");
	return false;
}

/* Map to each leaf in queues that last matches, and then to creator, if any. */
static void _map_among(mapper_t *mapper, mapping_rule_t rule,
		       const cop_vec_t *queues, cop_yarn_queue_t *creator,
		       const char *last)
{
	COP_EACH (cop_yarn_queue_t, queue, queues) {
		mapping_rule_t narrow = rule;

		if (!_charge(mapper, &rule))
			return;
		if (!queue->children.count && !queue->creator &&
		    _narrow(&narrow, last, queue->part))
			_add(mapper->yarn, narrow, queue);
	}
	if (creator)
		_map_to_created_leaf(mapper->yarn, rule, creator, last);
}

static void _map_under(mapper_t *mapper, mapping_rule_t rule, const char *path,
		       const char *last)
{
	const char *dot = strrchr(path, '.'), *word = dot ? dot + 1 : path;
	cop_yarn_t *yarn = mapper->yarn;
	const cop_yarn_queue_t *parent = cop_yarn_find(yarn, path),
			       *above = NULL;

	if (parent)
		_map_among(mapper, rule, &parent->children, parent->creator,
			   last);
	if (dot)
		above = cop_yarn_find(
			yarn, cop_import_text(yarn->import, "%.*s",
					      (int) (dot - path), path));
	if (parent || *word != '%' || (dot && !above))
		return;
	COP_EACH (cop_yarn_queue_t, queue,
		  above ? &above->children : &yarn->queues) {
		mapping_rule_t narrow = rule;

		if (!_charge(mapper, &rule))
			return;
		if (queue->parent &&
		    (queue->children.count || queue->creator) &&
		    _narrow(&narrow, word, queue->part))
			_map_among(mapper, narrow, &queue->children,
				   queue->creator, last);
	}
}

/* target is a path, whose last two parts may be %user or a %..._group. */
static void _map(mapper_t *mapper, mapping_rule_t rule, const char *target)
{
	cop_yarn_t *yarn = mapper->yarn;
	cop_yarn_queue_t *queue = cop_yarn_find(yarn, target);
	const cop_yarn_queue_t *root = yarn->queues.items[0];
	const char *dot = strrchr(target, '.');
	size_t before = yarn->matches.count;

	if ((rule.user &&
	     !cop_import_can_name(yarn->import, &rule.setting, rule.user)) ||
	    (rule.group &&
	     !cop_import_can_name(yarn->import, &rule.setting, rule.group)))
		return;
	if (queue && !queue->children.count)
		_add(yarn, rule, queue);
	else if (dot)
		_map_under(mapper, rule,
			   cop_import_text(yarn->import, "%.*s",
					   (int) (dot - target), target),
			   dot + 1);
	else if (*target == '%')
		_map_among(mapper, rule, &yarn->queues, root->creator, target);
	if (yarn->matches.count == before)
		cop_import_drop(yarn->import, &rule.setting,
				"it leads to no leaf queue");
	else if (strstr(target, "_group"))
		cop_import_rough(
			yarn->import, &rule.setting,
			"Groups matches primary and other groups alike");
}

/* u:alice:queue, u:%user:parent.%user, g:staff:queue */
static void _read_short(mapper_t *mapper, const cop_setting_t *list, char *text)
{
	cop_import_t *import = mapper->yarn->import;
	mapping_rule_t rule = { .setting = *list };
	const char *type, *who;

	rule.setting.value = cop_import_text(import, "%s", text);
	type = cop_text_trim(strsep(&text, ":"));
	who = text ? cop_text_trim(strsep(&text, ":")) : "";
	if (!text || !*who ||
	    (strcmp(type, "u") != 0 && strcmp(type, "g") != 0)) {
		cop_import_bad(import, &rule.setting,
			       "expected u:USER:QUEUE or g:GROUP:QUEUE");
		return;
	}
	if (*type == 'g')
		rule.group = who;
	else if (!_is_user(who))
		rule.user = who;
	_map(mapper, rule, cop_text_trim(text));
}

static const char *_member(cop_yarn_t *yarn, json_object *rule,
			   const char *name)
{
	const char *text =
		json_object_get_string(json_object_object_get(rule, name));

	return cop_import_text(yarn->import, "%s", text ? text : "");
}

/* RET a JSON rule's queue, as a short rule would write it; or NULL */
static const char *_target(cop_yarn_t *yarn, json_object *json)
{
	static const char *const policies[][2] = {
		{ "user", "%user" },
		{ "primaryGroup", "%primary_group" },
		{ "secondaryGroup", "%secondary_group" },
		{ "primaryGroupUser", "%primary_group.%user" },
		{ "secondaryGroupUser", "%secondary_group.%user" },
	};
	const char *policy = _member(yarn, json, "policy");
	const char *parent = _member(yarn, json, "parentQueue");

	if (!strcmp(policy, "custom"))
		return _member(yarn, json, "customPlacement");
	if (!strcmp(policy, "defaultQueue") && yarn->default_queue)
		return yarn->default_queue->path;
	for (size_t i = 0; i < COP_COUNT(policies); i++)
		if (!strcmp(policy, policies[i][0]))
			return cop_import_text(yarn->import, "%s%s%s", parent,
					       *parent ? "." : "",
					       policies[i][1]);
	return NULL;
}

static void _read_json_rule(mapper_t *mapper, const cop_setting_t *list,
			    json_object *json, size_t number)
{
	cop_yarn_t *yarn = mapper->yarn;
	const char *type = _member(yarn, json, "type"),
		   *who = _member(yarn, json, "matches");
	const char *policy = _member(yarn, json, "policy"),
		   *target = _target(yarn, json);
	const char *fallback = _member(yarn, json, "fallbackResult");
	mapping_rule_t rule = { .setting = *list };

	rule.setting.value = cop_import_text(
		yarn->import, "rule %zu, %s %s: %s", number, type, who, policy);
	if (!strcmp(who, "*"))
		who = NULL;
	if (!strcmp(type, "user"))
		rule.user = who;
	else if (!strcmp(type, "group"))
		rule.group = who;
	else
		target = NULL;
	if (*fallback && strcmp(fallback, "skip") != 0)
		cop_import_rough(
			yarn->import, &rule.setting,
			"a job that it cannot place goes on to the next rule, whatever fallbackResult says");
	if (!strcmp(_member(yarn, json, "create"), "false"))
		cop_import_rough(
			yarn->import, &rule.setting,
			"a queue with AutoCreate makes its leaves, whatever create says");
	if (target)
		_map(mapper, rule, target);
	else if (!strcmp(policy, "specified"))
		cop_import_rough(
			yarn->import, &rule.setting,
			"a queue that a job names comes before all mappings");
	else
		cop_import_drop(
			yarn->import, &rule.setting,
			"only users and groups can be matched, and only to be sent to a queue");
}

static void _read_json(mapper_t *mapper, cop_setting_t *list)
{
	json_object *top = json_tokener_parse(list->value);
	json_object *rules = json_object_object_get(top, "rules");

	if (!json_object_is_type(rules, json_type_array))
		cop_import_bad(mapper->yarn->import, list,
			       "expected JSON with an array \"rules\"");
	else
		for (size_t i = 0; i < json_object_array_length(rules); i++)
			_read_json_rule(mapper, list,
					json_object_array_get_idx(rules, i),
					i + 1);
	json_object_put(top);
}

extern void cop_yarn_read_mappings(cop_yarn_t *yarn)
{
	const cop_setting_t *format =
		cop_yarn_take(yarn, "mapping-rule-format");
	bool json = format && !strcmp(format->value, "json");
	cop_setting_t *list = cop_yarn_take(yarn, json ? "mapping-rule-json" :
							 "queue-mappings");
	mapper_t mapper = { .yarn = yarn };
	cop_vec_t rules = { 0 };

	if (!list)
		return;
	if (!json)
		cop_yarn_split(yarn, list->value, &rules);
	else if (strlen(list->value) > MAX_JSON)
		cop_import_bad(yarn->import, list, "it is larger than %d MiB",
			       MAX_JSON >> 20);
	else
		_read_json(&mapper, list);
	COP_EACH (char, rule, &rules)
		_read_short(&mapper, list, rule);
	cop_vec_free(&rules, NULL);
}

extern void cop_yarn_write_mappings(cop_yarn_t *yarn)
{
	if (yarn->matches.count)
		cop_import_comment(
			yarn->import, true,
			"Queue mappings: the first that takes a job decides");
	COP_EACH (mapping_rule_t, rule, &yarn->matches) {
		cop_import_line(yarn->import, rule->setting.origin, "Match=%s",
				rule->queue->name);
		if (rule->user || !rule->group)
			cop_import_name(yarn->import, "Users",
					rule->user ? rule->user : "*");
		if (rule->group)
			cop_import_name(yarn->import, "Groups", rule->group);
	}
}
