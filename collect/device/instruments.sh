# shellcheck shell=sh
# Goes before a replay's command. Each function has Mesa record it in $FRAMEHOUSE_RECORDING.

# In a list of options, a path would end at any of these characters, and name another file.
refuse_path_with() {
	case $FRAMEHOUSE_RECORDING in
	*[$1]*)
		echo "Mesa cannot write to a path with any of '$1'; give another work_folder" >&2
		exit 1
		;;
	esac
}

switch_on_u_trace() {
	export MESA_GPU_TRACES=print_json MESA_GPU_TRACEFILE="$FRAMEHOUSE_RECORDING"
	# The same for Mesa 22.3.
	export GPU_TRACE=1 GPU_TRACE_FORMAT=json GPU_TRACEFILE="$FRAMEHOUSE_RECORDING"
}

switch_on_intel_measure() {
	refuse_path_with ,
	export INTEL_MEASURE="${INTEL_MEASURE:-draw},file=$FRAMEHOUSE_RECORDING"
}

switch_on_overlay() {
	refuse_path_with ' ,:;='
	options=no_display=1,frame=1,fps_sampling_period=0,gpu_timing=1
	export VK_LAYER_MESA_OVERLAY_CONFIG="$options,output_file=$FRAMEHOUSE_RECORDING"
	export VK_INSTANCE_LAYERS="${VK_INSTANCE_LAYERS:+$VK_INSTANCE_LAYERS:}VK_LAYER_MESA_overlay"
}
