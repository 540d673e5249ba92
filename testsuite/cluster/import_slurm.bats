#!/usr/bin/env bats
# "coppice import slurm". import.bats compares what each sample gives.
# shellcheck disable=SC2154 # run sets stderr

load queues

SAMPLES=$TOP/testsuite/import

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

import() {
	"$COPPICE_PREFIX/bin/coppice" import slurm "$@"
}

# policy [FILE...]: the lines that are in force, each on one line
policy() {
	local text
	text=$(import "$@" 2>/dev/null) || return
	sed -z 's/\\\n *//g' <<<"$text" | grep -v -e '^#' -e '^$' -e ^Mode=
}

# refused MESSAGE FILE...
refused() {
	run -1 --separate-stderr import "${@:2}"
	assert_equal "$output" ''
	assert_contains "$stderr" "$1"
}

# Puts the running cluster under what it gives, with Coppice's preemption.
adopt_policy() {
	import | sed s/^Mode=Report/Mode=Reclaim/ >"$CLUSTER_ETC/coppice.conf"
	cluster_set PreemptType=preempt/coppice PreemptMode=REQUEUE
	controller_restart
	run -0 coppice check
	refute grep warning <<<"$output"
}

# running USER [SBATCH-OPTION...]: a job of a whole node that has started
running() {
	local job
	job=$(submit "$@" --exclusive) && wait_for_state "$job" RUNNING &&
		echo "$job"
}

@test "the offered lines load once their # is gone" {
	for site in condominium qos; do
		sed 's/^#\([A-Z]\)/\1/' "$SAMPLES/slurm-$site.conf" >offered
		grep -q '^QueueName=accounts\.' offered
		"$COPPICE_PREFIX/bin/coppice" check --offline -f offered
	done
	import "$SAMPLES/slurm-tiers/slurm.conf" "$SAMPLES/slurm-condominium/dump" |
		sed 's/^#\([A-Z]\)/\1/' >offered
	grep -q '^QueueName=tiers.accounts Capacity=1w Priority=20' offered
	"$COPPICE_PREFIX/bin/coppice" check --offline -f offered
}

@test "at random sites, the same jobs preempt the same others" {
	python3 "$BATS_TEST_DIRNAME/import_slurm_sites.py" \
		"$COPPICE_PREFIX/bin/coppice" 300
}

@test "CRLF, a byte order mark, letter case and the files' order change nothing" {
	for site in condominium qos listing; do
		mkdir "$site"
		files=()
		for file in "$SAMPLES/slurm-$site"/*; do
			files=("$site/${file##*/}" "${files[@]}")
			{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$file"; } >"${files[0]}"
		done
		import "${files[@]}" 2>/dev/null | diff -u "$SAMPLES/slurm-$site.conf" -
	done
	sed -E 's/(Part|Prio|Pree|Allow|Grace)[A-Za-z]*=/\L&/g; s/REQUEUE|OFF/\L&/' \
		"$SAMPLES/slurm-condominium/slurm.conf" >condominium/slurm.conf
	assert_equal "$(policy condominium/slurm.conf)" \
		"$(policy "$SAMPLES"/slurm-condominium/*)"
}

@test "an Include is read from beside slurm.conf, or from a file that is given" {
	site=$SAMPLES/slurm-condominium
	expected=$(policy "$site/slurm.conf")
	assert_contains "$expected" OwnPartition=chem
	sed 's|^Include |&/nowhere/|' "$site/slurm.conf" >copy
	refused 'copy:11: cannot read /nowhere/nodes.conf' copy
	assert_equal "$(policy "$site/nodes.conf" - <copy)" "$expected"
}

@test "preemption that cannot be known is named, and never made up" {
	run -0 --separate-stderr import "$SAMPLES/slurm-qos/slurm.conf"
	assert_contains "$stderr" 'slurm.conf:4: not carried over: PreemptType = preempt/qos: nobody preempts; give the output of "sacctmgr -P show qos" too'
	assert_contains "$output" 'QueueName=all Users=*'
	# Without the associations, jobs may have part_main, and that preempts nobody.
	run -0 policy "$SAMPLES"/slurm-qos/{slurm.conf,qos}
	refute grep Class= <<<"$output"
	assert_contains "$output" 'QueueName=tiers.low QOS=low Priority=-1'
}

@test "under preempt/qos, a partition's PreemptMode=OFF is named, and locks nobody out" {
	sed '/=astro N/s/$/ PreemptMode=OFF/' "$SAMPLES/slurm-qos/slurm.conf" >conf
	run -0 --separate-stderr import conf "$SAMPLES"/slurm-qos/{qos,associations}
	assert_contains "$stderr" 'it ignores the PreemptMode=OFF of astro'
	refute grep OwnPartition= <<<"$output"
}

@test "a malformed file is refused with its line" {
	conf=$SAMPLES/slurm-qos/slurm.conf
	head='Name|Preempt|PreemptMode|GraceTime'
	while IFS=@ read -r text message; do
		printf '%b\n' "${text/HEAD/$head}" >in
		refused "$message" "$conf" in
	done <<-'END'
		HEAD\nlow||cancel@in:2: there are 3 values for 4 headings
		HEAD\nnormal||later|0@in:2: QOS normal: PreemptMode = later: expected OFF
		HEAD\nnormal|||soon@in:2: QOS normal: GraceTime = soon:
		HEAD\na|b||\nb|a||@this leads back to the QOS itself
		HEAD\na#b|||@in:2: QOS a#b: this cannot be a name
		normal|0|00:00:00||cluster@in:1: expected the headings
		Name   Priority\n------ --------@in: these columns may be cut short
		Parent - 'lost'\nAccount - 'a'@in:2: account a: no earlier line has its account lost
		Account - 'a':Fairshare=some@in:1: account a: Fairshare = some: expected a whole number
		Account - 'a@in:1: a quote is not closed
		Acount - 'a'@in:1: expected Cluster, Parent, Account, User or QOS
		PartitionName=p Nodes=x1@in:1: partition p has x1, which no NodeName line defines
		a\0b@in: it has a NUL byte
	END
	refused 'give slurm.conf too' "$SAMPLES/slurm-qos/qos"
	echo PartitionName=cloud Nodes=ALL >in
	refused 'if all are dynamic, import with no file' in
	refused 'needs "scontrol show config"' "$SAMPLES/slurm-listing/partitions"
	SLURM_CONF=$PWD/none refused 'set SLURM_CONF, or name the files'
}

@test "the running cluster gives what its slurm.conf does, and what has changed since" {
	quick_cluster --plugins none --conf 'PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=main Nodes=n[3-4] Default=YES PriorityTier=5
PartitionName=chem Nodes=n[1-2] PriorityTier=5 AllowGroups=root Hidden=YES
PartitionName=low Nodes=ALL PreemptMode=CANCEL GraceTime=90'
	expected=$(policy "$SLURM_CONF")
	assert_contains "$expected" 'QueueName=chem Partitions=chem OwnPartition=chem'
	assert_equal "$(policy)" "$expected"
	assert_equal "$(as_user alice coppice import slurm 2>/dev/null)" "$(import)"
	scontrol create PartitionName=new Nodes=n4 PriorityTier=5
	assert_contains "$(policy)" 'QueueName=main Partitions=main,new'
	cluster_set PrivateData=partitions
	cluster_reconfigure
	run -1 as_user alice coppice import slurm
	assert_contains "$output" 'partitions may be hidden; run this as root'
	cluster_set MessageTimeout=1
	controller_stop
	refused 'cannot run scontrol show config'
	controller_start
}

@test "slurm.conf's odd corners are read as slurmctld reads them" {
	quick_cluster --nodes 5 --plugins none --conf 'PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=high Nodes=ALL PriorityTier=5 Default=YES
PartitionName=old Nodes=n1 Priority=3 PriorityTier=9
PartitionName=cluster Nodes=n2 PreemptMode=CLUSTER
PartitionName=gang Nodes=n3 PreemptMode=OFF,GANG
PartitionName=asleep Nodes=n4 PreemptMode=SUSPEND
PartitionName=slow Nodes=n5 GraceTime=010'
	assert_equal "$(import "$SLURM_CONF")" "$(import)"
	assert_contains "$(policy)" 'Class=idle Partitions=old,slow'
	run -0 --separate-stderr import
	assert_contains "$stderr" 'warning: scontrol show partitions: not carried over: partition asleep: PreemptMode = SUSPEND'
	assert_contains "$stderr" 'warning: scontrol show config: only roughly'
}

@test "after the switch, a second file gives the site's preemption again" {
	conf=$SAMPLES/slurm-tiers/slurm.conf
	sed -e 's|^PreemptType=.*|PreemptType=preempt/coppice|' \
		-e 's/^PreemptMode=.*/PreemptMode=REQUEUE/' "$conf" >slurm.conf
	echo PreemptType=preempt/partition_prio PreemptMode=SUSPEND,GANG >old
	refute grep Priority= <<<"$(policy slurm.conf)"
	assert_equal "$(policy slurm.conf old)" "$(policy "$conf")"
}

@test "what a count above FORCE:1, or a partition's PRIORITY, loses is named" {
	cat >slurm.conf <<-END
		PreemptType=preempt/partition_prio PreemptMode=SUSPEND,GANG
		NodeName=n[1-3]
		PartitionName=low Nodes=n[1-2] Shared=FORCE
		PartitionName=high Nodes=n1 PriorityTier=2 OverSubscribe=FORCE:2
		PartitionName=picky Nodes=n2 PriorityTier=2 PreemptMode=REQUEUE,PRIORITY
		PartitionName=apart Nodes=n3 OverSubscribe=FORCE:2
	END
	run -0 --separate-stderr import slurm.conf
	assert_contains "$stderr" "jobs of low and high will run on each other's CPUs"
	assert_contains "$stderr" 'jobs of low will be requeued, never suspended'
	assert_contains "$stderr" 'slurm.conf:5: not carried over: partition picky: PreemptMode'
}

@test "a site that requeues no job is told that a victim may be ended" {
	echo JobRequeue=0 >requeue.conf
	run -0 --separate-stderr import "$SAMPLES/slurm-tiers/slurm.conf" requeue.conf
	assert_contains "$stderr" 'partition med: its jobs are ended (JobRequeue=0), not suspended'
}

@test "a site with FORCE:1 is told to drop it, and then keeps its suspension" {
	quick_cluster --nodes 2 --conf 'PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
PartitionName=chem Nodes=n1 PriorityTier=10 AllowGroups=g1 OverSubscribe=FORCE:1
PartitionName=apart Nodes=n2 OverSubscribe=FORCE:1
PartitionName=low Nodes=n1 Default=YES OverSubscribe=FORCE:1'
	import | sed s/^Mode=Report/Mode=Reclaim/ >"$CLUSTER_ETC/coppice.conf"
	grep 'set OverSubscribe=NO in place of FORCE:1 on chem' "$CLUSTER_ETC/coppice.conf"
	run -0 coppice check
	assert_contains "$output" 'partition low has OverSubscribe=FORCE, so under preempt/coppice its jobs run on the CPUs of jobs of chem'
	assert_contains "$output" 'partition apart has OverSubscribe=FORCE:1, so preempt/coppice cannot suspend'

	sed -i s/FORCE:1/NO/ "$SLURM_CONF"
	cluster_set PreemptType=preempt/coppice PreemptMode=REQUEUE
	controller_restart
	refute grep warning <<<"$(coppice check 2>&1)"
	guest=$(submit carol -c4 --mem=100)
	wait_to_start "$guest"
	wait_to_start "$(submit alice -p chem -c4 --mem=100)"
	state_is "$guest" SUSPENDED
	late=$(submit carol --mem=100)
	let_both_schedulers_run
	state_is "$late" PENDING
}

@test "an imported condominium keeps its owners' preemption, and adds none" {
	quick_cluster --nodes 3 --conf 'PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=campus Nodes=n3 Default=YES PriorityTier=10 PreemptMode=OFF
PartitionName=chem Nodes=n1 PriorityTier=10 PreemptMode=OFF AllowGroups=g1
PartitionName=bio Nodes=n2 PriorityTier=10 PreemptMode=OFF AllowGroups=students
PartitionName=scavenger Nodes=ALL'
	early=$(running carol -p scavenger -w n1)
	adopt_policy
	owner=$(running alice -p chem,scavenger -w n1)
	log_has "preempting JobId=$early of queue scavenger .* of queue chem"
	assert_equal "$(job_field "$owner" Partition)" chem
	end_job "$early"

	overflow=$(running alice -p chem,scavenger -x n3)
	assert_equal "$(job_nodes "$overflow")" n2
	running bob -p bio
	log_has "preempting JobId=$overflow of queue scavenger .* of queue bio"
	end_job "$overflow"

	scavenger=$(running carol -p scavenger)
	running dave
	log_has "preempting JobId=$scavenger of queue scavenger .* of queue campus"
	submit alice -p chem --exclusive
	submit bob -p bio --exclusive
	submit erin --exclusive
	holds_for 4 prints 3 grep -c 'coppice: preempting' "$CLUSTER_LOG"
	refute submit carol -p scavenger --comment=queue=campus
}

@test "imported tiers preempt downwards only, with no gang scheduling" {
	quick_cluster --nodes 2 --conf 'PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=CANCEL
PartitionName=course Nodes=ALL PriorityTier=1 PreemptMode=OFF
PartitionName=med Nodes=ALL PriorityTier=2 Default=YES
PartitionName=high Nodes=ALL PriorityTier=3 PreemptMode=OFF'
	adopt_policy
	course=$(running alice -p course)
	low=$(running alice -p low)
	waiting=$(submit bob -p course --exclusive)
	holds_for 3 state_is "$low" RUNNING
	end_job "$waiting"
	med=$(running bob)
	state_is "$low" PREEMPTED
	running carol -p high
	log_has "JobId=$med of queue tiers.med .*grounds: priority"
	submit carol -p high --exclusive
	holds_for 3 state_is "$course" RUNNING
}

@test "a job cannot take a higher tier's queue into a lower partition" {
	quick_cluster --nodes 2 --conf 'PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=course Nodes=ALL PriorityTier=1 PreemptMode=OFF
PartitionName=med Nodes=ALL PriorityTier=2 Default=YES
PartitionName=high Nodes=ALL PriorityTier=3 AllowGroups=g2'
	adopt_policy
	honest=$(running bob -w n1)
	sly=$(submit alice -p high,med -w n1 --exclusive --comment=queue=tiers.high)
	holds_for 4 state_is "$honest" RUNNING
	state_is "$sly" PENDING
}

@test "with slurmdbd, the cluster gives what sacctmgr's files do, and QOS go on preempting" {
	quick_cluster --nodes 1 --accounting --conf 'PreemptType=preempt/qos
PreemptMode=REQUEUE
AccountingStorageEnforce=limits,qos'
	sacctmgr -i add qos low PreemptMode=cancel GraceTime=1
	sacctmgr -i add qos unused MaxWall=60
	sacctmgr -i modify qos normal set Preempt=low
	sacctmgr -i add account science Fairshare=7 GrpTRES=cpu=3,mem=2G
	sacctmgr -i add account chem Parent=science Fairshare=2
	sacctmgr -i add user alice Account=chem QOS=normal,low
	sacctmgr dump sandbox file=dump
	sacctmgr -P show qos >table
	import "$SLURM_CONF" dump table | sed -n '/^Mode=/,$p' >expected
	import | sed -n '/^Mode=/,$p' | diff -u expected -
	grep -Fx '#QueueName=accounts.science Capacity=7w MaxCapacity=cpu=3,mem=2G' expected
	grep -Fx 'QueueName=low QOS=low PreemptMode=CANCEL GraceTime=00:00:01' expected

	sacctmgr -i modify account science set GrpTRES=cpu=-1
	adopt_policy
	low=$(running alice -A chem --qos=low)
	running alice -A chem
	state_is "$low" PREEMPTED
	log_has "preempting JobId=$low .*grounds: idle"
}
