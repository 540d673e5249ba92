#!/usr/bin/env bats
# A replay's history, from a real sacct and slurmdbd.
# Runs no plugin.

load helpers

read_history() {
	"$TOP/build/plain/testsuite/cluster/history_client" "$@"
}

is_listed() {
	[[ $(sacct -aXnP -o JobID) == *"$1_["* ]]
}

has_nothing_running() {
	[[ $(sacct -aXnD -o State) != *@(RUNNING|PENDING)* ]] &&
		[ "$(sacct -aXnD -o JobID | wc -l)" -ge "$1" ]
}

run_some_jobs() {
	plain=$(submit alice --gpus=a100:1 --licenses=matlab -C 'red|blue' \
		--job-name=$'a|b\nc' --comment=$'x|y\nz' --time=7)
	array=$(submit bob --array=2)
	pair=$(as_user bob sbatch --parsable --output=/dev/null \
		--wrap 'exec sleep infinity' -n1 : -n2)
	as_user carol srun true
	wait_for_state "$plain" RUNNING
	wait_for_state "${array}_2" RUNNING
	wait_for_state $((pair + 1)) RUNNING
	scontrol update JobId="$plain" AdminComment=coppice:queue=vision
	# A job that is requeued while it is being launched may fail instead.
	wait_for pgrep --uid alice --exact sleep
	scontrol requeue "$plain"
	wait_for_state "$plain" PENDING
	# slurmd refuses a launch in the second in which it ended the last one.
	scontrol update JobId="$plain" StartTime=now+2
	wait_for_state "$plain" RUNNING
	waiting=$(submit bob --array=1-4 -N2 --exclusive)
	wait_for is_listed "$waiting"
	scancel "$waiting"
	scancel "$plain" "$pair" "${array}_2"
	wait_for has_nothing_running 7
}

@test "sacct gives the same history when it is asked, as text and as JSON" {
	cluster_start --nodes 2 --gpus a100:2 --features red,blue --plugins none \
		--accounting --conf Licenses=matlab:2 \
		--conf AccountingStoreFlags=job_comment \
		--conf AccountingStorageTRES=gres/gpu,gres/gpu:a100 \
		--conf SchedulerParameters=bf_interval=1,batch_sched_delay=0,sched_interval=1
	run_some_jobs

	asked=$(SACCT_FORMAT=JobName SLURM_TIME_FORMAT=relative \
		SACCT_FEDERATION=1 TZ=Asia/Tokyo read_history)
	echo "$asked"
	assert_contains "$asked" "$plain user=alice"
	assert_contains "$asked" $'constraints=red|blue comment=x|y\nz nodes=1'
	assert_contains "$asked" 'queue=vision'
	assert_contains "$asked" 'gpus=1 type=a100 licenses=matlab'
	grep -E 'limit=420 n[12]@[0-9-]+! n[12]@[0-9-]+$' <<<"$asked"
	assert_contains "$asked" "${array}_2 user=bob"
	assert_contains "$asked" "$pair+1 with=$pair+0 user=bob"
	assert_equal "$(grep interactive=1 <<<"$asked" | grep -o 'user=\w*')" \
		user=carol
	assert_contains "$asked" '4: never started'

	for form in --parsable2 --parsable --json; do
		TZ=America/Lima sacct --allusers --duplicates --starttime=now-1hour \
			--endtime=now+60 --format=ALL "$form" >"$BATS_TEST_TMPDIR/dump"
		dumped=$(TZ=America/Lima read_history "$BATS_TEST_TMPDIR/dump")
		# JSON gives the tasks that wait as a mask.
		assert_equal "${dumped/0x1E/1-4}" "$asked"
	done
}

@test "a failure of sacct is reported in its own words" {
	cluster_start --nodes 1 --plugins none
	run -1 read_history
	assert_contains "$output" 'sacct failed with status 1: '
	assert_contains "$output" 'accounting storage is disabled'
}
