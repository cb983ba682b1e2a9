# shellcheck shell=sh
# Sends the file at PLACE, if it can be read.
end_with_client
if [ -f "$PLACE" ] && [ -r "$PLACE" ]; then
	send content "$PLACE"
fi
say finished
