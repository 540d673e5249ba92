#!/usr/bin/env bats
# The classes guaranteed and idle, and how a user might try to game them.

load teams

SAFE=--comment=class=guaranteed
IDLE=--comment=class=idle

quick_backfill() {
	echo SchedulerParameters=batch_sched_delay=0,bf_interval=1
}

@test "the class guaranteed waits for the guarantee, though nodes are idle" {
	start "$TWO_TEAMS"
	array=$(submit alice -A a --exclusive --array=1-3 $SAFE)
	wait_for_standing guaranteed "${array}_1" "${array}_2"
	wait_for_reason "${array}_3" 'QueueGuarantee: *a is guaranteed cpu=8*'
	refused_with QueueGuarantee grab srun -A a $SAFE true
	borrower=$(occupy bob -A a --exclusive)
	end_job "${array}_1"
	wait_for_standing guaranteed "${array}_3"
	wait_for_standing borrowed "$borrower"
}

@test "a job that could never fit is refused if it asks, and else is normal" {
	start "$TWO_TEAMS
Class=guaranteed Users=bob"
	refused_with 'needs cpu=12, and a is guaranteed cpu=8' \
		submit alice -A a -N3 --exclusive $SAFE
	refused_with 'needs cpu=12' \
		submit alice -A a $SAFE -N2 --exclusive : -A a --exclusive $SAFE
	held=$(submit alice -A a --exclusive --hold $SAFE)
	refused_with 'must fit' as_user alice scontrol update "JobId=$held" NumNodes=3
	job=$(occupy bob -A a -N3 --exclusive)
	wait_for_standing borrowed "$job"
	refute word_of "$job" class
}

@test "the class guaranteed is charged its real size" {
	start "QueueName=a Accounts=a Capacity=cpu=4
QueueName=b" --conf 'NodeName=n1 CPUs=2 RealMemory=4000
NodeName=n2 CPUs=8 RealMemory=4000'
	occupy alice -A a --exclusive $SAFE
	second=$(submit alice -A a --exclusive $SAFE)
	wait_for_reason "$second" 'QueueGuarantee*'
	holds_for 3 state_is "$second" PENDING
}

@test "the class guaranteed is safe from an express job, and is no guest" {
	start "ExpressPriority=1
QueueName=a Accounts=a Capacity=100%
QueueName=x Accounts=x Priority=1
QueueName=o Accounts=o OwnNodes=n2" --nodes 2
	job=$(occupy alice -A a $SAFE)
	assert_equal "$(job_nodes "$job")" n1
	refute submit alice -A a --nodelist=n2 $SAFE
	assert_blocked "$(submit bob -A x --exclusive)" \
		'blocked by jobs of the class guaranteed in a'
}

@test "the class guaranteed takes its own queue's borrower" {
	start "$TWO_TEAMS"
	wide=$(occupy bob -A a -N3 --exclusive)
	occupy carol -A b --exclusive
	assert_harmless "$(submit bob -A a --exclusive)"
	assert_served "$(submit alice -A a --exclusive $SAFE)" "$wide"
	assert_grounds "$wide" own-borrowing
}

@test "Interactive matches srun and salloc, for a class and for a queue" {
	start 'QueueName=shell Interactive=YES Capacity=50%
QueueName=batch Interactive=NO Capacity=50%
Class=guaranteed Interactive=YES'
	batch=$(occupy alice)
	as_user alice salloc --no-shell --job-name=shell
	shell=$(squeue --noheader --name=shell --format=%i)
	wait_for prints guaranteed word_of "$shell" class
	controller_restart
	assert_equal "$(word_of "$shell" queue)" shell
	assert_equal "$(word_of "$shell" class)" guaranteed
	assert_equal "$(word_of "$batch" queue)" batch
	refute word_of "$batch" class
}

@test "an idle job goes before any borrower, and for any job" {
	start "$ALL_OWNED" --nodes 2
	idle=$(occupy alice -A own --exclusive --no-requeue $IDLE)
	wait_for_standing idle "$idle"
	wait_for_age "$idle" 2
	occupy bob --exclusive
	assert_served "$(submit carol --exclusive)" "$idle"
	assert_grounds "$idle" idle
}

@test "an idle job starts last, never claims, and uses no guarantee" {
	start "$TWO_TEAMS" --nodes 2
	first=$(occupy bob -A b --exclusive)
	second=$(occupy bob -A b --exclusive)
	idle=$(submit alice -A a --exclusive $IDLE)
	normal=$(submit bob -A b --exclusive)
	assert_harmless "$idle"
	end_job "$first"
	wait_for_start "$normal"
	end_job "$second"
	wait_for_standing idle "$idle"
	end_job "$normal"
	wait_for_standing guaranteed "$(occupy alice -A a --exclusive)"
}

@test "an idle job counts for limits" {
	start "$TWO_TEAMS
Limit=Running User=* Max=jobs=1"
	occupy alice -A a $IDLE
	wait_for_reason "$(submit alice -A a)" 'QueueUserLimit*'
}

@test "a job has a class in each partition, and keeps that where it starts" {
	start 'QueueName=a Users=* Capacity=100%
Class=idle Partitions=scavenger' --nodes 2 \
		--conf 'PartitionName=main Nodes=n1 Default=YES
PartitionName=scavenger Nodes=n[1-2]'
	first=$(occupy alice -p main,scavenger --exclusive)
	second=$(occupy alice -p main,scavenger --exclusive)
	wait_for_standing guaranteed "$first"
	wait_for_standing idle "$second"
	end_job "$first"
	idle=$(occupy alice -p scavenger --exclusive)
	assert_served "$(submit bob --exclusive)" "$idle"
}

@test "no comment raises the class of a line, or that of a running job" {
	start "$TWO_TEAMS
Class=idle Users=alice" --nodes 2
	lined=$(occupy alice -A a --exclusive $SAFE)
	own=$(occupy bob -A a --exclusive $IDLE)
	refused_with 'keeps its class, which is idle' \
		as_user bob scontrol update "JobId=$own" Comment=class=guaranteed
	as_user bob scontrol update "JobId=$own" Comment=plain
	controller_restart
	wait_for_standing idle "$lined" "$own"
	assert_served "$(submit carol -A b -N2 --exclusive)" "$lined" "$own"
}

@test "a waiting job changes its class with its comment" {
	start "$TWO_TEAMS"
	job=$(submit alice -A a --hold $IDLE)
	wait_for prints idle word_of "$job" class
	as_user alice scontrol update "JobId=$job" Comment=class=guaranteed
	wait_for prints guaranteed word_of "$job" class
}

@test "one guaranteed component does not shield a heterogeneous job" {
	start "$TWO_TEAMS" --conf "$(quick_backfill)"
	job=$(submit alice -A a --exclusive $SAFE : -A a -N3 --exclusive \
		--comment=class=normal)
	wait_for_start "$job"
	assert_served "$(submit bob -A b --exclusive)" "$job"
}

@test "a heterogeneous job of the class guaranteed starts whole, and stays so" {
	start "$TWO_TEAMS" --conf "$(quick_backfill)"
	job=$(submit alice -A a --exclusive $SAFE : -A a --exclusive $SAFE)
	wait_for_standing guaranteed "$((job + 1))"
	assert_equal "$(word_of "$((job + 1))" class)" guaranteed
}

@test "a word that is no class or interval is named, and refuses no job" {
	start "$TWO_TEAMS"
	run -0 submit alice -A a --comment=class=CS101
	assert_contains "$output" 'class=CS101 in the comment is ignored'
	run -0 submit alice -A a --comment=checkpoint=/data/last
	assert_contains "$output" 'checkpoint=/data/last in the comment is ignored'
}

@test "Class=idle QOS=low goes by the QOS that slurmdbd gives" {
	start "$TWO_TEAMS
Class=idle QOS=low" --accounting --conf AccountingStorageEnforce=qos
	sacctmgr -i add qos low
	sacctmgr -i add account a
	sacctmgr -i add user alice account=a qos=low,normal defaultqos=low
	wait_for submit alice --test-only
	wait_for_standing idle "$(occupy alice)"
	wait_for_standing guaranteed "$(occupy alice --qos=normal)"
}

@test "a job that leaves its reservation is safe only if it fits" {
	start "$TWO_TEAMS"
	scontrol create reservation ReservationName=r StartTime=now \
		Duration=60 Nodes='n[1-3]' Users=alice
	job=$(submit alice -A a -N3 --exclusive --reservation=r --hold $SAFE)
	as_user alice scontrol update "JobId=$job" TimeLimit=30
	scontrol release "$job"
	wait_for_standing guaranteed "$job"
	controller_restart
	holds_for 3 prints guaranteed word_of "$job" class
	as_user alice scontrol update "JobId=$job" Reservation=
	scontrol delete ReservationName=r
	wait_for_standing borrowed "$job"
	assert_served "$(submit bob -A b -N2 --exclusive)" "$job"
}

@test "running jobs that a new line makes guaranteed must fit together" {
	start "$TWO_TEAMS" --nodes 2
	first=$(occupy alice -A a --exclusive)
	second=$(occupy alice -A a --exclusive)
	echo Class=guaranteed >>"$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
	coppice reroute
	assert_equal "$(word_of "$first" class)" guaranteed
	assert_served "$(submit bob -A b --exclusive)" "$second"
}

@test "a job that started beyond its guarantee under Mode=Report is normal" {
	start "Mode=Report
$TWO_TEAMS"
	job=$(occupy alice -A a -N3 --exclusive $SAFE)
	wait_for_standing borrowed "$job"
	refute word_of "$job" class
}

@test "every component of a batch job gets the defaults of a batch queue" {
	start 'QueueName=shell Interactive=YES DefaultTime=00:05:00
QueueName=batch Interactive=NO DefaultTime=01:00:00'
	job=$(submit alice --hold -n1 : -n1)
	assert_equal "$(job_field "$((job + 1))" TimeLimit)" 1:00:00
}

@test "a job that asks for any GPU claims the type that its queue is guaranteed" {
	start 'QueueName=a Accounts=a Capacity=gres/gpu:a100=2
QueueName=b Accounts=b Capacity=100%' --conf 'GresTypes=gpu
NodeName=n1 CPUs=4 RealMemory=4000 Gres=gpu:a100:4
NodeName=n2 CPUs=4 RealMemory=4000 Gres=gpu:t4:4'
	borrower=$(occupy bob -A b --gpus=a100:4)
	assert_served "$(submit alice -A a --gpus=2 $SAFE)" "$borrower"
}

@test "a job of the class guaranteed resumes only within its guarantee" {
	start "$TWO_TEAMS"
	paused=$(occupy alice -A a -N2 --exclusive --comment=class=guaranteed)
	scontrol suspend "$paused"
	later=$(occupy bob -A a --exclusive --comment=class=guaranteed \
		--exclude="$(job_nodes "$paused")")
	refute scontrol resume "$paused"
	log_has "coppice: JobId=$paused stays suspended: .*guarantee"
	end_job "$later"
	scontrol resume "$paused"
	wait_for_state "$paused" RUNNING
}
