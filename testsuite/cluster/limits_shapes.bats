#!/usr/bin/env bats
# A hard limit holds whatever the job's shape, and whatever becomes of it.

load queues

@test "an array stops at the limit, or at its throttle" {
	quick_cluster --coppice 'Limit=Running User=* Max=jobs=3'
	plain=$(submit alice --array=1-8)
	submit bob --array=1-8%2
	wait_for prints 5 count_started
	wait_for_reason "${plain}_8" 'QueueUserLimit*'
	scancel "${plain}_1"
	wait_to_start "${plain}_4"
	let_both_schedulers_run
	assert_equal "$(count_started -u alice) $(count_started -u bob)" '3 2'
	assert_equal "$(squeue -h -u bob -t PD -o %r)" JobArrayTaskLimit
}

@test "a heterogeneous job starts only when all of it fits" {
	cluster_start --conf SchedulerParameters=bf_interval=1 \
		--coppice 'Limit=Running User=alice Max=cpu=4'
	first=$(submit alice)
	wait_to_start "$first"
	whole=$(submit alice -n2 : -n2)
	wait_for_reason "$whole+0" 'QueueUserLimit*'
	wait_to_start "$(submit bob)"
	let_both_schedulers_run
	assert_equal "$(count_started -u alice)" 1
	end_job "$first"
	wait_for prints 2 count_started -u alice
	assert_equal "$(job_field "$whole" RestartCnt | sort -u)" 0
}

@test "--exclusive is charged every CPU and GPU, and --mem=0 all the memory" {
	quick_cluster --gpus 2 --coppice 'Limit=Running User=alice Max=cpu=7
Limit=Running User=bob Max=gres/gpu=3
Limit=Running User=carol Max=mem=7000'
	submit alice --array=1-2 --exclusive
	submit bob --array=1-2 --exclusive
	submit carol --array=1-2 --mem=0
	wait_for prints 3 count_started
	let_both_schedulers_run
	assert_equal "$(count_started)" 3
	wait_to_start "$(submit bob --gpus=1)"
	wait_for_reason "$(submit bob --gpus=1)" '*gres/gpu=3*'
}

@test "a whole-node job goes to a node that is small enough for its limit" {
	quick_cluster --conf 'NodeName=n[1-2] CPUs=16 RealMemory=4000 Weight=1
NodeName=n3 CPUs=4 RealMemory=4000 Weight=2' \
		--coppice 'Limit=Running User=alice Max=cpu=10'
	first=$(submit alice --exclusive)
	wait_to_start "$first"
	assert_equal "$(job_nodes "$first")" n3
	second=$(submit alice --exclusive)
	wait_for_reason "$second" 'QueueUserLimit*'
	wait_to_start "$(submit bob)"
	scancel "$first"
	wait_to_start "$second"
	assert_equal "$(job_nodes "$second")" n3
}

@test "CPUs are charged by the core" {
	quick_cluster --conf 'NodeName=n1 Sockets=1 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=4000' \
		--coppice 'Limit=Running User=* Max=cpu=5'
	submit alice --array=1-5
	wait_for prints 2 count_started
	let_both_schedulers_run
	assert_equal "$(count_started)" 2
}

@test "a job that names no type of GPU is held to the limit on the type it gets" {
	cluster_start --conf 'NodeName=n1 CPUs=4 RealMemory=4000 Gres=gpu:a100:4 Weight=1
NodeName=n2 CPUs=4 RealMemory=4000 Gres=gpu:t4:1 Weight=2' \
		--coppice 'Limit=Running User=* Max=gres/gpu:a100=1'
	array=$(submit alice --array=1-3 --gpus=1)
	wait_for_reason "${array}_3" '*gres/gpu:a100=1*'
	assert_equal "$(count_started -w n1) $(count_started -w n2)" '1 1'
}

@test "a range of nodes shrinks to fit" {
	quick_cluster --nodes 12 --coppice 'QueueName=small Users=carol MaxPerJob=node=2
QueueName=rest Users=*
Limit=Running User=alice Max=node=3
Limit=Running User=bob Max=cpu=17'
	for expected in alice:3 bob:4 carol:2; do
		job=$(submit "${expected%:*}" -N2-6 --exclusive)
		wait_to_start "$job"
		assert_equal "$(job_field "$job" NumNodes)" "${expected#*:}"
	done
}

@test "a node that several of an owner's jobs share counts once" {
	quick_cluster --conf 'PartitionName=main Nodes=ALL Default=YES LLN=YES' \
		--coppice 'Limit=Running User=alice Max=node=1'
	array=$(submit alice --array=1-5)
	wait_for_reason "${array}_5" 'QueueUserLimit*node=1*'
	assert_equal "$(count_started)" 4
	assert_equal "$(squeue -h -t R -o %N | sort -u | wc -l)" 1
	wait_to_start "$(submit bob)"
}

@test "srun and salloc wait for a limit like any job" {
	cluster_start --coppice 'Limit=Running User=* Max=jobs=1'
	first=$(submit alice)
	wait_to_start "$first"
	as_user alice srun touch ran-srun 3>&- &
	as_user alice salloc touch ran-salloc 3>&- &
	wait_for_reason $((first + 1)) 'QueueUserLimit*'
	wait_for_reason $((first + 2)) 'QueueUserLimit*'
	end_job "$first"
	wait_for as_user alice test -e ran-srun -a -e ran-salloc
}

@test "a job in a reservation counts for limits, and not for ceilings" {
	quick_cluster --coppice 'QueueName=a Users=* MaxCapacity=cpu=1
Limit=Running User=* Max=cpu=4'
	scontrol create reservation Reservation=r Users=alice Nodes='n[1-2]' \
		StartTime=now Duration=60
	array=$(submit alice --reservation=r --array=1-3 -n2)
	wait_for_reason "${array}_3" 'QueueUserLimit*'
	assert_equal "$(count_started)" 2
}

@test "a job that is requeued or shrunk gives back what it held" {
	cluster_start --coppice 'Limit=Running User=* Max=node=2'
	first=$(submit alice -N2 --exclusive)
	second=$(submit alice --exclusive)
	third=$(submit alice --exclusive)
	wait_for_state "$first" RUNNING
	wait_for_reason "$second" 'QueueUserLimit*'
	as_user alice scontrol update "JobId=$first" NumNodes=1
	wait_to_start "$second"
	reason_is "$third" 'QueueUserLimit*'
	scontrol requeue "$first"
	wait_to_start "$third"
	scontrol update "JobId=$first" StartTime=now
	wait_for_reason "$first" 'QueueUserLimit*'
}

@test "a suspended job does not count, and resumes only within the limit" {
	cluster_start --nodes 2 --coppice 'Limit=Running User=* Max=jobs=1'
	first=$(submit alice -w n1)
	second=$(submit alice -w n2)
	wait_for_state "$first" RUNNING
	scontrol suspend "$first"
	wait_for_state "$second" RUNNING
	refute scontrol resume "$first"
	state_is "$first" SUSPENDED
	end_job "$second"
	scontrol resume "$first"
	wait_for_reason "$(submit alice)" 'QueueUserLimit*'
}

@test "use is counted again after a crash" {
	cluster_start --gpus a100:2 --coppice 'Limit=Running User=* Max=gres/gpu=3'
	wait_for_state "$(submit alice --exclusive)" RUNNING
	cluster_reconfigure
	controller_restart KILL
	wait_for_reason "$(submit alice --gpus=2)" 'QueueUserLimit*'
	wait_to_start "$(submit alice --gpus=1)"
}

@test "a job that may not join another queue's job is left running" {
	quick_cluster --nodes 2 --coppice 'QueueName=a Accounts=a
		QueueName=b Users=*' \
		--conf SchedulerParameters=batch_sched_delay=0,permit_job_expansion
	taker=$(submit alice -A a -w n1 -t10)
	wait_to_start "$taker"
	giver=$(submit alice -w n2 -t10 "--dependency=expand:$taker")
	wait_to_start "$giver"
	update_refused 'has another queue' alice "$giver" NumNodes=0
	holds_for 2 has_started "$giver"
}
