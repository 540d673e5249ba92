#!/usr/bin/env bats
# The sandbox's slurmdbd and its database.
# Runs no plugin.

load helpers

associations() {
	sacctmgr -nP show assoc format=account,user,maxwall | LC_ALL=C sort | xargs
}

@test "slurmdbd lists every association, and they outlive restarts" {
	expected='physics|alice|01:00:00 physics||01:00:00 root|root| root||'
	cluster_start --nodes 1 --plugins none --accounting \
		--conf AccountingStorageEnforce=associations
	sacctmgr -i add account physics MaxWall=60
	sacctmgr -i add user alice account=physics
	assert_equal "$(associations)" "$expected"
	controller_restart
	submit alice --hold
	refute submit bob --hold
	cluster_stop
	cluster_boot
	assert_equal "$(associations)" "$expected"
	submit alice --hold
}
