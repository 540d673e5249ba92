/* site_test.c - the reader of slurm.conf and the topology */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/common/util/text.h"
#include "src/coppice/site/site.h"
#include "testsuite/unit/unit.h"

#define NODES "NodeName=n[1-4] RealMemory=9\n"
#define MAIN "PartitionName=main Nodes=ALL\n"
#define TREE "TopologyPlugin=topology/tree\n" NODES MAIN

static char folder[] = "/tmp/site_test.XXXXXX";
static cop_vec_t written;
static cop_site_t *site;

/* The keys of a NodeName line, and its CPUs and their unit */
static const struct {
	const char *keys;
	int cpus, unit;
} layouts[] = {
	{ "", 1, 1 },
	{ "Procs=6", 6, 1 },
	{ "Boards=2 SocketsPerBoard=2 CoresPerSocket=3", 12, 1 },
	{ "CPUs=16 ThreadsPerCore=2", 16, 2 },
	{ "CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2", 8, 1 },
	{ "CPUs=9 Sockets=2 CoresPerSocket=4", 8, 1 },
	{ "Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 CoreSpecCount=3", 10,
	  2 },
	{ "CPUs=8 CpuSpecList=0-1,7", 5, 1 },
};

/* slurm.conf, another file's name and text, and part of the error or notes */
typedef struct {
	const char *conf, *name, *text, *expected;
} case_t;

static const case_t faults[] = {
	{ MAIN, "x", "", "slurm.conf: no NodeName line" },
	{ NODES, "x", "", "no PartitionName line" },
	{ NODES "oops\n", "x", "", "slurm.conf:2: expected Key=value" },
	{ NODES "NodeName=n4\n", "x", "", ":2: node n4 is defined twice" },
	{ NODES MAIN MAIN, "x", "",
	  ":3: PartitionName=main: the partition is" },
	{ "NodeName=\n", "x", "", ":1: NodeName=: expected a host list" },
	{ "NodeName=n[4-1]\n", "x", "", "expected a host list" },
	{ "NodeName=n[1-999]x[1-999]\n", "x", "", "over 65536 nodes" },
	{ "NodeName=n CPUs=many\n", "x", "", "CPUs=many: expected a whole" },
	{ "NodeName=n Gres=gpu:a:b:1\n", "x", "", "Gres=gpu:a:b:1: expected" },
	{ NODES "PartitionName=p Nodes=n5\n", "x", "", "p has n5, which no" },
	{ NODES "PartitionName=p Nodes=feature{a}\n", "x", "",
	  "only slurmctld can expand" },
	{ NODES "PartitionName=p MaxTime=1h\n", "x", "",
	  "MaxTime=1h: expected" },
	{ "Include y\n", "x", "", "slurm.conf:1: cannot read " },
	{ "Include x\n", "x", "\nInclude x\n",
	  "x:2: files include each other" },
	{ "Include %c\n", "x", "", "needs a ClusterName" },
	{ TREE, "topology.conf", "SwitchName=a Switches=b\n",
	  "topology.conf:1: switch a has unknown child b" },
	{ TREE, "topology.conf", "SwitchName=a Switches=a\n", "form a loop" },
	{ TREE, "topology.yaml", "- topology: a\n\t- b\n",
	  "topology.yaml:2: " },
	{ TREE, "topology.yaml", "[[[[[[[[[[[[[[[[[[[[", "16 levels deep" },
};

static const case_t notes[] = {
	{ NODES MAIN "PreemptMode=suspend,gang\n", "x", "", "model GANG." },
	{ NODES MAIN "PreemptType=preempt/qos\n", "x", "", "preempt/qos" },
	{ NODES MAIN "AccountingStorageEnforce=qos,limits\n", "x", "",
	  "limits" },
	{ NODES MAIN "PriorityWeightQOS=5\n", "x", "", "PriorityWeightQOS" },
	{ NODES MAIN "SchedulerParameters=bf_window=0\n", "x", "",
	  "bf_window" },
	{ NODES "PartitionName=p OverSubscribe=FORCE:4\n", "x", "",
	  "share a CPU" },
	{ NODES "PartitionName=p AllowGroups=a AllowQos=ALL QOS=b\n", "x", "",
	  "model AllowGroups, QOS." },
	{ "NodeName=n RealMemory=9 CPU=4\n" MAIN, "x", "", "unknown key CPU " },
	{ NODES MAIN "TopologyPlugin=topology/block\n", "x", "",
	  "topology/block" },
	{ NODES MAIN, "topology.conf", "", "topology.conf is not used" },
	{ NODES MAIN, "topology.yaml", "- topology: a\n  block: {}\n",
	  "A block" },
	{ TREE, "x", "", "No switch is defined in " },
	{ TREE, "topology.conf", "BlockName=b Nodes=n1\n", "No switch is" },
	{ TREE, "topology.conf", "SwitchName=a Nodes=n[1-2],gone\n",
	  "such as n3" },
};

static const char *_write(const char *name, const char *text)
{
	char *path = cop_format("%s/%s", folder, name);
	FILE *file = fopen(path, "w");

	ck_assert_ptr_nonnull(file);
	fputs(text, file);
	fclose(file);
	cop_vec_add(&written, path);
	return path;
}

static void _read(const char *conf)
{
	char *error = NULL;

	cop_site_destroy(site);
	site = cop_site_read(_write("slurm.conf", conf), &error);
	ck_assert_msg(site, "%s", error);
}

static const char *_copy_sample(const char *name)
{
	const char *top = getenv("srcdir"), *copy;
	char *path =
		cop_format("%s/testsuite/inputs/%s", top ? top : ".", name);
	FILE *file = fopen(path, "r");
	size_t size;
	char *text;

	ck_assert_msg(file, "cannot open %s", path);
	text = cop_text_read(fileno(file), COP_SITE_MAX_BYTES, &size);
	copy = _write(name, text);
	fclose(file);
	free(text);
	free(path);
	return copy;
}

static void _set_up(void)
{
	strcpy(folder, "/tmp/site_test.XXXXXX");
	ck_assert_ptr_nonnull(mkdtemp(folder));
}

static void _tear_down(void)
{
	COP_EACH (char, path, &written)
		unlink(path);
	cop_vec_free(&written, free);
	rmdir(folder);
	cop_site_destroy(site);
	site = NULL;
}

START_TEST(test_sample)
{
	const cop_sim_node_t *g1, *n1;
	char *error = NULL;

	_copy_sample("topology.conf");
	if (_i)
		_copy_sample("topology.yaml");
	site = cop_site_read(_copy_sample("slurm.conf"), &error);
	ck_assert_msg(site, "%s", error);
	g1 = &site->nodes[0];
	n1 = &site->nodes[2];
	ck_assert_uint_eq(site->node_count, 6);
	ck_assert(g1->cpus == 16 && g1->mem == 64000 && g1->weight == 10);
	ck_assert(n1->cpus == 14 && !n1->down && site->nodes[5].down);
	ck_assert_str_eq(g1->partitions, "main,gpu");
	ck_assert_str_eq(n1->partitions, "main");
	ck_assert_str_eq(site->default_partition, "main");
	ck_assert_str_eq(site->licenses, "matlab:2");
	ck_assert(site->partitions[1].exclusive &&
		  site->partitions[1].tier == 1);
	ck_assert_uint_eq(site->partitions[1].max_time, 86400);
	ck_assert_int_eq(cop_fabric_check(site->fabric, NULL), 0);
	ck_assert_uint_eq(site->fabric->leaves.count, 2);
	ck_assert_int_eq(g1->leaf == n1->leaf, _i);
	ck_assert_uint_eq(site->fabric->node_leaves[0].at[0], g1->leaf);
	ck_assert_uint_eq(site->notes.count, _i);
}
END_TEST

START_TEST(test_syntax)
{
	_write("lab.conf",
	       "nodename = a  REALMEMORY=1k MemSpecLimit=24 \\ # why\r\n"
	       "  Features=\"x,y\\#1\"#all\r\n");
	_write("part1", "PartitionName=DEFAULT Nodes=a DefaultTime=90\n");
	_write("part2",
	       "PartitionName=p\nPartitionName=q Nodes=\"\" default=yes");
	_read("\xef\xbb\xbf"
	      "ClusterName=Lab JobRequeue=0\n\ninclude\t%c.conf\nInclude part*\n");
	ck_assert(site->no_requeue);
	ck_assert_int_eq(site->nodes[0].mem, 1000);
	ck_assert_str_eq(site->nodes[0].features, "x,y#1");
	ck_assert_str_eq(site->nodes[0].partitions, "p");
	ck_assert_str_eq(site->default_partition, "q");
	ck_assert_uint_eq(site->partitions[1].default_time, 5400);
}
END_TEST

START_TEST(test_old_priority_overrules)
{
	_read(NODES "PartitionName=a PriorityTier=9 Priority=3\n"
		    "PartitionName=DEFAULT Priority=5\n"
		    "PartitionName=b PriorityTier=9 PriorityJobFactor=9\n");
	ck_assert_int_eq(site->partitions[0].tier + 1, 3);
	ck_assert_int_eq(site->partitions[1].tier + 1, 5);
	ck_assert_int_eq(site->partitions[1].job_factor + 1, 5);
}
END_TEST

START_TEST(test_order_of_nodes)
{
	static const char *const names[] = { "n010", "n09",   "n2",   "n10",
					     "r1n9", "r1n10", "r2n9", "r2n10" };

	_read("NodeName=r[1-2]n[9-10],n10\nNodeName=n2,n09,n010 State=future\n" MAIN);
	ck_assert_uint_eq(site->node_count, COP_COUNT(names));
	for (size_t i = 0; i < COP_COUNT(names); i++) {
		ck_assert_str_eq(site->nodes[i].name, names[i]);
		ck_assert_int_eq(site->nodes[i].down, i < 3);
	}
}
END_TEST

START_TEST(test_layout)
{
	char *conf = cop_format("NodeName=n %s\n" MAIN, layouts[_i].keys);

	_read(conf);
	ck_assert_int_eq(site->nodes[0].cpus, layouts[_i].cpus);
	ck_assert_int_eq(site->nodes[0].cpu_unit, layouts[_i].unit);
	free(conf);
}
END_TEST

START_TEST(test_gres)
{
	_read("NodeName=n Gres=gpu:a100:2(S:0,1),gpu:t4,gpu:a100:1,tmp:2K,"
	      "disk:no_consume:1\n" MAIN);
	ck_assert_int_eq(site->nodes[0].gpus, 3);
	ck_assert_str_eq(site->nodes[0].gpu_type, "a100");
	ck_assert_str_eq(site->nodes[0].gres,
			 "gpu:t4:1,tmp:2048,disk:1000000000000");
}
END_TEST

START_TEST(test_settings)
{
	const cop_sim_conf_t *conf;

	_read(NODES MAIN
	      "SelectTypeParameters=CR_Core\nAuthInfo=cred_expire=10\n"
	      "SchedulerParameters=bf_max_job_user_part=1,BF_WINDOW=60,"
	      "bf_max_job_user=7,sched_interval=5\nPreemptExemptTime=1:30\n"
	      "PriorityWeightFairshare=1\nPriorityWeightFairshare=500\n"
	      "PriorityDecayHalfLife=0\nPriorityMaxAge=2-0\n");
	conf = &site->conf;
	ck_assert(!site->counts_memory && !site->whole_nodes);
	ck_assert(conf->bf_window == 3600 && conf->bf_max_job_user == 7);
	ck_assert(conf->bf_interval == 30 && conf->sched_interval == 5);
	ck_assert(conf->requeue_delay == 10 && conf->exempt_time == 90);
	ck_assert(conf->priority.fair_share == 500 &&
		  !conf->priority.half_life);
	ck_assert_uint_eq(conf->priority.max_age, 2 * 86400);

	_read(NODES MAIN
	      "SelectType=select/linear\nSchedulerType=sched/builtin\n"
	      "PriorityType=priority/basic\nPriorityWeightAge=5\n");
	ck_assert(site->whole_nodes && !site->counts_memory);
	ck_assert(!site->conf.bf_interval && !site->conf.priority.age);

	_read(NODES MAIN);
	ck_assert(site->counts_memory && !site->fabric && !site->notes.count);
}
END_TEST

START_TEST(test_faults)
{
	char *error = NULL;

	_write(faults[_i].name, faults[_i].text);
	ck_assert_ptr_null(
		cop_site_read(_write("slurm.conf", faults[_i].conf), &error));
	ck_assert_msg(strstr(error, faults[_i].expected), "%s", error);
	free(error);
}
END_TEST

START_TEST(test_notes)
{
	const char *note;

	_write(notes[_i].name, notes[_i].text);
	_read(notes[_i].conf);
	ck_assert_uint_eq(site->notes.count, 1);
	note = site->notes.items[0];
	ck_assert_msg(strstr(note, notes[_i].expected), "%s", note);
}
END_TEST

START_TEST(test_create)
{
	site = cop_site_create(12, 8);
	ck_assert_str_eq(site->nodes[11].name, "n12");
	ck_assert_int_eq(site->nodes[11].cpus, 8);
	ck_assert_str_eq(site->nodes[11].partitions, site->partitions[0].name);
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("site");
	TCase *tests = tcase_create("site");

	tcase_add_checked_fixture(tests, _set_up, _tear_down);
	tcase_add_loop_test(tests, test_sample, 0, 2);
	tcase_add_test(tests, test_syntax);
	tcase_add_test(tests, test_old_priority_overrules);
	tcase_add_test(tests, test_order_of_nodes);
	tcase_add_loop_test(tests, test_layout, 0, COP_COUNT(layouts));
	tcase_add_test(tests, test_gres);
	tcase_add_test(tests, test_settings);
	tcase_add_loop_test(tests, test_faults, 0, COP_COUNT(faults));
	tcase_add_loop_test(tests, test_notes, 0, COP_COUNT(notes));
	tcase_add_test(tests, test_create);
	suite_add_tcase(suite, tests);
	return suite;
}
