# shellcheck shell=sh disable=SC2154
# Runs COMMAND for at most LIMIT_SECONDS, under the MONITOR script if there is one. Its output goes
# to files and is sent afterwards, so that the network does not slow it.

start_monitors() {
	if have intel_gpu_top; then
		spawn intel_gpu_top -J -s "$INTERVAL_MS" >"$work/gpu_top" 2>"$work/gpu_top_errors"
		gpu_top=$!
	fi
	sh -c "$MONITOR" >>"$work/monitor"
	spawn sh -c "$MONITOR" monitor "$INTERVAL_SECONDS" >>"$work/monitor"
	monitor=$!
}

stop_monitors() {
	stop "$monitor"
	sh -c "$MONITOR" >>"$work/monitor"
	[ -z "$gpu_top" ] || interrupt "$gpu_top"
}

# Some of a workload's processes may have left its group, as those under timeout(1) do.
stop_stragglers() {
	[ -z "$workload" ] || ! have pkill || pkill -KILL -s "$workload"
	workload=
}

undo() {
	stop_stragglers
	[ -z "$loader_logs" ] || rm -rf "$loader_logs"
}

workload=
gpu_top=
make_work_folder "${WORK_FOLDER:-${TMPDIR:-/tmp}}"
end_with_client
export FRAMEHOUSE_TRACE="$TRACE" FRAMEHOUSE_OUTPUT="$work/output"
export FRAMEHOUSE_SCRIPT="$work/script" FRAMEHOUSE_RECORDING="$work/recording"
[ -z "$SCRIPT" ] || printf %s "$SCRIPT" >"$FRAMEHOUSE_SCRIPT" || exit
[ -z "$DRIVER_FOLDER" ] || use_driver "$DRIVER_FOLDER"
[ -z "$MONITOR" ] || start_monitors
[ -z "$CHECK_DRIVER" ] || watch_loader

read -r started _ </proc/uptime
spawn sh -c "$COMMAND" >"$work/stdout" 2>"$work/stderr"
workload=$!
[ -z "$CHECK_DRIVER" ] || stop_watching_loader
if [ -n "$LIMIT_SECONDS" ]; then
	# shellcheck disable=SC2016
	spawn sh -c 'sleep "$1"; : >"$2"; kill -KILL "-$3"' timer \
		"$LIMIT_SECONDS" "$work/late" "$workload" >/dev/null
	timer=$!
fi
wait "$workload" 2>/dev/null
status=$?
read -r ended _ </proc/uptime

[ -z "$LIMIT_SECONDS" ] || stop "$timer"
stop "$workload"
[ -z "$MONITOR" ] || stop_monitors
stop_stragglers
if [ -e "$work/late" ]; then
	status=late
	[ -z "$KILL_COMMAND" ] || interruptibly sh -c "$KILL_COMMAND" >>"$work/stderr" 2>&1
fi
say status "$status"
say started "$started"
say ended "$ended"
[ -z "$CHECK_DRIVER" ] || list_libraries
for name in stdout stderr output recording monitor gpu_top gpu_top_errors offered loaded; do
	[ ! -s "$work/$name" ] || send "$name" "$work/$name"
done
say finished
