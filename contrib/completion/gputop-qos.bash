# shellcheck shell=bash
# Bash completion for gputop-qos. It reads the commands and options from --help, and the live
# jobs from `gputop-qos targets`.

_gputop_qos_reply() { # COMPGEN-ARGUMENT...
	mapfile -t COMPREPLY < <(compgen "$@")
}

_gputop_qos() {
	local program=$1 current=$2 previous=$3 command='' commands general help value word
	local line=${COMP_LINE-$current} point=${COMP_POINT-${#current}} typed

	# Bash splits words at colons, so the whole of a MATCH is taken from the line.
	line=${line:0:point}
	typed=${line##*[[:space:]=]}
	if [[ $typed == *:* ]]; then
		line=${line%"$typed"}
		line=${line%"${line##*[![:space:]=]}"}
		previous=${line##*[[:space:]]}
	fi
	general=$("$program" --help 2>/dev/null)
	commands=$(sed -n 's/^  \([a-z][a-z-]*\).*/\1/p' <<<"$general")
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word != -- ]] || { _gputop_qos_reply -c -- "$current"; return; }
		[[ $command ]] || command=$(grep -xF -e "$word" <<<"$commands")
	done
	help=$("$program" ${command:+"$command"} --help 2>/dev/null)
	# The name of an option's value follows it after one space.
	[[ ! $previous =~ ^--[a-z-]+$ ]] ||
		value=$(sed -n "s/^  \(-., \)\?$previous \([^ ]\+\).*/\2/p" \
			<<<"$help"$'\n'"$general" | head -n 1)

	case ${value-} in
	FILE | PATH | SOURCE | DIR)
		compopt -o filenames 2>/dev/null
		_gputop_qos_reply -f -- "$current"
		;;
	GROUP) _gputop_qos_reply -g -- "$current" ;;
	SIGNAL) _gputop_qos_signal ;;
	MATCH)
		[[ $typed != *:* ]] || { _gputop_qos_target; return; }
		compopt -o nospace 2>/dev/null
		_gputop_qos_reply -S : -W 'user cgroup job pid name cmd' -- "$current"
		;;
	*'|'*) _gputop_qos_reply -W "${value//|/ }" -- "$current" ;;
	?*) COMPREPLY=() ;;
	*) _gputop_qos_operand ;;
	esac
}

_gputop_qos_signal() {
	local words

	# The shell's list also has its own traps, such as EXIT, and gaps called SIGJUNK.
	words=$(compgen -A signal SIG | grep -vE '^SIG(KILL$|STOP$|JUNK)')
	[[ ${current^^} == SIG* ]] || words=${words//SIG/}
	_gputop_qos_reply -W "$words" -- "${current^^}"
}

# A job's label is a stranger's text, so it must never reach `compgen -W`, which would expand it.
_gputop_qos_target() {
	local node=() start=${typed%"$current"} target

	COMPREPLY=()
	start=${start#[\'\"]}
	[[ " ${COMP_WORDS[*]} " != *' --demo '* ]] || node=(--demo)
	while IFS= read -r target; do
		printf -v target %q "$target"
		# Bash replaces only the part that follows the last colon.
		[[ $target != "${typed#[\'\"]}"* ]] || COMPREPLY+=("${target:${#start}}")
	done < <("$program" "${node[@]}" targets 2>/dev/null)
}

_gputop_qos_operand() {
	local words

	if [[ $current == -* ]]; then
		words=$(sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$help")
	else
		case $command in
		'') words=$commands ;;
		suspend | resume | doctor | inspect) _gputop_qos_target; return ;;
		governor)
			[[ ! $previous =~ ^(on|off|status)$ ]] || { _gputop_qos_target; return; }
			words='on off status'
			;;
		capture) _gputop_qos_reply -d -- "$current"; return ;;
		esac
	fi
	_gputop_qos_reply -W "${words-}" -- "$current"
}

complete -F _gputop_qos gputop-qos
