/* conf.c - libFuzzer target: the reader of coppice.conf, and its saved copy */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/common/conf/conf.h"
#include "src/common/conf/copy.h"
#include "src/common/policy/window.h"
#include "src/common/util/text.h"

#define NOW 1800000000

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Form feeds part the files. RET a new string */
static char *_pack(char *text)
{
	cop_vec_t files = { 0 };
	char *copy;

	while (text) {
		const char *part = strsep(&text, "\f");

		cop_vec_add(&files, cop_conf_file_create(cop_strdup("f"),
							 cop_strdup(part),
							 strlen(part)));
	}
	copy = cop_copy_pack(&files);
	cop_vec_free(&files, cop_conf_file_destroy);
	return copy;
}

static void _check_policy(const cop_policy_t *policy)
{
	COP_EACH (cop_queue_conf_t, queue, &policy->queues)
		if (policy->queues.items[queue->index] != queue ||
		    queue->depth > COP_MAX_DEPTH ||
		    (queue->index && queue->parent->index >= queue->index) ||
		    !cop_text_is_of(queue->name, COP_LETTERS COP_DIGITS "_-."))
			abort();
	COP_EACH (cop_match_t, match, &policy->matches)
		if (cop_queue_conf_is_parent(match->queue))
			abort();
	COP_EACH (cop_window_t, window, &policy->windows)
		if (cop_window_at(window, NOW).changes <= NOW)
			abort();
}

/* Through a saved copy, so that no Include opens a file of this machine. */
static void _restore(const char *copy)
{
	int fd = memfd_create("copy", 0);
	char *path = cop_format("/proc/self/fd/%d", fd);
	cop_vec_t errors = { 0 };
	cop_policy_t *policy;

	if (dprintf(fd, "%s", copy) < 0)
		abort();
	policy = cop_conf_restore(path, &errors);
	if (!policy == !errors.count)
		abort();
	if (policy)
		_check_policy(policy);
	COP_EACH (char, error, &errors)
		if (!cop_text_is_printable(error))
			abort();
	cop_policy_destroy(policy);
	cop_vec_free(&errors, free);
	free(path);
	close(fd);
}

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = cop_format("%.*s", (int) size, (const char *) data);
	char *copy = strncmp(text, "coppice-conf", 12) ? _pack(text) :
							 cop_strdup(text);

	_restore(copy);
	free(copy);
	free(text);
	return 0;
}
