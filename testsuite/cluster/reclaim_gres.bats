#!/usr/bin/env bats
# Reclaim of GRES that is not simply used up: no_consume, and shards of GPUs.

load charges

@test "a job with a no_consume GRES reclaims a node that has it" {
	start "$ALL_OWNED" --conf 'NodeName=n1 CPUs=4 RealMemory=4000
		NodeName=n2 CPUs=4 RealMemory=4000 Gres=lustre:no_consume:1'
	occupy bob -w n1 --exclusive
	guest=$(occupy bob -w n2 --exclusive --no-requeue --gres=lustre:1)
	assert_served "$(submit alice -A own --gres=lustre:1)" "$guest"
}

@test "a no_consume GRES is not charged" {
	start 'QueueName=guest Users=*
		Limit=Running Max=gres/lustre=0' \
		--conf 'NodeName=n1 CPUs=4 RealMemory=4000 Gres=lustre:no_consume:1'
	occupy bob --gres=lustre:1
}
