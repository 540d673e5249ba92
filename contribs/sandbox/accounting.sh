# shellcheck shell=bash
# Part of cluster.sh: slurmdbd and its database.

_print_slurmdbd_conf() {
	cat <<-END
		AuthType=auth/munge
		AuthInfo=socket=$SANDBOX_DIR/munge/socket
		DbdHost=localhost
		DbdPort=6819
		SlurmUser=root
		PluginDir=$SLURM_PLUGIN_DIR
		PidFile=$CLUSTER_DIR/run/slurmdbd.pid
		LogFile=$CLUSTER_DIR/log/slurmdbd.log
		StorageType=accounting_storage/mysql
		StorageHost=127.0.0.1
		StoragePort=3306
		StorageUser=root
	END
}

# slurmdbd keeps stored procedures in MariaDB's system tables, and needs them to
# list associations. Slurm's database exists from the start: if slurmdbd has to
# create it, it connects a second time on the same handle, which Debian 13's
# client library does not survive. The server needs no accounts, since only this
# sandbox can reach it.
_start_database() {
	local options=(--no-defaults --datadir="$CLUSTER_DIR/database"
		--innodb-log-file-size=16M --innodb-use-native-aio=0)
	mariadb-install-db "${options[@]}" --skip-test-db --skip-name-resolve \
		&>>"$CLUSTER_DIR/log/mariadbd.out" ||
		_daemon_failed mariadbd || return
	mkdir -p "$CLUSTER_DIR/database/slurm_acct_db"
	_daemon_start mariadbd mariadbd "${options[@]}" --user=root \
		--socket="$CLUSTER_DIR/run/mariadb.socket" \
		--bind-address=127.0.0.1 --port=3306 --skip-grant-tables
	_daemon_wait mariadbd 3306
}

_accounting_answers() {
	sacctmgr --noheader list cluster &>/dev/null
}

_start_accounting() {
	command -v mariadbd >/dev/null ||
		_fail "--accounting needs mariadbd (mariadb-server-core)" ||
		return
	(umask 077 && _print_slurmdbd_conf >"$CLUSTER_ETC/slurmdbd.conf")
	_start_database || return
	_daemon_start slurmdbd slurmdbd -D
	_daemon_wait slurmdbd 6819 && wait_for _accounting_answers
}
