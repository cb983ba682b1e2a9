# shellcheck shell=sh disable=SC2154
# Prints a reading of every sensor: one now or, given an interval, one after each. A reading is a
# "time" line, a "cpu" line and "KIND SOURCE VALUE [VALUE]" lines. Only sleep costs a process.
sensors=

# sensor KIND SOURCE FILE [FILE], with the files' paths from /sys/class.
sensor() {
	[ -r "$3" ] && sensors="$sensors $1 $2 $3 ${4:--}"
}

find_gpu_sensors() {
	sensor gpu_mhz "$2" "$1/gt_act_freq_mhz" ||
		sensor gpu_mhz "$2" "$1/device/tile0/gt0/freq0/act_freq"
	sensor gpu_requested_mhz "$2" "$1/gt_cur_freq_mhz" ||
		sensor gpu_requested_mhz "$2" "$1/device/tile0/gt0/freq0/cur_freq"
	sensor gpu_busy "$2" "$1/device/gpu_busy_percent"
	sensor rc6 "$2" "$1/power/rc6_residency_ms"
	for clock in "$1"/device/hwmon/*/freq1_input "$1"/device/devfreq/*/cur_freq; do
		sensor gpu_hz "$2" "$clock" && break
	done
	for chip in "$1"/device/hwmon/*; do
		sensor gpu_temp "$2" "$chip/temp1_input" && has_gpu_temp=yes
		sensor gpu_power "$2" "$chip/power1_average" ||
			sensor gpu_power "$2" "$chip/power1_input"
	done
}

# A source is "-" for the first of its kind, which speaks for the device.
find_sensors() {
	has_gpu_temp=
	first=-
	for card in drm/card[0-9] drm/card[0-9][0-9]; do
		before=$sensors
		find_gpu_sensors "$card" "${first:-${card##*/}}"
		[ "$sensors" = "$before" ] || first=
	done
	for zone in thermal/thermal_zone*; do
		[ -z "$has_gpu_temp" ] || break
		read -r type <"$zone/type" || continue
		case $type in
		gpu* | GPU*) sensor gpu_temp - "$zone/temp" && has_gpu_temp=yes ;;
		esac
	done
	first=-
	for zone in powercap/intel-rapl:[0-9]; do
		read -r name <"$zone/name" || continue
		[ "${name#package}" != "$name" ] || continue
		sensor package "${first:-$name}" "$zone/energy_uj" "$zone/max_energy_range_uj" && first=
	done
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
	echo "$reading"
}

exec 2>/dev/null
cd "$sysroot/sys/class" && find_sensors
[ $# -gt 0 ] || take_reading
while [ $# -gt 0 ] && sleep "$1"; do
	take_reading
done
