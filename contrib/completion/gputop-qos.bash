# shellcheck shell=bash
# Bash completion for gputop-qos. It reads the commands and options from --help.

_gputop_qos_reply() { # COMPGEN-ARGUMENT...
	mapfile -t COMPREPLY < <(compgen "$@")
}

_gputop_qos() {
	local program=$1 current=$2 previous=$3 command='' commands help value word

	commands=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z-]*\).*/\1/p')
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word != -- ]] || { _gputop_qos_reply -c -- "$current"; return; }
		[[ $command ]] || command=$(grep -xF -e "$word" <<<"$commands")
	done
	help=$("$program" ${command:+"$command"} --help 2>/dev/null)
	# The name of an option's value follows it after one space.
	[[ ! $previous =~ ^--[a-z-]+$ ]] ||
		value=$(sed -n "s/^  \(-., \)\?$previous \([^ ]\+\).*/\2/p" <<<"$help")

	case ${value-} in
	FILE | PATH | SOURCE | DIR)
		compopt -o filenames 2>/dev/null
		_gputop_qos_reply -f -- "$current"
		;;
	GROUP) _gputop_qos_reply -g -- "$current" ;;
	SIGNAL) _gputop_qos_signal ;;
	MATCH)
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

_gputop_qos_operand() {
	local words

	if [[ $current == -* ]]; then
		words=$(sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$help")
	else
		case $command in
		'') words=$commands ;;
		suspend | resume | doctor) words=$(ls /sys/class/kfd/kfd/proc 2>/dev/null) ;;
		governor) words='on off status' ;;
		capture) _gputop_qos_reply -d -- "$current"; return ;;
		esac
	fi
	_gputop_qos_reply -W "${words-}" -- "$current"
}

complete -F _gputop_qos gputop-qos
