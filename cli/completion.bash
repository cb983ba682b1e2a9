# Bash completion for framehouse. It reads the program's own help, and so is never out of date.

_framehouse() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local program=${COMP_WORDS[0]} commands command='' word words=''

	commands=$("$program" help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		if [[ -z $command ]] && grep -qxF -- "$word" <<<"$commands"; then
			command=$word
		fi
	done
	if [[ $current == -* ]]; then
		words=$("$program" help ${command:+"$command"} | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
	elif [[ $previous == --* ]]; then
		words=$("$program" help ${command:+"$command"} |
			awk -v option="$previous" '{ sub(/^  -., /, "") } $1 == option && $2 ~ /^[a-z].*\|/ { print $2 }' | tr '|' ' ')
	elif [[ -z $command || $command == help ]]; then
		words=$commands
	elif [[ $previous == query ]]; then
		words=$("$program" query | awk 'NR > 1 { print $1 }')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _framehouse framehouse
