#!/usr/bin/env bats
# "coppice import" where a setting cannot be taken at its word.
# shellcheck disable=SC2154 # run sets stderr

load queues
load yarn

# import_pbs LINE...
import_pbs() {
	run -0 --separate-stderr coppice import pbs - < <(printf '%s\n' "$@")
}

# import_yarn NAME=VALUE...
import_yarn() {
	run -0 --separate-stderr coppice import yarn - < <(properties "$@")
}

# lines_of START: the lines of the imported policy that start so
lines_of() {
	grep "^$1" <<<"$output"
}

@test "a queue that is only changed has no state but what the input gives" {
	import_pbs 's q same priority=1' 's q off started=f' 'unset q shut enabled' \
		'c q new' 'Queue: listed' '    queue_type = Execution'
	assert_equal "$(lines_of QueueName | xargs -d '\n')" \
		"$(printf 'QueueName=%s\n' 'same Priority=1' 'off State=DOWN' \
			'shut State=DRAIN' {new,listed}' State=INACTIVE' | xargs)"
	assert_equal "$(grep -oP 'queue \K\w+(?=: the input changes)' <<<"$stderr" |
		xargs)" 'same off shut'
}

@test "a queue that is only changed keeps its route, and bars nobody unseen" {
	import_pbs 's q in route_destinations=a' 's q a acl_user_enable=t' \
		's q a acl_groups=chem'
	assert_equal "$(lines_of QueueName | xargs)" 'QueueName=in Route=a QueueName=a'
	assert_contains "$stderr" 'acl_users is not in the input'
	assert_contains "$stderr" 'acl_group_enable is not in the input'
}

@test "each note on a resource points to what fits that resource" {
	local -A hints=([resources_default.neednodes]=Nodes=
		[resources_max.neednodes]=Nodes= [default_chunk.Qlist]=Nodes=
		[resources_default.pmem]=DefMemPerCPU [resources_max.pmem]=MaxMemPerCPU
		[resources_default.ncpus]=job_submit/lua [resources_max.cput]='CPU time'
		[resources_default.place]=OverSubscribe
		[resources_max.ansys_licenses]='GRES or licence')
	for setting in "${!hints[@]}"; do
		import_pbs "c q a $setting=1"
		assert_contains "$(grep -F "$setting" <<<"$stderr")" "${hints[$setting]}"
	done
}

@test "a route queue's default time is dropped, as in PBS" {
	import_pbs 'c q a' 'c q in queue_type=r,route_destinations=a,enabled=t' \
		's q in started=t,resources_default.walltime=10:00:00'
	assert_equal "$(lines_of QueueName=in)" 'QueueName=in Route=a'
	assert_contains "$stderr" "PBS drops a route queue's default"
}

@test "under a parent in amounts, a user limit is of what siblings' amounts leave" {
	import_yarn root.queues=p 'root.p.capacity=[memory=16384,vcores=16]' \
		root.p.queues=fixed,half,rest root.p.half.capacity=50 \
		'root.p.fixed.capacity=[memory=8192,vcores=12]' root.p.rest.capacity=1w
	assert_equal "$(lines_of Limit | cut -d ' ' -f 2,4 | xargs)" \
		"$(printf 'Queue=p.%s\n' 'fixed Max=cpu=12,mem=8G' \
			{half,rest}' Max=cpu=2,mem=4G' | xargs)"
	refute grep 'too high' <<<"$stderr"
}

@test "a user limit that depends on the cluster's size is listed, at any depth" {
	import_yarn root.queues=fixed,p 'root.fixed.capacity=[vcores=12]' \
		root.p.capacity=100 root.p.queues=all,none,own root.p.all.capacity=100 \
		'root.p.own.capacity=[vcores=1]'
	assert_equal "$(grep -oP '\S+(?=: the limit on each user)' <<<"$stderr")" \
		root.p.all
}

@test "behind an imported route, a job without a time gets its destination's" {
	quick_cluster --nodes 1 --coppice "$(sed s/^Mode=Report/Mode=Limit/ \
		"$TOP/testsuite/import/pbs-route-with-max-walltime.conf")"
	job=$(submit alice --hold)
	assert_equal "$(queue_of "$job") $(job_field "$job" TimeLimit)" 'quick 1:00:00'
}
