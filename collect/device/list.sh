# shellcheck shell=sh disable=SC2154
# Lists the files at or below PLACE, but not hidden ones: in "names" their paths from there, each
# ended by a NUL, and in "details" a line for each with its size and when it last changed.
make_work_folder "${TMPDIR:-/tmp}"
end_with_client
[ -e "$PLACE" ] || say problem "no such file or folder"
if [ -d "$PLACE" ]; then
	say folder yes
	# shellcheck disable=SC2016
	if ! cd -- "$PLACE" || ! interruptibly find . -name '.?*' -prune -o \( -type f -o -type l \) \
		-exec sh -c 'for file; do [ ! -f "$file" ] || printf "%s\0" "$file"; done' list {} + \
		>"$work/names"; then
		say problem "not all of the folder can be read"
	fi
	if [ -s "$work/names" ]; then
		xargs -0 stat -L -c '%s %Z' <"$work/names" >"$work/details" || exit
		send names "$work/names"
		send details "$work/details"
	fi
elif [ -e "$PLACE" ]; then
	printf '.\0' >"$work/names"
	stat -L -c '%s %Z' -- "$PLACE" >"$work/details" || exit
	send names "$work/names"
	send details "$work/details"
fi
say now "$(date +%s)"
say finished
