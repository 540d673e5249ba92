/* values.c - the values of slurm.conf's keys */
#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/value.h"
#include "src/common/policy/hosts.h"
#include "src/coppice/site/reader.h"

#define MAX_TERM (64 << 10)
#define MAX_HOST_NAME 255

extern const cop_site_pair_t *cop_site_find(const cop_site_line_t *line,
					    const char *key)
{
	char *lower = cop_text_lower(cop_strdup(key));
	const cop_site_pair_t *pair = cop_map_get_name(&line->pairs, lower);

	if (!pair && line->defaults)
		pair = cop_map_get_name(&line->defaults->pairs, lower);
	free(lower);
	return pair;
}

extern const char *cop_site_text(const cop_site_line_t *line, const char *key)
{
	const cop_site_pair_t *pair = cop_site_find(line, key);

	return pair ? pair->value : "";
}

extern const char *cop_site_option(const char *list, const char *word)
{
	size_t length = strlen(word);

	for (; *list; list += strcspn(list, ",")) {
		list += strspn(list, ", ");
		if (!strncasecmp(list, word, length) &&
		    strchr(",=: ", list[length]))
			return list + length;
	}
	return NULL;
}

/* Slurm takes 0x10 and 010 as C does, and 1k as 1,024. */
extern uint32_t cop_site_number(cop_site_reader_t *reader,
				const cop_site_pair_t *pair, uint32_t most,
				uint32_t usual)
{
	double number;
	char *end;

	if (!pair)
		return usual;
	if (*pair->value != '-' && cop_value_is_unlimited(pair->value))
		return most;
	number = (double) strtoull(pair->value, &end, 0);
	if (end > pair->value && (*end == 'k' || *end == 'K')) {
		number *= 1024;
		end++;
	}
	if (end > pair->value && !*end && number <= most)
		return (uint32_t) number;
	cop_site_fail(reader, pair->place,
		      "%s=%.80s: expected a whole number from 0 to %u",
		      pair->key, pair->value, most);
	return usual;
}

extern uint32_t cop_site_minutes(cop_site_reader_t *reader,
				 const cop_site_pair_t *pair, uint32_t usual)
{
	int64_t seconds = usual;
	cop_error_t err;

	if (pair && cop_value_is_unlimited(pair->value))
		return 0;
	if (pair && cop_value_time_limit(pair->value, &seconds, &err) < 0)
		cop_site_refuse(reader, pair, err.text);
	return seconds;
}

extern bool cop_site_flag(cop_site_reader_t *reader,
			  const cop_site_pair_t *pair, bool usual)
{
	if (!pair)
		return usual;
	if (cop_site_option("YES,UP,TRUE,1", pair->value))
		return true;
	if (!cop_site_option("NO,DOWN,FALSE,0", pair->value))
		cop_site_refuse(reader, pair, "expected YES or NO");
	return false;
}

extern bool cop_site_count_names(cop_site_reader_t *reader,
				 const cop_site_pair_t *pair, size_t count)
{
	if ((reader->names += count) > COP_SITE_MAX_NAMES)
		cop_site_fail(reader, pair->place,
			      "the lists of nodes have over %d names together",
			      COP_SITE_MAX_NAMES);
	return !reader->error;
}

/* libslurm calls fatal() for some lists, so the term is checked first. */
static void _expand_term(cop_site_reader_t *reader, const cop_site_pair_t *pair,
			 const char *term, cop_vec_t *names)
{
	hostlist_t *hosts;
	cop_error_t err;
	char *name;

	if (strchr(term, '{')) {
		cop_site_refuse(
			reader, pair,
			"only slurmctld can expand a list with braces; name the nodes");
		return;
	}
	if (cop_value_hosts(term, &err) < 0) {
		cop_site_refuse(reader, pair, err.text);
		return;
	}
	if (cop_hosts_term_count(term) > COP_SITE_MAX_NODES ||
	    strlen(term) > MAX_TERM || strcspn(term, "[") > MAX_HOST_NAME) {
		cop_site_refuse(
			reader, pair,
			"the list has over 65536 nodes, or too long a name");
		return;
	}
	if (!cop_site_count_names(reader, pair, cop_hosts_term_count(term)))
		return;
	if (!(hosts = slurm_hostlist_create(term))) {
		cop_site_refuse(reader, pair, "Slurm cannot read the list");
		return;
	}
	while ((name = slurm_hostlist_shift(hosts)))
		cop_vec_add(names, name);
	slurm_hostlist_destroy(hosts);
}

/* RET the length of text up to a comma or blank outside brackets */
static size_t _term_length(const char *text)
{
	const char *at = text;

	while (*(at += strcspn(at, ",[" COP_BLANKS)) == '[')
		at = strchrnul(at, ']');
	return at - text;
}

extern void cop_site_expand(cop_site_reader_t *reader,
			    const cop_site_pair_t *pair, cop_vec_t *names)
{
	const char *at;

	if (!pair)
		return;
	at = pair->value;
	while (!reader->error && *(at += strspn(at, "," COP_BLANKS))) {
		size_t length = _term_length(at);
		char *term = cop_format("%.*s", (int) length, at);

		_expand_term(reader, pair, term, names);
		free(term);
		at += length;
	}
}
