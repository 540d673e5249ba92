# shellcheck shell=bash
# Part of cluster.sh: turns options into a cluster's files. The steps read the
# options from the array "option" of _write_cluster.

. "${BASH_SOURCE[0]%/*}/nodes.sh"

_parse_cluster_options() {
	while [ $# -gt 0 ]; do
		case $1 in
		--emulate | --accounting | --sanitize)
			touch "$CLUSTER_DIR/flags/${1#--}"
			shift
			continue
			;;
		--conf) option[conf]+=${2:-}$'\n' ;;
		--nodes | --cpus | --memory | --gpus | --features | --tree | \
			--topology | --gres | --coppice | --plugins)
			option[${1#--}]=${2:-}
			;;
		*) _fail "unknown option $1" || return ;;
		esac
		shift 2 || _fail "$1 needs a value" || return
	done
}

_check_option() {
	[[ ! -v option[$1] || ${option[$1]} =~ ^($2)$ ]] ||
		_fail "bad value for --$1: '${option[$1]}'"
}

_check_cluster_options() {
	local count='[1-9][0-9]*' gpu='([^:,]+:)?[0-9]+'
	_check_option nodes "$count" && _check_option cpus "$count" &&
		_check_option memory "$count" &&
		_check_option gpus "$gpu(,$gpu)*" &&
		_check_option tree "$count(x$count)*" &&
		_check_option plugins 'all|topology|queues|none'
}

_print_base_conf() {
	cat <<-END
		ClusterName=sandbox
		SlurmctldHost=sandbox(127.0.0.1)
		SlurmctldPort=6817
		SlurmUser=root
		AuthType=auth/munge
		AuthInfo=socket=$SANDBOX_DIR/munge/socket
		PluginDir=$SLURM_PLUGIN_DIR
		StateSaveLocation=$CLUSTER_DIR/state
		SlurmctldPidFile=$CLUSTER_DIR/run/slurmctld.pid
		SlurmctldLogFile=$CLUSTER_LOG
		SlurmdSpoolDir=$CLUSTER_DIR/spool/%n
		SlurmdPidFile=$CLUSTER_DIR/run/slurmd-%n.pid
		SlurmdLogFile=$CLUSTER_DIR/log/slurmd-%n.log
		SlurmdParameters=config_overrides
		ProctrackType=proctrack/linuxproc
		TmpFS=$TMPDIR
		MailProg=/bin/true
		MpiDefault=none
		ReturnToService=2
		DebugFlags=NO_CONF_HASH
		SelectType=select/cons_tres
		SelectTypeParameters=CR_Core_Memory
		DefMemPerCPU=10
		PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE
	END
}

_has_tree() {
	[[ -v option[tree] || -v option[topology] ]]
}

_print_plugin_conf() {
	local plugins=${option[plugins]} ours=$COPPICE_PREFIX/lib/slurm-coppice
	[ "$plugins" = none ] || echo "PluginDir=$ours:$SLURM_PLUGIN_DIR"
	if [[ $plugins == all || $plugins == topology ]]; then
		echo TopologyPlugin=topology/coppice
	elif _has_tree; then
		echo TopologyPlugin=topology/tree
	fi
	if [[ $plugins == all || $plugins == queues ]]; then
		printf '%s\n' JobSubmitPlugins=coppice \
			BurstBufferType=burst_buffer/coppice \
			PreemptType=preempt/coppice PreemptMode=REQUEUE
	fi
}

# Cloud nodes that never finish powering up take jobs, and are never pinged.
_print_emulation_conf() {
	printf '%s\n' ResumeProgram=/bin/true SuspendProgram=/bin/true \
		ResumeRate=0 ResumeTimeout=65000 SuspendTime=10000000
}

_print_accounting_conf() {
	printf '%s\n' AccountingStorageType=accounting_storage/slurmdbd \
		AccountingStorageHost=localhost AccountingStoragePort=6819 \
		"AccountingStoragePass=$SANDBOX_DIR/munge/socket"
	! grep -qi 'Gres=.*gpu' <<<"$1" || echo AccountingStorageTRES=gres/gpu
}

# _override OLD NEW: prints OLD without the keys that NEW sets, then NEW.
_override() {
	awk -F = '
		{ sub(/^[ \t]+/, ""); key = tolower($1) }
		FILENAME == ARGV[1] {
			is_set[key]
			if ($0 !~ /^([^ =]+=)?$/)
				new = new $0 "\n"
			next
		}
		!(key in is_set) && NF
		END { printf "%s", new }' <(echo "$2") <(echo "$1")
}

cluster_set() {
	local conf
	conf=$(_override "$(<"$SLURM_CONF")" "$(printf '%s\n' "$@")") || return
	echo "$conf" >"$SLURM_CONF"
}

_write_slurm_conf() {
	local nodes
	nodes=$(_override "$(_print_uniform_nodes)" "${option[conf]}" |
		grep -i '^NodeName=') || _fail "there are no nodes" || return
	_print_base_conf >"$SLURM_CONF"
	cluster_set "$(_print_plugin_conf)" "$(_print_gres_types "$nodes")"
	! _cluster_has emulate || cluster_set "$(_print_emulation_conf)"
	! _cluster_has accounting ||
		cluster_set "$(_print_accounting_conf "$nodes")"
	cluster_set "$(grep -vi '^[[:space:]]*NodeName=' <<<"${option[conf]}")"
	_write_nodes "$nodes"
}

# _write_option NAME FILE: the text of --NAME, if given, becomes FILE.
_write_option() {
	[[ ! -v option[$1] ]] || echo "${option[$1]}" >"$CLUSTER_ETC/$2"
}

_write_cluster() (
	local -A option=([nodes]=4 [cpus]=4 [memory]=4000 [plugins]=all
		[conf]='')
	umask 022
	mkdir -p "$CLUSTER_DIR"/{etc,flags,log,pid,run,spool,state} || return
	mkdir -m 1777 "$CLUSTER_SCRATCH"
	[ "${SANDBOX_SANITIZE:-0}" = 0 ] || set -- "$@" --sanitize
	_parse_cluster_options "$@" && _check_cluster_options &&
		_write_slurm_conf || return
	echo CgroupPlugin=disabled >"$CLUSTER_ETC/cgroup.conf"
	_print_tree "${option[tree]:-}" >"$CLUSTER_ETC/topology.conf" || return
	_write_option topology topology.conf
	_write_option gres gres.conf
	_write_option coppice coppice.conf
)
