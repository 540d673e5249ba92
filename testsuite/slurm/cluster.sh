# shellcheck shell=bash
# The cluster for each of Slurm's tests. Many tests skip unless slurm.conf has
# certain settings. Coppice and stock Slurm always get the same ones.

# With a single queue, Coppice would leave out its order and its claims.
readonly POLICY='QueueName=idle Users=nobody Capacity=0%
QueueName=all Users=* Capacity=100%'
readonly NODE='Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000 TmpDisk=1000'

# Slurm's tests read this file if there is one.
export SLURM_LOCAL_GLOBALS_FILE=$CLUSTER_DIR/globals.local

user_of_test() {
	if grep -qE "skip .*can't be run as (user )?root" \
		"$SLURM_SOURCE_DIR/testsuite/expect/$1"; then
		echo alice
	else
		echo root
	fi
}

_print_common_conf() {
	cat <<-END
		NodeName=n[1-4] $NODE Gres=gpu:4
		AllowSpecResourcesUsage=YES
		EnforcePartLimits=ALL
		JobAcctGatherType=jobacct_gather/linux
		SlurmctldParameters=allow_user_triggers
	END
}

# _print_test_conf plain|slurmdbd TEST
_print_test_conf() {
	case $2 in
	test1.83 | test7.12) echo TopologyPlugin=topology/default ;;
	test1.97) echo SelectTypeParameters=CR_Core_Memory,CR_Pack_Nodes ;;
	test2.12) echo TopologyPlugin=topology/tree ;;
	test2.26 | test15.11) echo PriorityType=priority/basic ;;
	test3.11 | test4.5) echo "NodeName=n[1-8] $NODE" ;;
	test7.20 | test7.23) echo '# This test sets JobSubmitPlugins.' ;;
	test34.1) printf '%s\n' PreemptType=preempt/partition_prio PreemptMode=REQUEUE ;;
	test39.1[12]) echo "NodeName=n[1-4] $NODE Gres=gpu:4,craynetwork:4" ;;
	test40.5)
		# Slurm never starts an exclusive MPS job on a node of several GPUs.
		echo "NodeName=n[1-4] $NODE Gres=gpu:1,mps:100"
		echo SchedulerParameters=permit_job_expansion
		;;
	test31.3 | test40.*) echo "NodeName=n[1-4] $NODE Gres=gpu:4,mps:400" ;;
	esac
	if [ "$1" = plain ]; then
		# This test does not notice that there is no database, and fails late.
		[ "$2" != test12.2 ] || echo JobAcctGatherType=
		return
	fi
	case $2 in
	test1.40 | test15.25) echo AccountingStorageEnforce= ;;
	test21.30 | test21.34) echo AccountingStorageEnforce=safe,qos ;;
	test21.23 | test21.41 | test22.1) echo TrackWCKey=yes ;;
	test34.2) printf '%s\n' PreemptType=preempt/qos PreemptMode=REQUEUE ;;
	test40.*) echo AccountingStorageTRES=gres/gpu,gres/mps ;;
	esac
}

# _print_conf plain|slurmdbd TEST
_print_conf() {
	_override "$(
		_print_common_conf
		[ "$1" = plain ] ||
			echo AccountingStorageEnforce=associations,limits,qos
	)" "$(_print_test_conf "$@")"
}

# test2.12 runs only if the plugin is called topology/tree. Coppice has a
# drop-in of that name.
_use_drop_in_tree() {
	local ours=$COPPICE_PREFIX/lib/slurm-coppice
	cluster_set "PluginDir=$ours/tree:$ours:$SLURM_PLUGIN_DIR"
}

# Two tests put JobSubmitPlugins=lua in place of the site's line. Coppice does
# not start without its own plugin there, so the echo that they use adds it.
_keep_job_submit_plugin() {
	install /dev/stdin "$CLUSTER_DIR/echo" <<-'END'
		#!/bin/bash
		echo "${@/JobSubmitPlugins=lua/JobSubmitPlugins=lua,coppice}"
	END
	echo "set bin_echo $CLUSTER_DIR/echo" >"$SLURM_LOCAL_GLOBALS_FILE"
}

# _adapt_to_coppice TEST
_adapt_to_coppice() {
	case $1 in
	test2.12) _use_drop_in_tree ;;
	test7.20 | test7.23) _keep_job_submit_plugin ;;
	esac
}

# _prepare_accounting TEST
_prepare_accounting() {
	if grep -q ^TrackWCKey=yes "$SLURM_CONF"; then
		echo TrackWCKey=yes >>"$CLUSTER_ETC/slurmdbd.conf"
		sacctmgr reconfigure && wait_for _accounting_answers || return
	fi
	[ "$(user_of_test "$1")" = root ] ||
		sacctmgr --immediate add user alice Account=root AdminLevel=Admin
}

# print_needs plain|slurmdbd TEST: tests that print the same may share a cluster.
print_needs() {
	user_of_test "$2"
	_print_test_conf "$@"
}

# start_cluster_for plain|slurmdbd TEST all|none
start_cluster_for() {
	local options=(--plugins "$3" --tree 1 --coppice "$POLICY")
	[ "$1" = plain ] || options+=(--accounting)
	cluster_create "${options[@]}" --conf "$(_print_conf "$1" "$2")" || return
	[ "$3" = none ] || _adapt_to_coppice "$2" || return
	cluster_boot || return
	[ "$1" = plain ] || _prepare_accounting "$2"
}

# print_state plain|slurmdbd: what one test could leave behind for the next.
print_state() {
	tail --lines=+1 "$CLUSTER_ETC"/*
	printf 'show %s\n' partitions reservations licenses | scontrol
	sinfo --all --Node --format='%N %T %f %b %G %w'
	squeue --all --noheader
	strigger --get
	[ "$1" = plain ] ||
		printf 'list %s\n' clusters accounts users associations qos \
			resource wckeys | sacctmgr --parsable
} 2>&1
