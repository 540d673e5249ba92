/*
 * sharing.c - partitions whose OverSubscribe=FORCE defeats preemption
 *
 * The selector puts the jobs of two such partitions on the same CPUs, whatever
 * the count. So a scavenger starts on the CPUs of an owner's job. Nor can a
 * job of such a partition be suspended.
 */
#include "src/coppice/check/query.h"

/* RET another partition with FORCE on its nodes, or NULL */
static const char *_find_sharer(const cop_ctld_t *ctld,
				const cop_ctld_partition_t *partition)
{
	COP_EACH (const cop_ctld_partition_t, other, &ctld->partitions)
		if (other != partition && other->forced &&
		    cop_ctld_overlap(partition, other))
			return other->name;
	return NULL;
}

extern void cop_warn_about_sharing(const cop_ctld_t *ctld, cop_vec_t *warnings)
{
	COP_EACH (const cop_ctld_partition_t, partition, &ctld->partitions) {
		const char *sharer;

		if (!partition->forced)
			continue;
		if ((sharer = _find_sharer(ctld, partition)))
			cop_warn(
				warnings, (cop_origin_t){ 0 },
				"partition %s has OverSubscribe=FORCE, so under preempt/coppice its jobs run on the CPUs of jobs of %s, whatever their PriorityTier; set OverSubscribe=NO",
				partition->name, sharer);
		else if (partition->forced == 1)
			cop_warn(
				warnings, (cop_origin_t){ 0 },
				"partition %s has OverSubscribe=FORCE:1, so preempt/coppice cannot suspend its jobs; set OverSubscribe=NO",
				partition->name);
	}
}
