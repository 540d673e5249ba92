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

# start_sharded POLICY GPUS: one node, with four shards of each GPU
start_sharded() {
	start "$1" --conf "NodeName=n1 CPUs=16 RealMemory=4000 Gres=gpu:$2,shard:$(($2 * 4))" \
		--gres "Name=gpu File=$SANDBOX_DIR/dev/gpu[0-$(($2 - 1))]
			Name=shard Count=$(($2 * 4))"
}

@test "a GPU is reclaimed from the jobs with its shards, and no bystander" {
	start_sharded "$ALL_OWNED" 1
	first=$(occupy bob --gres=shard:1 --no-requeue)
	second=$(occupy bob --gres=shard:1 --no-requeue)
	occupy bob -n14
	assert_served "$(submit alice -A own --gpus=1)" "$first" "$second"
}

@test "a shard is reclaimed from the job with the whole GPU" {
	start_sharded "$ALL_OWNED" 1
	guest=$(occupy bob --gpus=1 --no-requeue)
	occupy bob
	assert_served "$(submit alice -A own --gres=shard:1)" "$guest"
}

@test "the shards that go are those of one GPU" {
	start_sharded "$ALL_OWNED" 2
	occupy bob --gres=shard:2 --no-requeue
	occupy bob --gres=shard:3 --no-requeue
	occupy bob --gres=shard:2
	occupy bob --gres=shard:1
	wait_for_start "$(submit alice -A own --gpus=1)"
	assert_equal "$(count_victims)" 2
}
