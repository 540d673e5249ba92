#!/usr/bin/env bats
# Living with what a site already has: accounting, Lua plugins, configless
# clients, a controller that is not root.

load queues

sacct_field() {
	sacct --noheader --parsable2 --allocations --duplicates --jobs="$1" \
		--format="$2" | head -n 1
}

@test "association and QOS limits and multifactor priority still apply" {
	quick_cluster --nodes 1 --accounting --conf 'AccountingStorageEnforce=limits,qos
PriorityType=priority/multifactor
PriorityWeightQOS=1000' --coppice 'QueueName=a Users=* Capacity=100%'
	sacctmgr -i add qos high priority=10 MaxJobsPerUser=1
	sacctmgr -i add qos low
	sacctmgr -i add account lab
	sacctmgr -i add user alice account=lab qos=low defaultqos=low MaxJobs=1
	sacctmgr -i add user bob account=lab qos=low,high defaultqos=low
	wait_for submit bob --test-only --qos=high
	first=$(submit alice -n2)
	wait_for_reason "$(submit alice)" AssocMaxJobsLimit
	wait_to_start "$first" "$(submit bob -n2)"
	older=$(submit bob -n2)
	urgent=$(submit bob -n2 --qos=high)
	scancel --state=PENDING --user=alice
	end_job "$first"
	wait_to_start "$urgent"
	state_is "$older" PENDING
	wait_for_reason "$(submit bob --qos=high)" QOSMaxJobsPerUserLimit
}

@test "sacct shows a job's queue, and for whom it was preempted" {
	quick_cluster --nodes 1 --accounting --coppice 'ReclaimAfter=0 GraceTime=0
QueueName=owner Users=alice Capacity=100%
QueueName=guest Users=*'
	victim=$(submit bob --exclusive)
	wait_to_start "$victim"
	owner=$(submit alice --exclusive)
	words='coppice:queue=owner coppice:standing=guaranteed'
	wait_for prints "$words" job_field "$owner" Admin_Comment
	end_job "$owner"
	wait_for prints "$words" sacct_field "$owner" AdminComment
	wait_for prints PREEMPTED sacct_field "$victim" State
	assert_contains "$(sacct_field "$victim" AdminComment)" \
		"coppice:standing=borrowed coppice:preempted=for:$owner,queue:owner,"
}

write_job_submit_lua() {
	cat >"$CLUSTER_ETC/job_submit.lua" <<-'END'
		function slurm_job_submit(job, partitions, uid)
			if job.name == "banned" then return slurm.ERROR end
			if job.name == "moved" then job.account = "lab" end
			job.admin_comment = "seen"
			return slurm.SUCCESS
		end
		function slurm_job_modify(job, record, partitions, uid)
			return slurm.SUCCESS
		end
	END
}

@test "a site's job_submit/lua works before ours or after it" {
	for order in lua,coppice coppice,lua; do
		cluster_create --conf "JobSubmitPlugins=$order" \
			--coppice 'QueueName=lab Accounts=lab
QueueName=rest Users=*'
		write_job_submit_lua
		cluster_boot
		refute submit alice -J banned
		assert_contains "$(job_field "$(submit alice -J moved)" Admin_Comment)" \
			'seen coppice:queue=lab'
		goes_to rest alice
	done
}

write_burst_buffer_lua() {
	local name
	echo Directive=BB >"$CLUSTER_ETC/burst_buffer.conf"
	{
		echo 'function slurm_bb_get_status() return slurm.SUCCESS, "all is well" end'
		for name in pools job_process real_size paths test_data_in test_data_out; do
			echo "function slurm_bb_$name() return slurm.SUCCESS end"
		done
		for name in setup data_in pre_run post_run data_out job_teardown; do
			echo "function slurm_bb_$name(job)
				io.open('$CLUSTER_SCRATCH/$name-' .. job, 'w'):close()
				return slurm.SUCCESS
			end"
		done
	} >"$CLUSTER_ETC/burst_buffer.lua"
}

@test "a site's burst_buffer/lua stages a job once its queue lets it start" {
	cluster_create --conf SchedulerParameters=batch_sched_delay=0,bf_interval=1 \
		--coppice 'BurstBufferType=burst_buffer/lua
Limit=Running User=* Max=jobs=1'
	write_burst_buffer_lua
	cluster_boot
	first=$(submit alice)
	wait_to_start "$first"
	job=$(printf '#!/bin/sh\n#BB stage\ntrue\n' | as_user alice sbatch --parsable)
	wait_for_reason "$job" 'QueueUserLimit*'
	let_both_schedulers_run
	refute test -e "$CLUSTER_SCRATCH/setup-$job"
	end_job "$first"
	wait_for -t 60 test -e "$CLUSTER_SCRATCH/job_teardown-$job"
	for stage in setup data_in pre_run post_run data_out; do
		test -e "$CLUSTER_SCRATCH/$stage-$job"
	done
	state_is "$job" COMPLETED
	assert_contains "$(scontrol show bbstat)" 'all is well'
	assert_contains "$(coppice status)" default
}

@test "configless clients submit, and see the queues" {
	quick_cluster --tree 2 --conf SlurmctldParameters=enable_configless \
		--coppice 'QueueName=a Users=*
Limit=Running Max=jobs=0'
	configless=(env -u SLURM_CONF SLURM_CONF_SERVER=127.0.0.1:6817)
	# A client's first request goes to munge's usual socket: the sandbox's own.
	mkdir -p /run/munge
	ln -sf "$SANDBOX_DIR/munge/socket" /run/munge/munge.socket.2
	job=$("${configless[@]}" sbatch --parsable --wrap true)
	wait_for_reason "$job" 'QueueLimit*'
	assert_contains "$("${configless[@]}" coppice why "$job")" coppice.conf:2
	rm -r /run/munge
}

@test "a controller that is not root keeps limits, reclaims and saves its policy" {
	cluster_create --nodes 1 --conf SlurmUser=erin --coppice 'ReclaimAfter=0 GraceTime=0
QueueName=owner Users=alice Capacity=100%
QueueName=guest Users=*'
	chown erin "$CLUSTER_DIR"/{state,log,run}
	cluster_boot
	assert_equal "$(stat -c %U "/proc/$(controller_pid)/task")" erin
	wait_to_start "$(submit bob --exclusive)"
	wait_to_start "$(submit alice --exclusive)"
	test -s "$CLUSTER_DIR/state/coppice_policy"
}
