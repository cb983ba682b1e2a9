# shellcheck shell=sh disable=SC2154
# Says what the device is; each key becomes a tag.

# The value of the first KEY=VALUE line of a file, without quotes.
field() {
	sed -n "/^$2=/{s/^[^=]*=//;s/^[\"']//;s/[\"']\$//;p;q;}" "$sysroot$1" 2>/dev/null
}

# The distinct lines of its input, as one.
joined() {
	sort -u | tr '\n' ' '
}

of_each_gpu() {
	for card in "$sysroot"/sys/class/drm/card[0-9]; do
		for key; do
			field "${card#"$sysroot"}/device/uevent" "$key"
		done
	done | joined
}

say kernel "$(uname -r)"
say architecture "$(uname -m)"
say os "$(field /etc/os-release PRETTY_NAME)"
say os_build "$(field /etc/os-release VERSION_ID)"
say os_build "$(field /etc/os-release BUILD_ID)"
say os_build "$(field /etc/lsb-release CHROMEOS_RELEASE_VERSION)"
say board "$(field /etc/lsb-release CHROMEOS_RELEASE_BOARD)"
say cpu "$(sed -n '/^model name/{s/^[^:]*: *//;p;q;}' "$sysroot/proc/cpuinfo" 2>/dev/null)"
say gpu "$(of_each_gpu PCI_ID OF_COMPATIBLE_0)"
say kernel_driver "$(of_each_gpu DRIVER)"
say governor "$(cat "$sysroot"/sys/devices/system/cpu/cpu*/cpufreq/scaling_governor 2>/dev/null | joined)"
say finished
