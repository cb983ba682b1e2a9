# shellcheck shell=sh
# Goes before each script that runs on a device; the variables in capitals are set before it.
#
# A script answers on standard output with "@KEY VALUE" lines and with files. It cleans up after
# itself however it ends, and the end of its standard input ends it. So a client that is
# interrupted, killed or cut off leaves nothing behind.
set -u
work=
children=
sysroot=${FRAMEHOUSE_SYSROOT-}
export sysroot

say() {
	printf '\n@%s %s\n' "$1" "${2-}"
}

die() {
	printf '%s\n' "$*" >&2
	exit 1
}

have() {
	command -v "$1" >/dev/null
}

# Starts a command in a session of its own, so that it can be ended with all that it starts.
spawn() {
	setsid "$@" &
	children="$children $!"
}

stop() {
	kill -KILL "$1" "-$1" 2>/dev/null
	wait "$1" 2>/dev/null
	others=
	for child in $children; do
		[ "$child" = "$1" ] || others="$others $child"
	done
	children=$others
}

# Gives a recorder three seconds to finish its file.
interrupt() {
	kill -INT "$1" 2>/dev/null
	tries=60
	while [ $((tries -= 1)) -gt 0 ] && kill -0 "$1" 2>/dev/null; do
		sleep 0.05
	done
	stop "$1"
}

# A shell takes no signal while a command runs in the foreground, but it does while it waits.
interruptibly() {
	spawn "$@"
	wait $!
	result=$?
	stop $!
	return $result
}

# Sizes stay text, because mksh's numbers have only 32 bits.
size_of() {
	size=$(wc -c <"$1") && echo "${size##* }"
}

send() {
	size=$(size_of "$2") || exit
	say file "$size $1"
	interruptibly head -c "$size" "$2" || exit
	say sent "$1"
}

make_work_folder() {
	mkdir -p -- "$1" && work=$(mktemp -d "$(cd -- "$1" && pwd)/framehouse.XXXXXX") || exit
}

# For a script that does not read its standard input itself. A command in the background has none,
# so this one gets a copy, though not through `exec`: mksh keeps what that opens to itself.
end_with_client() {
	spawn sh -c "while read -r _; do :; done <&3; kill $$" 3<&0 >/dev/null
}

# A script with more to take back defines this again.
undo() {
	:
}

clean_up() {
	trap '' HUP INT TERM PIPE
	trap - EXIT
	for running in $children; do
		stop "$running"
	done
	undo
	[ -z "$work" ] || rm -rf "$work"
}

trap clean_up EXIT
# A signal may come just as the trap above begins, and an exit from within a trap skips its rest.
trap 'clean_up; exit 1' HUP INT TERM PIPE
have setsid || die "the device has no setsid command"
# Signs of life tell a busy device from one that hangs.
spawn sh -c "while sleep $PULSE_SECONDS; do echo >&2; done" >/dev/null
