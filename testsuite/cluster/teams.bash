# shellcheck shell=bash
# What the tests of standing, classes and teams share, beside reclaim.bash.
#
# word_of JOB NAME           the value of coppice:NAME= in its AdminComment
# wait_for_standing WORD JOB...
# assert_grounds JOB WORD    it was preempted on those grounds
# refused_with TEXT COMMAND...

load reclaim

TWO_TEAMS='QueueName=a Accounts=a Capacity=50%
QueueName=b Accounts=b Capacity=50%'

export TWO_TEAMS

word_of() {
	job_field "$1" Admin_Comment | grep -oP "coppice:$2=\K\S+"
}

wait_for_standing() {
	local job
	for job in "${@:2}"; do
		wait_for prints "$1" word_of "$job" standing || return
	done
}

assert_grounds() {
	log_has "coppice: preempting JobId=$1\b.*; grounds: $2;"
}

refused_with() {
	local said
	if said=$("${@:2}" 2>&1); then
		_fail "accepted: ${*:2}"
	else
		assert_contains "$said" "$1"
	fi
}
