#!/usr/bin/env bats
# The sandbox's clusters are what their options say.
# Runs no plugin.

load helpers

stock_cluster() {
	cluster_start --plugins none "$@"
}

# setting KEY: as slurmctld has it
setting() {
	scontrol show config | sed -n "s/^$1 *= //p"
}

# Prints NAME:NODES for each switch.
switches() {
	local name nodes
	scontrol show topology |
		sed -E 's/SwitchName=(\S+).* Nodes=(\S+).*/\1 \2/' |
		while read -r name nodes; do
			echo "$name:$(scontrol show hostlist "$nodes")"
		done | paste -s -d ' '
}

plugin_lines() {
	cluster_create --plugins "$1" &&
		grep -o '^[A-Za-z]*=.*coppice$' "$SLURM_CONF" |
		cut -d = -f 1 | xargs
}

@test "a job runs as its user, with that user's groups" {
	stock_cluster
	assert_equal "$(sinfo -h -o '%N %t %c %m')" "n[1-4] idle 4 4000"
	assert_equal "$(as_user dave srun id -Gn)" "g2 students"
}

@test "jobs share a node by cores, and Slurm's timers are its own" {
	stock_cluster --nodes 1 --cpus 2
	submit alice --array=1-3
	wait_for prints 2 count_jobs --states=RUNNING
	assert_equal "$(count_jobs --states=PENDING)" 1
	assert_equal "$(setting SchedulerParameters)" "(null)"
	assert_equal "$(setting KillWait)" "30 sec"
}

@test "nodes have the CPUs, memory, features and typed GPUs asked for" {
	stock_cluster --nodes 2 --cpus 64 --memory 500000 --features ib,fast \
		--gpus a100:2,t4:1
	assert_equal "$(sinfo -h -o '%N %t %c %m %f %G')" \
		"n[1-2] idle 64 500000 ib,fast gpu:a100:2,gpu:t4:1"
	run -0 as_user bob srun --gres=gpu:a100:2 printenv CUDA_VISIBLE_DEVICES
	assert_equal "$output" 0,1
}

@test "own lines give mixed nodes and other partitions" {
	stock_cluster --conf '
		NodeName=DEFAULT RealMemory=1000
		NodeName=c[01-02] CPUs=8
		NodeName=g1 CPUs=2 Gres=gpu:4
		PartitionName=cpu Nodes=c[01-02] Default=YES
		PartitionName=gpu Nodes=g1'
	assert_equal "$(sinfo -h -o '%R %N %t %c %m %G')" \
		$'cpu c[01-02] idle 8 1000 (null)\ngpu g1 idle 2 1000 gpu:4'
	run -0 as_user bob srun -p gpu --gpus=3 printenv SLURMD_NODENAME
	assert_equal "$output" g1
}

@test "own gres.conf, topology.conf and coppice.conf are used as given" {
	stock_cluster --nodes 3 --gpus 1 --coppice 'Mode=Report' \
		--gres "Name=gpu File=$SANDBOX_DIR/dev/gpu7" --topology '
SwitchName=a Nodes=n1
SwitchName=b Nodes=n[2-3]
SwitchName=top Switches=a,b'
	assert_equal "$(switches)" "a:n1 b:n[2-3] top:n[1-3]"
	assert_equal "$(<"$CLUSTER_ETC/coppice.conf")" Mode=Report
	assert_contains "$(slurmd -G -N n1 2>&1)" /dev/gpu7
}

@test "a tree's leaves share out the nodes" {
	stock_cluster --emulate --nodes 14 --tree 2x3
	assert_equal "$(switches)" "$(echo 'leaf1:n[1-3] leaf2:n[4-5]
		leaf3:n[6-7] leaf4:n[8-10] leaf5:n[11-12] leaf6:n[13-14]
		level1-1:n[1-7] level1-2:n[8-14] root:n[1-14]' | xargs)"
}

@test "thousands of emulated nodes take jobs" {
	stock_cluster --emulate --nodes 4096 --tree 8x16 --gpus a100:4
	job=$(submit alice -N 4000 --gpus-per-node=a100:4)
	wait_for_state "$job" CONFIGURING
	assert_equal "$(job_field "$job" NumNodes)" 4000
	refute pgrep -x slurmd
	end_job "$job"
	wait_for_state "$(submit bob -N 4096 --exclusive)" CONFIGURING
}

@test "--plugins chooses the lines of slurm.conf" {
	local queues="JobSubmitPlugins BurstBufferType PreemptType"
	assert_equal "$(plugin_lines all)" "TopologyPlugin $queues"
	assert_equal "$(plugin_lines queues)" "$queues"
	assert_equal "$(plugin_lines topology)" TopologyPlugin
	assert_equal "$(plugin_lines none)" ""
	grep -x "PluginDir=$SLURM_PLUGIN_DIR" "$SLURM_CONF"
}

@test "lines add to, replace and remove settings, also on a running cluster" {
	stock_cluster --conf defmempercpu=77 --conf KillWait=9
	assert_equal "$(setting DefMemPerCPU) $(setting KillWait)" "77 9 sec"
	cluster_set KillWait= MaxArraySize=55
	cluster_reconfigure
	assert_equal "$(setting KillWait) $(setting MaxArraySize)" "30 sec 55"
	as_user alice srun true
}

@test "bad options are refused by name" {
	run -1 cluster_start --nodse 3
	assert_contains "$output" "unknown option --nodse"
	run -1 cluster_start --tree 2x
	assert_contains "$output" "bad value for --tree: '2x'"
	run -1 cluster_start --tree 8
	assert_contains "$output" "more leaves, 8, than there are nodes"
	run -1 cluster_start --nodes
	assert_contains "$output" "--nodes needs a value"
}

@test "a controller that refuses to start is reported in its own words" {
	run -1 stock_cluster --conf PreemptType=preempt/nonesuch \
		--conf PreemptMode=CANCEL
	assert_contains "$output" nonesuch
	assert_contains "$output" "slurmctld did not start"
}

@test "a running job outlives a restart and a crash of the controller" {
	stock_cluster
	job=$(submit alice)
	wait_for_state "$job" RUNNING
	for signal in TERM KILL; do
		pid=$(controller_pid)
		controller_restart "$signal"
		[ "$(controller_pid)" != "$pid" ]
		state_is "$job" RUNNING
	done
	assert_equal "$(grep -c 'Terminate signal' "$CLUSTER_LOG")" 1
	end_job "$job"
	state_is "$job" CANCELLED
}

@test "cluster_stop ends jobs and what they left, and the next cluster is new" {
	stock_cluster
	as_user alice srun sh -c 'setsid -f sleep 4713; sleep 4713' 3>&- &
	wait_for prints 2 pgrep -cfx 'sleep 4713'
	cluster_stop
	wait_for -t 2 refute pgrep 'slurm|srun|sleep'
	stock_cluster
	assert_equal "$(submit alice)" 1
}

@test "a new cluster does not hide that the last one's controller died" {
	stock_cluster --emulate
	kill -KILL "$(controller_pid)"
	wait_for refute pgrep -x slurmctld
	run -1 stock_cluster
	assert_contains "$output" "slurmctld died"
}

@test "--accounting keeps jobs in slurmdbd" {
	stock_cluster --accounting --gpus 1 \
		--conf AccountingStorageEnforce=associations
	sacctmgr -i add account physics
	sacctmgr -i add user alice account=physics
	wait_for as_user alice srun --gpus=1 true
	refute as_user bob srun true
	wait_for prints 'physics|COMPLETED' \
		sacct -XnP --user=alice --format=account,state
	assert_contains "$(sacct -XnP --user=alice --format=alloctres)" \
		gres/gpu=1
}
