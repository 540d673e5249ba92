# shellcheck shell=bash
# The cluster that the streams play on. Needs a sandbox.

. "${BASH_SOURCE[0]%/*}/../../contribs/sandbox/cluster.sh"

# Nothing in a job's priority depends on time. The player counts backfill's passes
# in the log, and BurstBuffer makes Coppice recount its ledger.
_print_site_conf() {
	cat <<-END
		NodeName=n[1-2] Sockets=2 CoresPerSocket=2 RealMemory=4000 Features=small,fast
		NodeName=n[3-4] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000 Features=big Gres=gpu:a100:2,shard:4
		NodeName=n5 Sockets=1 CoresPerSocket=4 RealMemory=4000 Features=big,fast Gres=gpu:t4:1,lustre:no_consume:1
		PartitionName=main Nodes=n[1-5] Default=YES
		PartitionName=gpu Nodes=n[3-5] DefaultTime=100
		PartitionName=short Nodes=n[1-3] MaxTime=120 MaxNodes=2
		AccountingStorageEnforce=associations,limits,qos
		AccountingStorageTRES=gres/gpu,gres/shard,license/sim
		AllowSpecResourcesUsage=YES
		AuthInfo=socket=$SANDBOX_DIR/munge/socket,cred_expire=10
		BatchStartTimeout=60
		DebugFlags=NO_CONF_HASH,Backfill,BurstBuffer
		Licenses=sim:4,cad:2
		MessageTimeout=30
		MinJobAge=3600
		MpiParams=ports=20000-20099
		PriorityType=priority/multifactor
		PriorityWeightPartition=100
		PriorityWeightQOS=1000
		PriorityWeightAssoc=100000
		ReturnToService=0
		ScronParameters=enable
	END
}

_add_accounts() {
	sacctmgr --immediate --quiet <<-END
		add qos high Priority=10 MaxJobsPerUser=3
		add qos tight MaxTRESPerUser=cpu=6 MaxSubmitJobsPerUser=4 MaxWall=200 Flags=DenyOnLimit
		add account phys QOS=normal,high,tight Priority=1
		add account chem QOS=normal,high,tight Priority=1 GrpTRES=cpu=20 MaxWall=900
		add user alice,bob,carol Account=phys,chem DefaultAccount=phys
		add user dave,erin Account=chem
		add resource far Server=db Count=2 Type=License Cluster=sandbox Allowed=100
	END
}

# site_start PLUGINS POLICY
# Slurm refuses some options unless preemption is on, so stock has a kind of it
# under which no job may preempt another.
site_start() {
	local preemption=''
	[ "$1" != none ] ||
		preemption=$'PreemptType=preempt/qos\nPreemptMode=REQUEUE'
	cluster_start --accounting --tree 2 --plugins "$1" --coppice "$2" \
		--conf "$(_print_site_conf)" --conf "$preemption" &&
		_add_accounts || return
	install -m 755 "${BASH_SOURCE[0]%/*}/job" "$CLUSTER_SCRATCH"
}

# site_reset SETTING...: the controller starts anew, with no state. Slurm 26.05
# comes back from a crash only if it has written all its files, as a stop does.
site_reset() {
	controller_stop KILL && cluster_set "$@" || return
	truncate --size=0 "$CLUSTER_DIR"/log/slurm{ctld,d-*}.{log,out}
	find "$CLUSTER_DIR/state" -mindepth 1 -delete
	controller_start && controller_restart
}
