#!/usr/bin/env bats
# Each policy of doc/recipes.md does what the page says of it.

load helpers
load manual

# recipe HEADING [SED-SCRIPT]: with no wait for a claim or a victim
recipe() {
	echo 'ReclaimAfter=0 GraceTime=0'
	example recipes.md "$1" | sed -e '/^ *ReclaimAfter=/d' -e "${2:-}"
}

# start USER SBATCH-OPTION...: prints the id of a job that has started.
start() {
	local job
	job=$(submit "$@") && wait_for_state "$job" RUNNING && echo "$job"
}

queue_of() {
	job_field "$1" Admin_Comment | grep -oP 'coppice:queue=\K\S+'
}

@test "condominium: an owner goes to its nodes first, and takes them back" {
	cluster_start --nodes 8 --coppice "$(recipe 'A condominium cluster')"
	first=$(start carol -N2 --exclusive)
	assert_equal "$(job_nodes "$first")" 'n[7-8]'
	bio=$(start bob -A bio -N2 --exclusive)
	assert_equal "$(job_nodes "$bio")" 'n[5-6]'
	guest=$(start carol -N4 --exclusive)
	chem=$(start alice -A chem -N4 --exclusive)
	assert_equal "$(job_nodes "$chem")" 'n[1-4]'
	state_is "$guest" PENDING
	state_is "$first" RUNNING
}

@test "GPU shares: ceilings and limits hold, and borrowed GPUs come back" {
	cluster_start --gpus 4 --cpus 8 --coppice "$(recipe 'GPU shares')"
	submit carol --gpus=1 --array=1-3
	submit bob -A speech --gpus=1 --array=1-7
	submit alice -A vision --gpus=1 --array=1-8
	wait_for prints 16 count_jobs -t RUNNING
	assert_equal "$(count_jobs -u carol -t RUNNING)" 2
	assert_equal "$(count_jobs -u bob -t RUNNING)" 6
	start dave --gpus=1
	assert_equal "$(count_jobs -u bob -t RUNNING)" 5
	assert_equal "$(count_jobs -u alice -t RUNNING)" 8
}

@test "teaching: in lessons a student gets a queue, and room at once" {
	cluster_start --nodes 8 --coppice \
		"$(recipe Teaching 's/Days=.*/Start=2020-01-01 End=2090-01-01/')"
	submit alice --exclusive --array=1-8
	wait_for prints 8 count_jobs -t RUNNING
	student=$(start bob --exclusive)
	assert_equal "$(queue_of "$student")" class.bob
	assert_equal "$(job_field "$student" TimeLimit)" 30:00
	assert_equal "$(count_jobs -u alice -t RUNNING)" 7
	assert_equal "$(queue_of "$(submit bob --time=3:00:00)")" research
}

@test "teaching: outside lessons a student's job waits" {
	cluster_start --coppice "$(recipe Teaching \
		's/Days=.*/Start=2090-01-01/; /=research/s/$/ DenyGroups=students/')"
	wait_for_reason "$(submit bob)" 'QueueWindow*'
	run -1 submit bob --time=3:00:00
	assert_contains "$output" coppice:
}

@test "maintenance: before the window, only jobs that end in time start" {
	cluster_start --coppice "$(recipe Maintenance \
		"s/=2031-03-04/=$(date -d '+3 days' +%F)/g")"
	start alice --time=1-0
	wait_for_reason "$(submit alice --time=5-0)" 'QueueWindow*dedicated*'
	wait_for_reason "$(submit alice)" 'QueueWindow*dedicated*'
	wait_for_reason "$(submit bob -A ops --time=5)" 'QueueWindow*only in*'
}

@test "maintenance: in the window, only the operators' jobs start" {
	cluster_start --coppice "$(recipe Maintenance \
		's/Start=2031/Start=2020/; s/End=2031/End=2090/')"
	user=$(submit alice --time=5)
	start bob -A ops --time=5
	wait_for_reason "$user" 'QueueWindow*dedicated*'
}
