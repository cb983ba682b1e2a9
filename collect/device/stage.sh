# shellcheck shell=sh disable=SC2154
# Sees that the device has the trace with SIZE bytes and the SHA-256 DIGEST, and says where. A copy
# that is not to KEEP lasts as long as this script.

has_size() {
	[ -f "$1" ] && [ "$(size_of "$1")" = "$SIZE" ]
}

is_the_trace() {
	has_size "$1" && [ "$(sha256sum <"$1")" = "$DIGEST  -" ]
}

receive() {
	say folder "$folder"
	say free_kb "$(df -Pk "$work" | sed -n '2s/.* \([0-9][0-9]*\)  *[0-9-][0-9]*%.*/\1/p')"
	say looked
	trace=$work/$VERSION.trace
	head -c "$SIZE" >"$trace" || exit
	is_the_trace "$trace" || die "$NAME arrived damaged, or changed while it was copied"
	if [ -n "$KEEP" ]; then
		mv -f "$trace" "$folder" || exit
		trace=$folder/$VERSION.trace
	fi
}

have sha256sum || die "the device has no sha256sum command"
make_work_folder "${TRACE_FOLDER:-${XDG_CACHE_HOME:-$HOME/.cache}/framehouse}"
folder=${work%/*}
for trace in "$folder/$VERSION.trace" "$folder/$NAME" ""; do
	is_the_trace "$trace" && break
done
if [ -n "$trace" ]; then
	say present yes
	say looked
else
	receive
fi
say staged "$trace"
read -r _
