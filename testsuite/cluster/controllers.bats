#!/usr/bin/env bats
# More than one controller: a backup, and a federation of two clusters.

load queues

PEER=$CLUSTER_DIR/peer

on_peer() {
	SLURM_CONF=$PEER/slurm.conf "$@"
}

peer_is_idle() {
	prints idle on_peer sinfo --local --noheader --format=%t
}

# start_peer POLICY: a second cluster of one node, on the same slurmdbd.
start_peer() {
	mkdir -p "$PEER"/{state,run,log,spool/p1}
	sed -e "s|=$CLUSTER_DIR/|=$PEER/|; /^NodeName=/d" \
		-e 's/^ClusterName=.*/ClusterName=peer/; s/^SlurmctldPort=.*/SlurmctldPort=6827/' \
		"$SLURM_CONF" >"$PEER/slurm.conf"
	echo 'NodeName=p1 NodeHostname=sandbox NodeAddr=127.0.0.1 Port=17900 CPUs=4 RealMemory=4000' \
		>>"$PEER/slurm.conf"
	cp "$CLUSTER_ETC/cgroup.conf" "$PEER"
	echo "$1" >"$PEER/coppice.conf"
	on_peer _daemon_start peer slurmctld -D
	_daemon_wait peer 6827
	on_peer _daemon_start peer-slurmd slurmd -D -N p1
	wait_for peer_is_idle
}

jobs_used() {
	coppice status --json | jq '[.limits[] | select(.kind == "Running") | .used.jobs] | add'
}

is_federated() {
	[[ $(scontrol show federation) == *PersistConnSend/Recv:Yes/Yes*Synced:Yes* ]]
}

@test "a job that a limit holds back runs on the peer, under the peer's policy" {
	quick_cluster --nodes 1 --plugins queues --accounting \
		--coppice 'QueueName=here Users=*
Limit=Running User=* Max=jobs=1'
	start_peer 'QueueName=there Users=*
Limit=Running User=* Max=jobs=1'
	sacctmgr -i add federation both clusters=sandbox,peer
	wait_for -t 60 is_federated
	wait_for -t 60 on_peer is_federated
	wait_to_start "$(submit alice --clusters=sandbox | cut -d ';' -f 1)"
	second=$(submit alice)
	wait_for -t 60 on_peer prints \
		"RUNNING coppice:queue=there coppice:standing=borrowed" squeue --local \
		--noheader --jobs="$second" --Format='State: ,Admin_Comment:'
	third=$(submit alice)
	wait_for on_peer reason_is "$third" 'QueueUserLimit*'
	assert_equal "$(jobs_used) $(on_peer jobs_used)" '1 1'
}

@test "a backup controller takes over the limits and the claims" {
	cluster_create --nodes 2 --conf 'SlurmctldHost=sandbox(127.0.0.1)
SlurmctldHost=backup(127.0.0.2)
SlurmctldTimeout=5
CommunicationParameters=NoCtldInAddrAny' --coppice 'ReclaimAfter=0 GraceTime=0
QueueName=owner Users=alice Capacity=100%
QueueName=safe Users=carol DisablePreemption=YES
QueueName=guest Users=*
Limit=Running User=bob Max=jobs=1'
	cluster_boot
	echo '127.0.0.2 backup' >>"$SANDBOX_DIR/etc/hosts"
	sed 's/slurmctld.pid/backup.pid/' "$SLURM_CONF" >"$CLUSTER_ETC/backup.conf"
	SLURM_CONF=$CLUSTER_ETC/backup.conf _daemon_start backup \
		sh -c 'hostname backup && exec slurmctld -D'
	borrower=$(submit bob --exclusive)
	wait_to_start "$borrower"
	safe=$(submit carol --exclusive)
	wait_to_start "$safe"
	wait_for_log 'slurmctld running in background mode'
	controller_stop
	wait_for -t 60 prints 2 grep -c 'coppice: .* in force' "$CLUSTER_LOG"
	wait_for_reason "$(submit bob)" 'QueueUserLimit*'
	wait_to_start "$(submit alice --exclusive)"
	state_is "$borrower" PENDING
	state_is "$safe" RUNNING
}
