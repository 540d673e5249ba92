# Check suites, a program each. A module's own Makefile.inc declares its suite
# as util_test is declared below. A suite with its own CPPFLAGS starts them
# with $(AM_CPPFLAGS).

UNIT_LIBS = testsuite/unit/libunit.la

check_LTLIBRARIES += testsuite/unit/libunit.la
testsuite_unit_libunit_la_SOURCES = testsuite/unit/main.c testsuite/unit/unit.h
testsuite_unit_libunit_la_LIBADD = $(CHECK_LIBS)
AM_CPPFLAGS += $(CHECK_CFLAGS)

if !HAVE_CHECK
testsuite/unit/main.lo: need-check
need-check:
	@echo 'The unit tests need Check. Install check (Debian) or' \
		'check-devel (RPM), and run configure again.' >&2; exit 1
endif

check_PROGRAMS += testsuite/unit/sort_test
testsuite_unit_sort_test_SOURCES = testsuite/unit/sort_test.c
testsuite_unit_sort_test_LDADD = src/common/libcommon.la $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/util_test
testsuite_unit_util_test_SOURCES = testsuite/unit/util_test.c
testsuite_unit_util_test_LDADD = src/common/libcommon.la $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/hosts_test
testsuite_unit_hosts_test_SOURCES = testsuite/unit/hosts_test.c
testsuite_unit_hosts_test_LDADD = src/common/libcommon.la $(UNIT_LIBS)

# The suites below run on src/sim, and so does the core's benchmark.
check_LTLIBRARIES += testsuite/unit/libsim_helper.la
testsuite_unit_libsim_helper_la_SOURCES = \
	testsuite/unit/full_cluster.c \
	testsuite/unit/full_cluster.h \
	testsuite/unit/room.c \
	testsuite/unit/room.h \
	testsuite/unit/sim_helper.c \
	testsuite/unit/sim_helper.h

check_LTLIBRARIES += testsuite/unit/libsim_suite.la
testsuite_unit_libsim_suite_la_SOURCES = \
	testsuite/unit/sim_suite.c \
	testsuite/unit/sim_suite.h
SIM_LIBS = testsuite/unit/libsim_helper.la src/sim/libsim.la \
	src/common/libcommon.la
SIM_TEST_LIBS = testsuite/unit/libsim_suite.la $(SIM_LIBS) $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/audit_test
testsuite_unit_audit_test_SOURCES = \
	testsuite/unit/audit.h \
	testsuite/unit/audit_grounds.c \
	testsuite/unit/audit_grounds.h \
	testsuite/unit/audit_promises.c \
	testsuite/unit/audit_site.c \
	testsuite/unit/audit_standing.c \
	testsuite/unit/audit_sums.c \
	testsuite/unit/audit_sums.h \
	testsuite/unit/audit_suspend.c \
	testsuite/unit/audit_suspend.h \
	testsuite/unit/audit_test.c \
	testsuite/unit/audit_waiting.c
testsuite_unit_audit_test_LDADD = $(SIM_TEST_LIBS)

.PHONY: check-mutations need-check
check-local: check-mutations
check-mutations: testsuite/unit/audit_test
	@$(top_srcdir)/testsuite/unit/mutations $(COMPILE) -- \
		$(testsuite_unit_audit_test_OBJECTS) $(SIM_TEST_LIBS) \
		$(CHECK_LIBS) $(LDFLAGS) $(LIBS)

check_PROGRAMS += testsuite/unit/cases_test
testsuite_unit_cases_test_SOURCES = testsuite/unit/cases_test.c
testsuite_unit_cases_test_CPPFLAGS = $(AM_CPPFLAGS) $(JSON_CFLAGS)
testsuite_unit_cases_test_LDADD = $(REPORT_LA) $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/admit_test
testsuite_unit_admit_test_SOURCES = testsuite/unit/admit_test.c
testsuite_unit_admit_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/between_audit_test
testsuite_unit_between_audit_test_SOURCES = testsuite/unit/between_audit_test.c
testsuite_unit_between_audit_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/borrowing_test
testsuite_unit_borrowing_test_SOURCES = testsuite/unit/borrowing_test.c
testsuite_unit_borrowing_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/node_share_test
testsuite_unit_node_share_test_SOURCES = testsuite/unit/node_share_test.c
testsuite_unit_node_share_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/phase_test
testsuite_unit_phase_test_SOURCES = testsuite/unit/phase_test.c
testsuite_unit_phase_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/closed_test
testsuite_unit_closed_test_SOURCES = testsuite/unit/closed_test.c
testsuite_unit_closed_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/container_test
testsuite_unit_container_test_SOURCES = testsuite/unit/container_test.c
testsuite_unit_container_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/hold_test
testsuite_unit_hold_test_SOURCES = testsuite/unit/hold_test.c
testsuite_unit_hold_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/ledger_test
testsuite_unit_ledger_test_SOURCES = testsuite/unit/ledger_test.c
testsuite_unit_ledger_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/limits_test
testsuite_unit_limits_test_SOURCES = testsuite/unit/limits_test.c
testsuite_unit_limits_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/order_test
testsuite_unit_order_test_SOURCES = testsuite/unit/order_test.c
testsuite_unit_order_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/reclaim_test
testsuite_unit_reclaim_test_SOURCES = testsuite/unit/reclaim_test.c
testsuite_unit_reclaim_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/share_test
testsuite_unit_share_test_SOURCES = testsuite/unit/share_test.c
testsuite_unit_share_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/shortlist_test
testsuite_unit_shortlist_test_SOURCES = testsuite/unit/shortlist_test.c
testsuite_unit_shortlist_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/victims_test
testsuite_unit_victims_test_SOURCES = testsuite/unit/victims_test.c
testsuite_unit_victims_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/wait_test
testsuite_unit_wait_test_SOURCES = testsuite/unit/wait_test.c
testsuite_unit_wait_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/sched_test
testsuite_unit_sched_test_SOURCES = testsuite/unit/sched_test.c
testsuite_unit_sched_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/company_test
testsuite_unit_company_test_SOURCES = testsuite/unit/company_test.c
testsuite_unit_company_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/cluster_test
testsuite_unit_cluster_test_SOURCES = testsuite/unit/cluster_test.c
testsuite_unit_cluster_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/whatif_test
testsuite_unit_whatif_test_SOURCES = testsuite/unit/whatif_test.c
testsuite_unit_whatif_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/sim_test
testsuite_unit_sim_test_SOURCES = testsuite/unit/sim_test.c
testsuite_unit_sim_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/team_faults_test
testsuite_unit_team_faults_test_SOURCES = testsuite/unit/team_faults_test.c
testsuite_unit_team_faults_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/tick_test
testsuite_unit_tick_test_SOURCES = \
	testsuite/unit/audit_site.c \
	testsuite/unit/tick_test.c
testsuite_unit_tick_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/suspend_test
testsuite_unit_suspend_test_SOURCES = testsuite/unit/suspend_test.c
testsuite_unit_suspend_test_LDADD = $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/teams_test
testsuite_unit_teams_test_SOURCES = testsuite/unit/teams_test.c
testsuite_unit_teams_test_LDADD = $(SIM_TEST_LIBS)
