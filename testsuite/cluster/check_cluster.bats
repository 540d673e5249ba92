#!/usr/bin/env bats
# What "coppice check" learns from slurmctld and slurmdbd.

load queues

# warnings POLICY [USER]: those that check gives for it
warnings() {
	local file=$CLUSTER_SCRATCH/c.conf result
	printf '%s\n' "$1" >"$file"
	result=$(as_user "${2:-root}" coppice check --json -f "$file" 2>/dev/null) ||
		return
	jq -r '.warnings[]' <<<"$result" | sed "s|^$CLUSTER_SCRATCH/||"
}

# advised_line POLICY
advised_line() {
	warnings "$1" | grep -o 'PoolName=.*'
}

# The preemptor has ended; $low is still suspended, and counts in $TICKS.
strand_a_job() {
	TICKS=$CLUSTER_SCRATCH/ticks
	quick_cluster --nodes 1 --plugins none --coppice 'QueueName=all Users=*' \
		--conf 'PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
PartitionName=low Nodes=ALL Default=YES PriorityTier=1
PartitionName=high Nodes=ALL PriorityTier=2
PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE'
	low=$(as_user bob sbatch --parsable --output="$TICKS" -c4 "$@" \
		--wrap 'while sleep 0.2; do echo; done')
	wait_for test -s "$TICKS"
	high=$(submit alice -p high -c4)
	wait_for_state "$low" SUSPENDED
	refute grep suspended <<<"$(warnings 'QueueName=all Users=*')"
	cluster_set "PluginDir=$COPPICE_PREFIX/lib/slurm-coppice:$SLURM_PLUGIN_DIR" \
		JobSubmitPlugins=coppice BurstBufferType=burst_buffer/coppice \
		PreemptType=preempt/coppice PreemptMode=REQUEUE
	controller_restart
	end_job "$high"
}

has_more_ticks_than() {
	(($(wc -l <"$TICKS") > $1))
}

@test "amounts above what a pool shares out get a warning with the sums" {
	cluster_start --nodes 4 --gpus a100:2,t4:1 --conf Licenses=x:3
	assert_equal "$(warnings 'QueueName=a Users=alice Capacity=gres/gpu=6,license/x=1
QueueName=b Users=bob Capacity=gres/gpu:a100=6,license/x=2,cpu=16')" ''
	assert_equal "$(warnings 'QueueName=a Users=alice Capacity=gres/gpu=6
QueueName=b Users=bob Capacity=gres/gpu=7')" \
		'c.conf:2: in pool main, the Capacity amounts of gres/gpu add up to 13 (a 6 + b 7), but the pool shares out only 12, so they are cut'
	said=$(warnings 'QueueName=a Users=* Capacity=gres/gpu:t4=5,license/x=4,mem=20G')
	for part in 'gres/gpu:t4 add up to 5 .* only 4,' 'license/x .* only 3,' \
		'mem add up to 20G .* only 16000M,'; do
		grep "$part" <<<"$said"
	done
}

@test "a node's GRES are counted with their sockets and suffixes" {
	cluster_start --conf GresTypes=gpu,bandwidth \
		--conf 'NodeName=n1 Sockets=3 CoresPerSocket=1 RealMemory=100 Gres=gpu:2,bandwidth:2K' \
		--gres "Name=gpu File=$SANDBOX_DIR/dev/gpu0 Cores=0
Name=gpu File=$SANDBOX_DIR/dev/gpu1 Cores=2
Name=bandwidth Count=2K Flags=CountOnly"
	assert_contains "$(sinfo -ho %G)" '(S:0,2)'
	assert_equal "$(warnings 'QueueName=a Users=* Capacity=gres/gpu=3,gres/bandwidth=2049' |
		grep -oP 'only \K\d+' | xargs)" '2 2048'
}

@test "amounts are held against a parent, a Share's pool and what OwnNodes leave" {
	cluster_start --nodes 4 --conf 'PartitionName=main Nodes=n[1-3] Default=YES
PartitionName=side Nodes=n4'
	scontrol update NodeName=n1 State=DRAIN Reason=test
	said=$(warnings 'QueueName=own Users=erin OwnNodes=n3
QueueName=p Capacity=50%
QueueName=p.a Users=alice Capacity=cpu=5
Share=p.a Partition=side Capacity=cpu=2
Share=own Partition=side Capacity=cpu=0')
	assert_equal "$said" \
		'c.conf:3: in pool main, the Capacity amounts of cpu add up to 5 (p.a 5), but queue p is guaranteed only 4, so they are cut'
}

@test "accounts, QOS and WCKeys that slurmdbd lacks are named, wherever they stand" {
	cluster_start --nodes 1 --accounting --conf TrackWCKey=yes
	sacctmgr -i add account vision
	sacctmgr -i add qos urgent
	sacctmgr -i add user alice account=vision wckey=grant
	assert_equal "$(warnings 'QueueName=a Accounts=Vision,root QOS=urgent WCKeys=grant
QueueName=b Accounts=* DenyAccounts=vision
Limit=Running Account=* Max=jobs=1')" ''
	assert_equal "$(warnings 'QueueName=a Accounts=visoin QOS=urgnet
Match=a WCKeys=grnat Accounts=visoin
QueueName=b Users=* AllowAccounts=allowed DenyAccounts=denied DenyUsers=nouser
Limit=Running Account=limited Max=jobs=1
Limit=Running Group=nosuchgroup Max=jobs=1' | sort)" \
		'c.conf:1: unknown QOS urgnet; did you mean urgent?
c.conf:1: unknown account visoin; did you mean vision?
c.conf:2: unknown WCKey grnat; did you mean grant?
c.conf:3: unknown account allowed
c.conf:3: unknown account denied
c.conf:3: unknown user nouser
c.conf:4: unknown account limited
c.conf:5: unknown group nosuchgroup'
}

@test "an account that cannot be looked up is not called unknown" {
	policy='QueueName=a Accounts=vision Users=nouser'
	cluster_start --nodes 1 --accounting
	sacctmgr -i add account vision,speech
	sacctmgr -i add user bob account=speech
	assert_equal "$(warnings 'QueueName=a Accounts=visoin' bob)" \
		'c.conf:1: unknown account visoin; did you mean vision?'
	echo PrivateData=accounts,users >>"$CLUSTER_ETC/slurmdbd.conf"
	sacctmgr reconfigure
	wait_for prints 'c.conf:1: unknown user nouser
slurmdbd lists every account only to operators, so some were not checked' \
		warnings "$policy" bob
	kill -KILL "$(_daemon_pid slurmdbd)"
	assert_equal "$(warnings "$policy")" 'c.conf:1: unknown user nouser
slurmdbd did not answer, so accounts, QOS and WCKeys were not checked'
}

@test "without slurmdbd, any account will do" {
	cluster_start --nodes 1
	assert_equal "$(warnings 'QueueName=a Accounts=anything')" ''
}

@test "the line advised for overlapping partitions loads, and ends the warning" {
	cluster_start --nodes 5 --conf 'PartitionName=a Nodes=n[1-2] Default=YES
PartitionName=b Nodes=n[2-3]
PartitionName=c Nodes=n[3-4]
PartitionName=d Nodes=n5
PartitionName=e Nodes=n5'
	queue='QueueName=q Users=*'
	assert_equal "$(advised_line "$queue")" \
		$'PoolName=a Partitions=a,b,c\nPoolName=d Partitions=d,e'
	policy="PoolName=both Partitions=a,b ShareBy=cpu
PoolName=c ShareBy=mem
$queue
Share=q Partition=a Capacity=10%
Share=q Partition=c Capacity=20%"
	assert_contains "$(warnings "$policy")" \
		'in place of c.conf:1, c.conf:2, and without the Share at c.conf:5: PoolName=both Partitions=a,b,c ShareBy=cpu'
	said=$(warnings "$(sed '1d;2d;5d' <<<"$policy" && advised_line "$policy")")
	assert_equal "$said" ''
}

@test "a job that gang scheduling left suspended is named, with a command that works" {
	strand_a_job
	said=$(warnings 'QueueName=all Users=*' | grep suspended)
	assert_contains "$said" "scontrol resume $low "
	state_is "$low" SUSPENDED
	ticks=$(wc -l <"$TICKS")
	bash -c "${said#*run: }"
	wait_for_state "$low" RUNNING
	wait_for has_more_ticks_than "$ticks"
	scontrol suspend "$low"
	refute grep suspended <<<"$(warnings 'QueueName=all Users=*')"
	scontrol resume "$low"
	end_job "$low"
	# After a resume alone, the node would stay closed to this partition.
	wait_to_start "$(submit carol -p whole)"
}

@test "a stranded task of an array is named as that task" {
	strand_a_job --array=7
	assert_contains "$(warnings 'QueueName=all Users=*')" \
		"scontrol resume ${low}_7 "
}
