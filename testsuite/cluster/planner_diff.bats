#!/usr/bin/env bats
# Thousands of random jobs, with each answer of the planner checked against that
# of cons_tres. For a longer hunt, set PLANNER_JOBS and PLANNER_SEED.

load helpers
load planner

# nodes THREADS: 64 nodes of four kinds, mixed by number.
nodes() {
	local node line kinds=('CoresPerSocket=2 RealMemory=6000 Features=small'
		'CoresPerSocket=4 RealMemory=9000 Weight=2 CoreSpecCount=1 MemSpecLimit=500'
		'CoresPerSocket=4 RealMemory=6000 Gres=gpu:t4:2,nic:2'
		'CoresPerSocket=8 RealMemory=12000 Features=big Gres=gpu:a100:4,nic:1')
	local -A names
	for node in {1..64}; do
		names[${kinds[(node + node / 7) % 4]}]+=,n$node
	done
	for line in "${!names[@]}"; do
		echo "NodeName=${names[$line]#,} Sockets=2 ThreadsPerCore=$1 $line"
	done
}

gpus_by_socket() {
	nodes 1 | awk -v dev="$SANDBOX_DIR/dev/gpu" '
		/t4/ { print $1, "Name=gpu Type=t4 File=" dev "[0-1] Cores=0-3" }
		/a100/ { print $1, "Name=gpu Type=a100 File=" dev "[0-1] Cores=0-7"
			 print $1, "Name=gpu Type=a100 File=" dev "[2-3] Cores=8-15" }
		/nic/ { print $1, "Name=nic Count=" (/t4/ ? 2 : 1) }'
}

start() {
	cluster_start --emulate --coppice 'QueueName=all Users=*' --conf '
		TopologyParam=CheckCoppicePlanner
		SchedulerParameters=bf_interval=1,bf_window=3000,batch_sched_delay=0,bf_continue
		SlurmctldDebug=debug
		Licenses=solver:5
		PartitionName=main Nodes=n[1-60] Default=YES
		PartitionName=every Nodes=ALL
		PartitionName=half Nodes=n[1-32] DefCpuPerGPU=2 DefMemPerGPU=800
		PartitionName=shared Nodes=n[61-64] OverSubscribe=FORCE:2
		PartitionName=whole Nodes=n[33-60] OverSubscribe=EXCLUSIVE
		PartitionName=capped Nodes=n[1-60] MaxCPUsPerNode=6' "$@"
}

# send ordinary|all
send() {
	python3 "$TOP/testsuite/cluster/planner_jobs.py" "$1" \
		"${PLANNER_SEED:-$BATS_TEST_NUMBER}" "${PLANNER_JOBS:-1000}"
	coppice metrics | grep ^coppice_planner
	(($(planner_count differences) == 0))
	(($(planner_count 'answers.*planned') > 200))
	(($(planner_count 'answers.*refused') > 200))
}

# A few jobs ask for CPUs in two ways that disagree. See planner.bats.
send_ordinary() {
	send ordinary
	(($(planner_count 'answers.*chosen') > 200))
	(($(planner_count 'fallbacks.*(layout|network|sharing|nodes)') == 0))
	(($(planner_count fallbacks) * 20 < $(planner_count answers)))
}

@test "ordinary jobs on a tree" {
	start --tree 2x4 --conf "$(nodes 1)"
	send_ordinary
}

@test "threads, and GPUs bound to a socket" {
	start --tree 2x4 --conf "$(nodes 2)" --gres "$(gpus_by_socket)"
	send_ordinary
}

@test "allocation by thread" {
	start --tree 2x4 --conf "$(nodes 2)" --conf SelectTypeParameters=CR_CPU_Memory
	send_ordinary
}

@test "one task a core" {
	start --tree 2x4 --conf "$(nodes 2)" \
		--conf SelectTypeParameters=CR_Core_Memory,CR_ONE_TASK_PER_CORE
	send ordinary
}

@test "two roots, nodes on no switch, and memory that is not counted" {
	start --conf "$(nodes 1)" --conf SelectTypeParameters=CR_Core,CR_CORE_DEFAULT_DIST_BLOCK --topology '
		SwitchName=a Nodes=n[1-12]
		SwitchName=b Nodes=n[13-24]
		SwitchName=ab Switches=a,b
		SwitchName=c Nodes=n[25-56]'
	send_ordinary
}

@test "MaxMemPerCPU" {
	start --tree 2x4 --conf "$(nodes 2)" --conf MaxMemPerCPU=600
	send ordinary
}

@test "no topology.conf" {
	start --conf "$(nodes 2)"
	send ordinary
}

@test "nodes that Slurm chooses by load" {
	start --tree 2x4 --conf "$(nodes 2)" \
		--conf SelectTypeParameters=CR_Core_Memory,CR_LLN
	send ordinary
}

@test "every kind of job, with a reservation of cores" {
	start --tree 2x4 --conf "$(nodes 2)" --gres "$(gpus_by_socket)"
	scontrol create ReservationName=cores StartTime=now Duration=UNLIMITED \
		Users=root PartitionName=shared Nodes=n64 CoreCnt=2
	send all
}
