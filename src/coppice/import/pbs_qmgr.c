/* pbs_qmgr.c - qmgr's commands, as "print server" or a person writes them */
#include "src/coppice/import/pbs.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* An abbreviation means its first match. Verbs from LIST on change nothing. */
enum {
	CREATE,
	SET,
	UNSET,
	DELETE,
	ACTIVE,
	LIST
};
static const char *const verbs[] = { "create", "set",  "unset", "delete",
				     "active", "list", "print", "import",
				     "export", "exit", "quit",	"help",
				     NULL };

static int _abbreviated(const char *word, size_t length,
			const char *const *words)
{
	for (int i = 0; length && words[i]; i++)
		if (!strncasecmp(word, words[i], length))
			return i;
	return -1;
}

extern int cop_qmgr_kind(const char *word)
{
	static const char *const words[] = { "servers",	  "scheds", "queues",
					     "nodes",	  "hooks",  "pbshooks",
					     "resources", NULL };
	static const int kinds[] = { COP_PBS_SERVER,  COP_PBS_SERVER,
				     COP_PBS_QUEUE,   COP_PBS_NODE,
				     COP_PBS_HOOK,    COP_PBS_HOOK,
				     COP_PBS_RESOURCE };
	int found = _abbreviated(word, strlen(word), words);

	return found < 0 ? -1 : kinds[found];
}

static char *_skip_blanks(char *text)
{
	return text + strspn(text, COP_BLANKS);
}

/* Cuts the next word off. Blanks may follow a comma in it. */
static char *_next_word(char **rest)
{
	char *word = _skip_blanks(*rest), *at = word;

	while (*at && !strchr(COP_BLANKS, *at))
		at = *at == ',' ? _skip_blanks(at + 1) : at + 1;
	*rest = *at ? _skip_blanks(at + 1) : at;
	*at = '\0';
	return word;
}

/* RET where the "=" of "name =", "name +=" or "name -=" is, or NULL */
static char *_equals(char *text)
{
	char *name = _skip_blanks(text);
	char *at = _skip_blanks(name + strspn(name, COP_PBS_ALPHABET));

	if (at == name)
		return NULL;
	at += *at == '+' || *at == '-';
	return *at == '=' ? at : NULL;
}

/*
 * A quote opens only at the start of a value or an item, so "user's" is a word.
 * RET the first of stops outside quotes, or the end; NULL for an open quote
 */
static char *_scan(char *at, const char *stops)
{
	char before = ',';

	for (; *at && !strchr(stops, *at); at++) {
		if (strchr("\"'", *at) && strchr("=,", before) &&
		    !(at = strchr(at + 1, *at)))
			return NULL;
		if (!strchr(COP_BLANKS, *at))
			before = *at;
	}
	return at;
}

/* Cuts a value off a=1,2,b=3. RET the next assignment, or NULL */
static char *_end_value(char *equals)
{
	char *at = _scan(equals, ",");

	while (at && *at && !_equals(at + 1))
		at = _scan(at + 1, ",");
	if (!at || !*at)
		return NULL;
	*at = '\0';
	return at + 1;
}

static void _set(cop_qmgr_t *qmgr, const cop_vec_t *objects, char *text)
{
	while (text) {
		char *equals = _equals(text), *name = text, op = '=';

		if (!equals) {
			cop_import_error(
				qmgr->pbs->import, qmgr->origin,
				"expected ATTRIBUTE = VALUE, not \"%.64s\"",
				text);
			return;
		}
		text = _end_value(equals);
		if (equals[-1] == '+' || equals[-1] == '-')
			op = equals[-1];
		equals[op == '=' ? 0 : -1] = '\0';
		name = cop_text_trim(name);
		if (!*_skip_blanks(equals + 1) &&
		    strcasecmp(name, "comment") != 0)
			cop_import_error(qmgr->pbs->import, qmgr->origin,
					 "%.64s has no value", name);
		for (size_t i = 0;
		     i < objects->count && !qmgr->pbs->import->errors.count;
		     i++)
			cop_pbs_change(qmgr->pbs, qmgr->origin,
				       objects->items[i], name, op, equals + 1);
	}
}

static void _unset(cop_qmgr_t *qmgr, const cop_vec_t *objects, char *names)
{
	while (names) {
		const char *name = cop_text_trim(strsep(&names, ","));

		for (size_t i = 0;
		     i < objects->count && !qmgr->pbs->import->errors.count;
		     i++)
			cop_pbs_change(qmgr->pbs, qmgr->origin,
				       objects->items[i], name, '=', "");
	}
}

/* Cuts off the names of the objects. RET them, or "" if there are none */
static const char *_names(int verb, char **rest)
{
	char *word;

	if (_equals(*rest))
		return "";
	word = _next_word(rest);
	if (verb != UNSET || **rest)
		return word;
	*rest = word;
	return "";
}

static void _apply(cop_qmgr_t *qmgr, int verb, int kind, const char *names,
		   char *rest)
{
	char *copy = cop_strdup(names), *list = copy;
	cop_vec_t objects = { 0 };

	while (list) {
		cop_pbs_object_t *object =
			cop_pbs_object(qmgr->pbs, qmgr->origin, kind,
				       cop_text_trim(strsep(&list, ",")));

		if (!object)
			break;
		object->deleted = verb == DELETE && kind != COP_PBS_SERVER;
		object->complete |= verb == CREATE;
		cop_vec_add(&objects, object);
	}
	if (verb == UNSET)
		_unset(qmgr, &objects, rest);
	else if (verb == SET || *rest)
		_set(qmgr, &objects, rest);
	cop_vec_free(&objects, NULL);
	free(copy);
}

static void _command(cop_qmgr_t *qmgr, char *rest)
{
	const char *word = _next_word(&rest), *names;
	int verb = _abbreviated(word, strlen(word), verbs), kind;

	if (!*word || verb >= LIST)
		return;
	kind = verb < 0 ? -1 : cop_qmgr_kind(word = _next_word(&rest));
	if (kind < 0) {
		cop_import_error(
			qmgr->pbs->import, qmgr->origin,
			"expected %s, not \"%.64s\"",
			verb < 0 ?
				"a qmgr command" :
				"server, queue, node, sched, hook or resource",
			word);
		return;
	}
	names = _names(verb, &rest);
	if (verb == ACTIVE)
		qmgr->active[kind] =
			cop_import_text(qmgr->pbs->import, "%s", names);
	else
		_apply(qmgr, verb, kind,
		       (*names || !qmgr->active[kind]) ? names :
							 qmgr->active[kind],
		       rest);
}

/* RET what is inside qmgr -c "...", or after the prompt; else line */
static char *_unwrap(char *line)
{
	const char *program = strncmp(line, "sudo ", 5) ? line : line + 5;
	char *option = strncmp(program, "qmgr", 4) ? NULL : strstr(line, "-c");
	char *quote = option ? _skip_blanks(option + 2) : NULL;
	char *end = (quote && *quote && strchr("\"'", *quote)) ?
			    strrchr(quote + 1, *quote) :
			    NULL;
	char *to = line;

	if (!strncasecmp(line, "Qmgr:", 5))
		return _skip_blanks(line + 5);
	if (!end)
		return line;
	for (const char *from = quote + 1; from < end; from++)
		if (from[0] != '\\' || from[1] != '"')
			*to++ = *from;
	*to = '\0';
	return _skip_blanks(line);
}

extern bool cop_qmgr_read(cop_qmgr_t *qmgr, char *line)
{
	bool more = true;

	line = _unwrap(line);
	if (*line &&
	    _abbreviated(line, strcspn(line, COP_BLANKS ";"), verbs) < 0)
		return false;
	while (more) {
		char *end = _scan(line, ";#");

		if (!end) {
			cop_import_error(qmgr->pbs->import, qmgr->origin,
					 "a quote is not closed");
			break;
		}
		more = *end == ';';
		*end = '\0';
		_command(qmgr, line);
		line = end + 1;
	}
	return true;
}
