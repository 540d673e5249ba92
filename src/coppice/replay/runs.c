/* runs.c - the CSV of --runs: a row for each run of each job */
#include "src/coppice/replay/runs.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/text.h"
#include "src/plugins/compat/client.h"

/* An apostrophe keeps a spreadsheet from taking the text for a formula. */
static void _write_text(FILE *file, const char *text, char after)
{
	char *printable = cop_printable(text);
	char first = printable[strspn(printable, " ")];
	bool quoted = strpbrk(printable, ",;\"");

	if (quoted)
		fputc('"', file);
	if (first && strchr("=+-@", first))
		fputc('\'', file);
	for (const char *at = printable; *at; at++) {
		if (*at == '"')
			fputc('"', file);
		fputc(*at, file);
	}
	if (quoted)
		fputc('"', file);
	fputc(after, file);
	free(printable);
}

/* RET a new string: the allocation's nodes, as a host list */
static char *_list_nodes(const cop_site_t *site, const cop_alloc_t *alloc)
{
	hostlist_t *hosts = slurm_hostlist_create(NULL);
	size_t room = 1;
	char *list;

	for (uint32_t i = 0; i < alloc->count; i++) {
		const char *name = site->nodes[alloc->node_allocs[i].node].name;

		slurm_hostlist_push_host(hosts, name);
		room += strlen(name) + 3;
	}
	list = cop_calloc(room, 1);
	slurm_hostlist_ranged_string(hosts, room, list);
	slurm_hostlist_destroy(hosts);
	return list;
}

static const char *_outcome(const cop_run_end_t *run)
{
	if (run->suspended)
		return "suspended";
	return run->preempted ? "preempted" : "finished";
}

extern FILE *cop_runs_open(const char *path)
{
	FILE *file = fopen(path, "we");

	if (file)
		fputs("policy,job,queue,submit,start,end,outcome,nodes\n",
		      file);
	return file;
}

extern void cop_runs_write(const cop_column_t *column, const cop_fate_t *fate,
			   const cop_run_end_t *run, const cop_alloc_t *alloc)
{
	FILE *file = column->replay->runs;
	char *nodes = run->nodes ? cop_strdup(run->nodes) :
				   _list_nodes(column->replay->site, alloc);

	_write_text(file, column->name, ',');
	_write_text(file, fate->job->id, ',');
	_write_text(file, fate->queue, ',');
	fprintf(file, "%lld,%lld,%lld,%s,", (long long) fate->job->submit,
		(long long) run->start, (long long) run->end, _outcome(run));
	_write_text(file, nodes, '\n');
	free(nodes);
}
