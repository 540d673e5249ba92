/* line.c - from a line's Key=Value words to a draft */
#include "src/common/conf/reader.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
	cop_reader_t *reader;
	const cop_line_t *line;
	char *at; /* what is not yet split */
	size_t breaks_passed;
	bool broken; /* the rest cannot be split */

	/* The present word */
	cop_origin_t origin;
	char *key;
	char *value;
} scanner_t;

/* The kinds are checked in this order, once the tree of queues is built. */
const cop_line_spec_t *const cop_line_specs[COP_LINE_KINDS] = {
	[COP_LINE_GLOBAL] = &cop_global_spec,
	[COP_LINE_QUEUE] = &cop_queue_spec,
	[COP_LINE_MATCH] = &cop_match_spec,
	[COP_LINE_CLASS] = &cop_class_spec,
	[COP_LINE_SHARE] = &cop_share_spec,
	[COP_LINE_LIMIT] = &cop_limit_spec,
	[COP_LINE_POOL] = &cop_pool_spec,
	[COP_LINE_WINDOW] = &cop_window_spec,
};

extern bool cop_draft_has(const cop_draft_t *draft, cop_mask_t keys)
{
	return draft->given & ~draft->wrong & keys;
}

extern bool cop_draft_lacks(const cop_draft_t *draft, cop_mask_t keys)
{
	return !((draft->given | draft->wrong) & keys);
}

static char *_skip_blanks(char *text)
{
	return text + strspn(text, COP_BLANKS);
}

/* An error in a continued line names the line on which the word stands. */
static void _locate_word(scanner_t *scan)
{
	const cop_line_t *line = scan->line;
	size_t offset = scan->at - line->text;

	while (scan->breaks_passed < line->break_count &&
	       line->breaks[scan->breaks_passed] <= offset)
		scan->breaks_passed++;
	scan->origin = line->origin;
	scan->origin.line += (int) scan->breaks_passed;
	scan->origin.order += (int) scan->breaks_passed;
}

/* Blanks may follow a comma, so that a list can go on over several lines. */
static void _split_plain(scanner_t *scan)
{
	char *from = scan->value, *to = scan->value;

	while (*from && !strchr(COP_BLANKS, *from)) {
		*to++ = *from;
		from = (*from == ',') ? _skip_blanks(from + 1) : from + 1;
	}
	scan->at = *from ? from + 1 : from;
	*to = '\0';
}

static bool _split_quoted(scanner_t *scan)
{
	char *end = strchr(++scan->value, '"');

	if (!end || (end[1] && !strchr(COP_BLANKS, end[1]))) {
		cop_reader_error(scan->reader, scan->origin, "%.64s: %s",
				 scan->key,
				 end ? "a blank must follow the closing quote" :
				       "the quote is not closed");
		return false;
	}
	*end = '\0';
	scan->value = cop_text_trim(scan->value);
	scan->at = end + 1;
	return true;
}

/* RET false at the end of the line, or if the rest cannot be split */
static bool _next_word(scanner_t *scan)
{
	char *key_end, *equals;

	scan->key = scan->at = _skip_blanks(scan->at);
	if (!*scan->key)
		return false;
	_locate_word(scan);
	key_end = scan->key + strcspn(scan->key, COP_BLANKS "=");
	equals = _skip_blanks(key_end);
	scan->broken = *equals != '=' || key_end == scan->key;
	if (scan->broken) {
		scan->key[strcspn(scan->key, COP_BLANKS)] = '\0';
		cop_reader_error(scan->reader, scan->origin,
				 "expected Key=Value, not \"%.64s\"",
				 scan->key);
		return false;
	}
	*key_end = '\0';
	scan->value = _skip_blanks(equals + 1);
	if (*scan->value == '"')
		scan->broken = !_split_quoted(scan);
	else
		_split_plain(scan);
	return !scan->broken;
}

static int _find_key(const cop_line_spec_t *spec, size_t count,
		     const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcasecmp(spec->keys[i].name, name))
			return (int) i;
	return -1;
}

/* RET how many of the kind's keys may start a line */
static size_t _start_key_count(int kind)
{
	return kind == COP_LINE_GLOBAL ? cop_line_specs[kind]->key_count : 1;
}

static int _kind_started_by(const char *key)
{
	for (int kind = COP_LINE_KINDS - 1; kind >= 0; kind--)
		if (_find_key(cop_line_specs[kind], _start_key_count(kind),
			      key) >= 0)
			return kind;
	return -1;
}

/* RET the first key of the kind of line that takes key, or NULL */
static const char *_line_that_takes(const char *key)
{
	for (int kind = COP_LINE_QUEUE; kind < COP_LINE_KINDS; kind++) {
		const cop_line_spec_t *spec = cop_line_specs[kind];

		/* All that a Class line takes is more usual on other lines. */
		if (kind != COP_LINE_CLASS &&
		    _find_key(spec, spec->key_count, key) >= 0)
			return spec->keys[0].name;
	}
	return NULL;
}

/* Report a key that does not belong here. meant is a similar key, or NULL. */
static void _refuse_key(const scanner_t *scan, const char *meant)
{
	const char *key = scan->key, *home = _line_that_takes(key);

	if (meant)
		cop_reader_error(scan->reader, scan->origin,
				 "unknown key %.64s; did you mean %s?", key,
				 meant);
	else if (_kind_started_by(key) >= 0)
		cop_reader_error(scan->reader, scan->origin,
				 "%s must start a line of its own", key);
	else if (home)
		cop_reader_error(scan->reader, scan->origin,
				 "%s belongs on a line that starts with %s",
				 key, home);
	else
		cop_reader_error(scan->reader, scan->origin,
				 "unknown key %.64s", key);
}

/* RET the line's kind, guessed if its first key is misspelt; or -1 */
static int _choose_kind(scanner_t *scan)
{
	cop_guess_t guess = { .word = scan->key };
	int kind = _kind_started_by(scan->key);

	if (kind >= 0)
		return kind;
	for (kind = 0; !_line_that_takes(scan->key) && kind < COP_LINE_KINDS;
	     kind++)
		for (size_t i = 0; i < _start_key_count(kind); i++)
			cop_guess_try(&guess,
				      cop_line_specs[kind]->keys[i].name);
	_refuse_key(scan, guess.best);
	if (!guess.best)
		return -1;
	scan->key = (char *) guess.best;
	return _kind_started_by(guess.best);
}

static void _take_unknown(const scanner_t *scan, const cop_line_spec_t *spec,
			  cop_draft_t *draft)
{
	cop_guess_t guess = { .word = scan->key };

	if (_kind_started_by(scan->key) < 0)
		for (size_t i = 0; i < spec->key_count; i++)
			cop_guess_try(&guess, spec->keys[i].name);
	_refuse_key(scan, guess.best);
	if (guess.best)
		draft->wrong |=
			COP_BIT(_find_key(spec, spec->key_count, guess.best));
}

/* Parse the present word into the draft, or mark its key as wrong. */
static void _take_word(const scanner_t *scan, const cop_line_spec_t *spec,
		       cop_draft_t *draft)
{
	int key = _find_key(spec, spec->key_count, scan->key);
	cop_error_t err;
	cop_word_t word = { .reader = scan->reader,
			    .origin = scan->origin,
			    .err = &err };

	if (key < 0) {
		_take_unknown(scan, spec, draft);
		return;
	}
	word.key = spec->keys[key].name;
	if (draft->given & COP_BIT(key)) {
		cop_reader_error(scan->reader, scan->origin,
				 "%s is given twice", word.key);
		draft->wrong |= COP_BIT(key);
		return;
	}
	draft->given |= COP_BIT(key);
	word.text = cop_strdup(scan->value);
	word.field = (char *) draft + spec->keys[key].offset;
	if ((*word.text ? spec->keys[key].parse(&word) :
			  cop_error_set(&err, "the value is missing")) < 0) {
		cop_reader_error(scan->reader, scan->origin, "%s=%.64s%s: %s",
				 word.key, scan->value,
				 strlen(scan->value) > 64 ? "..." : "",
				 err.text);
		draft->wrong |= COP_BIT(key);
	}
	free(word.text);
}

static cop_draft_t *_start_draft(const scanner_t *scan, int kind)
{
	const cop_line_spec_t *spec = cop_line_specs[kind];
	cop_vec_t *drafts = &scan->reader->drafts[kind];
	cop_draft_t *draft;

	if (kind == COP_LINE_GLOBAL)
		return drafts->items[0];
	if (drafts->count == spec->most) {
		cop_reader_stop(scan->reader, scan->origin,
				"more than %zu %s lines", spec->most,
				spec->keys[0].name);
		return NULL;
	}
	draft = cop_reader_alloc(scan->reader, spec->draft_size);
	draft->origin = scan->line->origin;
	cop_vec_add(drafts, draft);
	return draft;
}

extern void cop_line_read(cop_reader_t *reader, const cop_line_t *line)
{
	scanner_t scan = { .reader = reader, .line = line, .at = line->text };
	int kind = _next_word(&scan) ? _choose_kind(&scan) : -1;
	cop_draft_t *draft = kind < 0 ? NULL : _start_draft(&scan, kind);

	if (!draft) {
		/* "QueueName a" and "Queue=a" were meant to declare a. */
		if (!strncasecmp(scan.key, "Queue", 5) ||
		    !strncasecmp(scan.key, "Window", 6) ||
		    !strncasecmp(scan.key, "Incl", 4))
			reader->incomplete = true;
		return;
	}
	do {
		_take_word(&scan, cop_line_specs[kind], draft);
	} while (!reader->stopped && _next_word(&scan));
	if (scan.broken)
		draft->wrong |= ~draft->given;
	if (cop_line_specs[kind]->finish)
		cop_line_specs[kind]->finish(reader, draft);
}
