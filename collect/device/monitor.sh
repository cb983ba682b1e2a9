# shellcheck shell=sh disable=SC2154
# Prints a "gpu CARD TRAIT..." line for each GPU, and then a reading of every sensor: one now or,
# given an interval, one after each. A reading is a "time" line, a "cpu" line and "KIND SOURCE VALUE
# [VALUE]" lines. A GPU's source is its card, and "-" is the device. Each DRM file that the workload
# has open adds a "client" line and the lines of its fdinfo. Only sleep costs a process.
sensors=
apu=
own_pid=

# sensor KIND SOURCE FILE [FILE], with the files' paths from /sys/class.
sensor() {
	[ -r "$3" ] && sensors="$sensors $1 $2 $3 ${4:--}"
}

found() {
	[ "${sensors#*" $1 "}" != "$sensors" ]
}

exists() {
	[ -e "$1" ]
}

# hwmon_power KIND SOURCE CHIP
hwmon_power() {
	sensor "$1" "$2" "$3/power1_average" || sensor "$1" "$2" "$3/power1_input"
}

# hwmon_sensors CARD CHIP. On xe, channel 1 is the whole card and 2 the GPU's package.
hwmon_sensors() {
	# i915 has a further chip for each tile.
	read -r name <"$2/name" && [ "${name#i915_gt}" != "$name" ] && return
	sensor gpu_temp "$1" "$2/temp1_input" || sensor gpu_temp "$1" "$2/temp2_input"
	sensor gpu_energy "$1" "$2/energy1_input" || sensor gpu_energy "$1" "$2/energy2_input" &&
		return
	# Only an APU has amdgpu's second voltage, the northbridge's. Its power includes the CPU's.
	if [ -e "$2/in1_input" ]; then
		apu=$2
	else
		hwmon_power gpu_power "$1" "$2"
	fi
}

card_sensors() {
	xe=drm/$1/device/tile0/gt0
	sensor gpu_mhz "$1" "drm/$1/gt_act_freq_mhz" || sensor gpu_mhz "$1" "$xe/freq0/act_freq"
	sensor gpu_requested_mhz "$1" "drm/$1/gt_cur_freq_mhz" ||
		sensor gpu_requested_mhz "$1" "$xe/freq0/cur_freq"
	sensor gpu_busy "$1" "drm/$1/device/gpu_busy_percent"
	sensor rc6 "$1" "drm/$1/power/rc6_residency_ms" ||
		sensor rc6 "$1" "$xe/gtidle/idle_residency_ms"
	for clock in "drm/$1"/device/hwmon/*/freq1_input "drm/$1"/device/devfreq/*/cur_freq; do
		sensor gpu_hz "$1" "$clock" && break
	done
	for chip in "drm/$1"/device/hwmon/*; do
		hwmon_sensors "$1" "$chip"
	done
}

# Other cards only scan out, or are virtual.
is_pci_renderer() {
	[ -e "drm/$1/device/vendor" ] && exists "drm/$1"/device/drm/renderD*
}

announce_gpu() {
	traits=
	read -r boot_vga <"drm/$1/device/boot_vga" && [ "$boot_vga" = 1 ] && traits=primary
	exists "drm/$1/gt_act_freq_mhz" && traits="$traits i915"
	exists "drm/$1"/device/hwmon/* && traits="$traits hwmon"
	while IFS='=' read -r key value; do
		[ "$key" != PCI_SLOT_NAME ] || traits="$traits slot=$value"
	done <"drm/$1/device/uevent"
	echo "gpu $1 $traits"
}

find_gpus() {
	for folder in drm/card[0-9] drm/card[0-9][0-9]; do
		card=${folder#drm/}
		before=$sensors
		card_sensors "$card"
		[ "$sensors" != "$before" ] || is_pci_renderer "$card" || continue
		sensor gpu_asleep "$card" "$folder/device/power/runtime_suspended_time"
		announce_gpu "$card"
	done
}

# On a system on a chip, such as one with Adreno, the card may be only the display controller.
find_sensors_beside_cards() {
	for clock in devfreq/*.gpu devfreq/*kgsl-3d0 devfreq/*.mali; do
		found gpu_hz || found gpu_mhz || sensor gpu_hz - "$clock/cur_freq"
	done
	for zone in thermal/thermal_zone*; do
		found gpu_temp && break
		read -r type <"$zone/type" || continue
		case $type in
		gpu* | GPU*) sensor gpu_temp - "$zone/temp" ;;
		esac
	done
}

# The first package and the first battery speak for the device.
find_packages() {
	first=-
	for zone in powercap/intel-rapl:[0-9]; do
		read -r name <"$zone/name" || continue
		[ "${name#package}" != "$name" ] || continue
		sensor package "${first:-$name}" "$zone/energy_uj" "$zone/max_energy_range_uj" && first=
	done
	[ -z "$apu" ] || found package || hwmon_power apu_power - "$apu"
}

find_batteries() {
	first=-
	for supply in power_supply/*; do
		# What flows into a battery, or out of a mouse's, is not what the device uses.
		read -r state <"$supply/status" || continue
		[ "$state" = Discharging ] || continue
		read -r scope <"$supply/scope" && [ "$scope" = Device ] && continue
		name=${first:-${supply##*/}}
		first=
		sensor battery_power "$name" "$supply/power_now" ||
			sensor battery_current "$name" "$supply/current_now" "$supply/voltage_now"
	done
}

# The workload starts after this script, so its processes have the numbers that were given out
# since, which may have wrapped around. To search the others too would cost too much.
started_later() {
	if [ "$last_pid" -ge "$own_pid" ]; then
		[ "$1" -gt "$own_pid" ] && [ "$1" -le "$last_pid" ]
	else
		[ "$1" -gt "$own_pid" ] || [ "$1" -le "$last_pid" ]
	fi
}

read_fdinfo() {
	client=
	while read -r key value; do
		case $key in
		drm-*) client="$client
$key $value" ;;
		esac
	done <"$1"
	[ -z "$client" ] || reading="$reading
client -$client"
}

read_clients() {
	read -r _ _ _ _ last_pid <"$sysroot/proc/loadavg" || return
	for process in "$sysroot"/proc/[0-9]*; do
		started_later "${process##*/}" || continue
		for file in "$process"/fd/*; do
			[ ! -c "$file" ] || read_fdinfo "$process/fdinfo/${file##*/}"
		done
	done
}

take_reading() {
	read -r now _ </proc/uptime
	reading="time $now"
	read -r load <"$sysroot/proc/stat" && reading="$reading
$load"
	# shellcheck disable=SC2086
	set -- $sensors
	while [ $# -ge 4 ]; do
		second=
		[ "$4" = - ] || read -r second <"$4"
		read -r value <"$3" && reading="$reading
$1 $2 $value $second"
		shift 4
	done
	[ -z "$own_pid" ] || read_clients
	echo "$reading"
}

exec 2>/dev/null
if cd "$sysroot/sys/class"; then
	find_gpus
	find_sensors_beside_cards
	find_packages
	find_batteries
	# In a container, $$ is not the number that the host's /proc has.
	[ $# -gt 0 ] && exists drm/renderD* && read -r own_pid _ <"$sysroot/proc/self/stat"
fi
[ $# -gt 0 ] || take_reading
while [ $# -gt 0 ] && sleep "$1"; do
	take_reading
done
