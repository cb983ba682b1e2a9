# shellcheck shell=sh disable=SC2154
# Records GPU tracepoints in a trace instance of its own, which leaves other tracing alone. The
# first line of input starts the recording, and the second ends it.

switch_on() {
	for pattern; do
		# shellcheck disable=SC2231
		for switch in "$instance"/events/$pattern/enable; do
			[ -e "$switch" ] && echo 1 >"$switch" && enabled=yes
		done
	done
}

undo() {
	[ -d "$instance" ] || return
	echo 0 >"$instance/tracing_on"
	echo 0 >"$instance/events/enable"
	rmdir "$instance"
}

# Makes a trace.dat of the instance's pages and of $work/header. `trace-cmd extract -B` would do
# both, but in version 3.1 it also empties the top-level buffer and switches off its events.
assemble_dat() {
	set --
	while [ -d "$instance/per_cpu/cpu$#" ]; do
		cpu=$instance/per_cpu/cpu$#
		# Some kernels end this with an error, so what is left tells whether it went well.
		interruptibly dd if="$cpu/trace_pipe_raw" iflag=nonblock of="$work/cpu$#" bs=1M 2>"$work/dd"
		grep -q '^entries: 0' "$cpu/stats" || die "cannot save the trace: $(head -n 1 "$work/dd")"
		set -- "$@" "$work/cpu$#"
	done
	# Only with the header does version 3 name the tasks, and version 2.9 cannot read its own.
	interruptibly trace-cmd restore -i "$work/header" -o "$work/dat" "$@" >&2 ||
		interruptibly trace-cmd restore -o "$work/dat" "$@" >&2 || exit
	rm "$@"
}

instance=
for tracefs in "$sysroot/sys/kernel/tracing" "$sysroot/sys/kernel/debug/tracing" ""; do
	[ -d "$tracefs/instances" ] && break
done
[ -n "$tracefs" ] ||
	die "cannot reach tracefs: log in as root, and mount it on /sys/kernel/tracing"
[ -z "$I915_PERF" ] || have i915-perf-recorder || die "the device has no i915-perf-recorder"
make_work_folder "${WORK_FOLDER:-${TMPDIR:-/tmp}}"
instance=$tracefs/instances/${work##*/}
mkdir "$instance" || die "cannot make a trace instance: log in as a user who may write to $tracefs"
# trace-cmd declares the size of the top-level buffer's pages, so ours must have the same.
if [ -e "$tracefs/buffer_subbuf_size_kb" ]; then
	cat "$tracefs/buffer_subbuf_size_kb" >"$instance/buffer_subbuf_size_kb" || exit
fi
echo 0 >"$instance/tracing_on" && echo mono >"$instance/trace_clock" &&
	echo overwrite >"$instance/trace_options" && echo "$BUFFER_KB" >"$instance/buffer_size_kb" || exit

enabled=
switch_on 'i915/i915_request_*' 'i915/i915_gem_request_*' 'gpu_scheduler/*' 'xe/xe_sched_job_*' \
	amdgpu/amdgpu_cs_ioctl amdgpu/amdgpu_sched_run_job 'drm_msm_gpu/msm_gpu_submit*' \
	'kgsl/adreno_cmdbatch_*'
[ -n "$enabled" ] ||
	die "the kernel has no GPU tracepoints: none of i915, xe, amdgpu, msm, kgsl or gpu_scheduler"
switch_on '*/*fence_signaled' xe/xe_hw_fence_signal i915/intel_engine_notify 'i915/i915_flip_*' \
	'*/*gpu_freq_change' kgsl/kgsl_pwrlevel amdgpu/amdgpu_vm_flush 'drm/drm_vblank_event*' \
	sched/sched_switch sched/sched_process_fork sched/sched_process_exec sched/sched_process_exit
for event in $EVENTS; do
	enabled=
	switch_on "$event"
	[ -n "$enabled" ] || die "the kernel has no tracepoint $event"
done
if [ -d "$instance/events/i915" ] && [ ! -d "$instance/events/i915/i915_request_in" ] &&
	[ ! -d "$instance/events/i915/i915_gem_request_in" ]; then
	say lacks_low_level yes
fi
say ready

read -r _ || exit
if [ -n "$I915_PERF" ]; then
	spawn i915-perf-recorder -m "$I915_PERF" -k mono -o "$work/i915" >"$work/i915_errors" 2>&1
	recorder=$!
fi
[ -n "$DELAY_SECONDS" ] || echo 1 >"$instance/tracing_on"
# shellcheck disable=SC2016
spawn sh -c '[ -z "$2" ] || { sleep "$2" && echo 1 >"$1"; }; [ -z "$3" ] || { sleep "$3" && echo 0 >"$1"; }' \
	window "$instance/tracing_on" "$DELAY_SECONDS" "$DURATION_SECONDS" >/dev/null
window=$!
say clock "$(sed -n 's/^now ts: *//p' "$instance/per_cpu/cpu0/stats")"
say recording

read -r _ || exit
stop "$window"
echo 0 >"$instance/tracing_on"
end_with_client
if [ -n "$I915_PERF" ]; then
	interrupt "$recorder"
	[ -s "$work/i915" ] || die "i915-perf-recorder recorded nothing: $(cat "$work/i915_errors")"
	send i915-dat "$work/i915"
fi
# Reading pages takes them out of the buffer, so the tools are tried first. BusyBox's dd would wait.
if have trace-cmd && dd if=/dev/null iflag=nonblock 2>/dev/null &&
	interruptibly trace-cmd restore -c -k /dev/null -o "$work/header" >&2; then
	assemble_dat
	send dat "$work/dat"
else
	interruptibly cat "$instance/trace" >"$work/text" || exit
	send txt "$work/text"
fi
say finished
