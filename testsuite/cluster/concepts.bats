#!/usr/bin/env bats
# The figures of doc/concepts.md, on real daemons.

load teams

target_of() {
	coppice status --json | jq --arg queue "$1" \
		'.pools[0].queues[] | select(.name == $queue) | .target["gres/gpu"]'
}

@test "the example's standings, victim and targets are the page's" {
	start "$(sed -n '/^PoolName=/,/^QueueName=robots/p' "$TOP/doc/concepts.md")" \
		--nodes 3 --gpus 8 --conf 'PartitionName=short Nodes=n[1-2] Default=YES
PartitionName=long Nodes=n[2-3]'
	for i in {1..5}; do
		jobs[i]=$(occupy alice -A vision -p short,long --gpus=4)
		((i != 4)) || wait_for_age "${jobs[i]}" 3
	done
	wait_for_standing guaranteed "${jobs[@]:1:3}"
	wait_for_standing borrowed "${jobs[@]:4}"
	assert_served "$(submit bob -A speech -p short,long --gpus=6)" "${jobs[5]}"
	submit alice -A vision -p short,long --gpus=4 --array=1-6
	submit bob -A speech -p short,long --gpus=4 --array=1-6
	wait_for prints 16 target_of vision
	wait_for prints 8 target_of speech
	end_job "${jobs[1]}"
	wait_for_standing guaranteed "${jobs[4]}"
}
