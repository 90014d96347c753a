#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The wrappers on the software NIC, in one boot. --all adds the slow tests.

# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
# shellcheck source=ncdevmem_cases.sh
source "$SUITE/tests/shell/ncdevmem_cases.sh"
# shellcheck source=nic_cases.sh
source "$SUITE/tests/shell/nic_cases.sh"
# shellcheck source=ssh_cases.sh
source "$SUITE/tests/shell/ssh_cases.sh"
# shellcheck source=triage_cases.sh
source "$SUITE/tests/shell/triage_cases.sh"

QUICK=(sets_up_and_restores "quirks mlx5 auto" "restores_on INT")
QUICK_ON_NEWEST=(
	"after_sigkill --restore-without-netif"
	"quirks bnxt on" "quirks gve auto" "quirks fbnic auto"
	ssh_deploys_the_binary ncdevmem_receives triage_finds_end_padding
	warn_in_the_run_fails_its_subtest brings_its_own_nic
)
SLOW=(
	changes_only_what_differs "quirks mlx5 "{on,off} "quirks bnxt auto"
	"quirks gve "{on,off} "quirks fbnic on" default_rss_stays_default
	restores_after_corruption "restores_on "{TERM,HUP}
	restores_under_the_runners_timeout restores_when_nobody_listens
	"restores_when_a_step_fails "{before,after} "ignored "{-K,-G,-X,-N}
	"driver_refuses "{rss,rule-add} "after_sigkill "{--restore,next-run}
	killed_while_adding_the_rule failed_restore_fails_the_run
	keeps_a_rule_added_meanwhile avoids_a_queue_that_others_use
	dry_run_changes_nothing not_disruptive old_ethtool stubborn_hds_thresh
	queue_already_bound xdp_attached mlx5_cannot_split_without_gro
	wrong_interface link_goes_down names_stay_text
	relaxed_ordering_comes_back removes_its_own_nic_after_sigkill
	ssh_falls_back_to_python "ssh_leaves_nothing_after "{TERM,KILL}
	ssh_is_refused ssh_never_answers ssh_stops_answering
	ncdevmem_restores_when_ended ncdevmem_tests_the_binding
	triage_finds_the_devmem_path triage_finds_the_way_into_the_gpu
	triage_restores_when_ended warn_in_the_setup_names_the_step
	traces_the_run tracing_needs_a_results_folder upstream_devmem_py_passes
)

require_software_nic
# The checkout comes over 9p, which is slow to start programs from.
copy=$(mktemp -d) &&
	cp -r "$SUITE"/{*.sh,lib,sender.py,trace} "$NCDEVMEM_GPU" \
		"$copy"
SUITE=$copy
NCDEVMEM_GPU=$SUITE/ncdevmem_gpu

[[ $1 == --all ]] && run_tests "${QUICK[@]}" "${QUICK_ON_NEWEST[@]}" \
	"${SLOW[@]}"
[[ $(uname -r) == 6.12* ]] && run_tests "${QUICK[@]}"
run_tests "${QUICK[@]}" "${QUICK_ON_NEWEST[@]}"
