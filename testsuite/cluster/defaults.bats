#!/usr/bin/env bats
# What a job leaves out or leaves blank, and Slurm or its queue fills in.

load queues

# has_time LIMIT USER [SBATCH-OPTION...]
has_time() {
	local limit=$1 job
	shift
	job=$(submit "$@" --hold) &&
		assert_equal "$(job_field "$job" TimeLimit)" "$limit"
}

@test "a job with no time is judged by the one that Slurm's limits give it" {
	quick_cluster --accounting --coppice 'QueueName=usual Accounts=usual DefaultTime=02:00:00
QueueName=brief Accounts=brief MaxTime=10
QueueName=long Accounts=picky MinTime=120
QueueName=week Users=* MaxTime=7-0'
	sacctmgr -i add qos half MaxWall=30 Flags=DenyOnLimit
	sacctmgr -i add qos part MaxWall=45
	sacctmgr -i add account a,usual,brief,picky
	sacctmgr -i add user alice account=a,usual,brief,picky defaultaccount=a \
		MaxWall=60 qos=normal,half defaultqos=normal
	sacctmgr -i add user bob account=a MaxTRESMins=cpu=100 qos=half defaultqos=half
	sacctmgr -i add user carol account=a
	cluster_set AccountingStorageEnforce=limits,qos \
		'PartitionName=main Nodes=ALL Default=YES
PartitionName=ruled Nodes=ALL QOS=part'
	controller_restart
	has_time 1:00:00 alice
	has_time 30:00 alice --qos=half
	has_time 45:00 alice -p ruled
	has_time 45:00 alice -p main,ruled
	has_time 1:00:00 alice --account= --qos=
	has_time 1:00:00 alice -A usual
	has_time 10:00 alice -A brief
	has_time 25:00 bob -n4
	has_time 7-00:00:00 carol
	goes_to week alice -A picky
}

@test "windows and BorrowMaxTime see the time that MaxWall gives" {
	quick_cluster --accounting --coppice "WindowName=outage Dedicated=YES Start=$(date -d '+3 hours' +%FT%T) End=$(date -d '+4 hours' +%FT%T)
QueueName=a Users=* BorrowMaxTime=02:00:00"
	sacctmgr -i add account a
	sacctmgr -i add user alice account=a MaxWall=60
	cluster_set AccountingStorageEnforce=limits
	controller_restart
	wait_to_start "$(submit alice)"
	wait_for as_user alice srun --immediate true
}

@test "a default WCKey matches" {
	quick_cluster --accounting --conf TrackWCKey=YES \
		--coppice 'QueueName=blue WCKeys=blue
QueueName=rest Users=*'
	sacctmgr -i add account a
	sacctmgr -i add user alice account=a wckey=blue,red defaultwckey=blue
	controller_restart
	goes_to blue alice
	goes_to blue alice --wckey=
	goes_to rest alice --wckey=red
	goes_to rest bob
}

@test "a route queue's MaxTime leaves a job's time to the queue that takes it" {
	quick_cluster --coppice 'QueueName=entry Users=* Route=quick,slow MaxTime=2-00:00:00
QueueName=quick MaxTime=60 MaxPerJob=cpu=1
QueueName=slow'
	goes_to quick alice
	has_time 1:00:00 alice
	goes_to slow alice -n2
	has_time 2-00:00:00 alice -n2
	refused 'queue entry has MaxTime' alice -t 3-0
}

@test "a job with only --time-min passes over a queue that is too short for it" {
	quick_cluster --coppice 'QueueName=entry Users=* Route=quick,slow
QueueName=quick MaxTime=60
QueueName=slow MaxTime=2-00:00:00'
	goes_to quick alice --time-min=60
	goes_to slow alice --time-min=61
	has_time 2-00:00:00 alice --time-min=61
	refused 'queue slow has MaxTime' alice --time-min=3-0
}

@test "a queue's time gives way to the deadline of a job with no --time" {
	quick_cluster --coppice 'QueueName=capped Users=alice MaxTime=7-00:00:00
QueueName=usual Users=bob DefaultTime=1-00:00:00'
	for user in alice bob; do
		job=$(submit "$user" --deadline=now+2hours)
		wait_to_start "$job"
		[[ $(job_field "$job" TimeLimit) =~ ^(2:00|1:5[0-9]):00$ ]]
	done
	job=$(submit bob --deadline=now+3days)
	assert_equal "$(job_field "$job" TimeLimit)" 1-00:00:00
}

@test "an empty --nodelist is no list" {
	quick_cluster --tree 2
	wait_to_start "$(submit alice --nodelist=)" "$(submit alice --nodelist= -N2)"
	job=$(submit alice --nodelist= --ntasks-per-node=2 -n4 --exclude=)
	wait_to_start "$job"
	assert_equal "$(job_field "$job" NumNodes)" 2
	assert_equal "$(as_user alice srun --nodelist= echo ran)" ran
	as_user alice salloc --nodelist= true
}

@test "an empty --nodelist is no list to the topology plugin alone" {
	quick_cluster --tree 2 --plugins topology
	wait_to_start "$(submit alice --nodelist= -N2)"
}

@test "other empty options leave room for the queue's defaults" {
	quick_cluster --tree 2 --conf 'PartitionName=main Nodes=n[1-2] Default=YES
PartitionName=other Nodes=n[3-4]' \
		--coppice 'QueueName=a Users=* DefaultPartition=other'
	job=$(submit alice --partition= --reservation= --account= --qos= \
		--nodelist= --exclude= --constraint= --comment=)
	wait_to_start "$job"
	assert_equal "$(job_field "$job" Partition)" other
}
