# shellcheck shell=sh disable=SC2154
# Goes before run.sh. Points a command at the driver in a folder, and records what it loads: from
# 24.2 on, Mesa ignores LIBGL_DRIVERS_PATH, and a Vulkan manifest may name any library.
loader_logs=

use_driver() {
	folder=$(cd -- "$1" 2>/dev/null && pwd) || die "the device has no driver folder '$1'"
	libraries=
	drivers=
	manifests=
	for place in "$folder" "$folder"/lib "$folder"/lib64 "$folder"/lib/*-linux-*; do
		for library in "$place"/*.so* "$place"/dri/*.so; do
			[ -e "$library" ] || continue
			libraries=${libraries:+$libraries:}$place
			drivers=${drivers:+$drivers:}$place/dri:$place
			printf '%s\n' "$place"/*.so* "$place"/dri/*.so >>"$work/candidates"
			break
		done
	done
	[ -n "$libraries" ] || die "the driver folder '$1' holds no libraries"
	for manifest in "$folder"/share/vulkan/icd.d/*.json; do
		[ ! -e "$manifest" ] || manifests=${manifests:+$manifests:}$manifest
	done
	export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
	export LIBGL_DRIVERS_PATH="$drivers"
	[ -z "$manifests" ] || export VK_ICD_FILENAMES="$manifests"
}

# glibc's loader writes a log for each process. Where it cannot, it writes to standard output, so
# the folder is open to a workload that runs under su(1).
watch_loader() {
	loader_logs=$(mktemp -d "$work.XXXXXX") && chmod 1733 "$loader_logs" || exit
	export LD_DEBUG=files LD_DEBUG_OUTPUT="$loader_logs/log"
}

stop_watching_loader() {
	unset LD_DEBUG LD_DEBUG_OUTPUT
}

# Its input has a path on each line. Symbolic links would hide that two are the same file.
real_paths() {
	sort -u | tr '\n' '\0' | xargs -0 -r realpath 2>/dev/null
}

# Lists the libraries that the folder has "offered", and those that were "loaded".
list_libraries() {
	say driver_folder "$(realpath "$folder")"
	real_paths <"$work/candidates" >"$work/offered"
	grep -rh 'calling init: ' "$loader_logs" | sed 's/.*calling init: //' |
		real_paths >"$work/loaded"
}
