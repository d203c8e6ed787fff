# Lake's integration for bash. It is read in place of ~/.bashrc, so it reads the
# user's own start-up files, and then adds its hooks.

__lake_line= __lake_point=0 __lake_entry=() __lake_breaks=$'\e\a\030\032'
__lake_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))

__lake_prompt() {
	local status=$? keys=n number='\!'
	__lake_restore
	__lake_entry=()
	__lake_unhide
	if [[ -o vi ]]; then keys=v; elif [[ -o emacs ]]; then keys=e; fi
	[[ -z $__lake_line ]] || keys+=r
	if shopt -q promptvars; then
		[[ ${PS0-} == *"$__lake_ps0"* ]] || PS0=$__lake_ps0${PS0-}
		[[ ${PS1-} == *"$__lake_ps1" ]] || PS1=${PS1+${PS1//"$__lake_ps1"/}}$__lake_ps1
		[[ ${PS2-} == *"$__lake_ps2"* ]] || PS2=${PS2-}$__lake_ps2
		keys+=c
	fi
	# Which of the two is the next entry's number here depends on bash's version.
	number=${number@P}
	((number >= ${HISTCMD:-0})) || number=$HISTCMD
	__lake_mark "P;$status;$keys;$number;${PWD//[$__lake_breaks]/?}"
	return "$status"
}

# PS0 is the one hook that runs for every command and leaves the DEBUG trap to
# its owner. Only the history has the command's text, and before bash 5.3 only a
# subshell can read that into a variable. The nonce's pattern never matches: it
# is there to make that assignment without printing it.
__lake_history() {
	builtin printf :
	HISTTIMEFORMAT= builtin history 1
}
__lake_ps0='$({ __lake_history; } 2>/dev/null)'
if ((__lake_version >= 503)); then
	__lake_ps0='${ { __lake_history; } 2>/dev/null; }'
fi
__lake_ps0='\e]7733;${__lake_nonce};B;$?\a\e]7733;${__lake_nonce#"${__lake_entry[\#]:='$__lake_ps0'}"};H${__lake_entry[\#]//[$__lake_breaks]/?}\a'
__lake_ps1='\[\e]7733;${__lake_nonce-};E;\!\a\]'
__lake_ps2='\[\e]7733;${__lake_nonce-};C\a\]'

# __lake_before takes the line that starts an exec out of the history, if it got in.
__lake_before() {
	local entry=${__lake_entry[*]-}
	__lake_unhide
	if [[ $entry == *'. "$__lake_exec"' ]]; then
		entry=${entry#"${entry%%[0-9]*}"}
		builtin history -d "${entry%%[!0-9]*}"
	fi
}

# __lake_hide keeps the next line out of the history in the first place. With its
# entry filled in, PS0 then needs no subshell.
__lake_hide() {
	local number='\#'
	if [[ -z ${__lake_control+set} ]] && __lake_writable; then
		__lake_control=${HISTCONTROL+=$HISTCONTROL}
		# The line's number, as PS0 will see it, depends on bash's version.
		number=${number@P}
		HISTCONTROL=ignorespace __lake_entry=([number]=: [number + 1]=: [number + 2]=:)
	fi
}

__lake_writable() { local HISTCONTROL; } 2>/dev/null

__lake_unhide() {
	case ${__lake_control-none} in
	none) return ;;
	=*) HISTCONTROL=${__lake_control#=} ;;
	*) unset HISTCONTROL ;;
	esac
	unset __lake_control
}

__lake_take() {
	__lake_hide
	if [[ -n $READLINE_LINE ]]; then
		__lake_point=$((${#__lake_line} + READLINE_POINT))
		__lake_line+=$READLINE_LINE
	fi
	READLINE_LINE=' \. "$__lake_exec"'
	READLINE_POINT=${#READLINE_LINE}
}

__lake_give() {
	if [[ -n $READLINE_LINE ]]; then __lake_point=$((${#__lake_line} + READLINE_POINT)); fi
	READLINE_LINE=$__lake_line$READLINE_LINE
	READLINE_POINT=$__lake_point
	__lake_line=
}

__lake_hook='{ __lake_prompt "$_" && : "$_"; } 2>/dev/null'

# __lake_mend puts the hook in PROMPT_COMMAND, and does so again after each file
# that is sourced, since an rc file may assign it afresh.
__lake_mend() {
	local first=${PROMPT_COMMAND[0]-}
	if [[ -n $__lake_first ]]; then
		first=${first//"$__lake_hook"$'\n'/}
		PROMPT_COMMAND=$__lake_hook$'\n'$first
	elif [[ ${PROMPT_COMMAND[*]-} != *"$__lake_hook"* ]]; then
		# An element of its own gets the true status, and outlives an assignment.
		PROMPT_COMMAND[0]=$first
		PROMPT_COMMAND+=("$__lake_hook")
	fi
}

# __lake_install takes the user's traps in $1.
__lake_install() {
	local map
	if ((__lake_version < 404)); then
		__lake_mark N
		return
	fi
	for map in emacs vi-insert vi-command; do
		builtin bind -m "$map" -x '"\e[24;8~": __lake_take'
		builtin bind -m "$map" '"\e[23;8~": accept-line'
		builtin bind -m "$map" -x '"\e[21;8~": __lake_give'
	done 2>/dev/null
	# A DEBUG trap would take a hook after the user's own for the next command.
	__lake_first=
	if ((__lake_version < 501)) || [[ $1 == *" DEBUG"* ]]; then __lake_first=yes; fi
	__lake_mend
	[[ $1 == *" RETURN" ]] || trap '{ __lake_mend "$_"; } 2>/dev/null' RETURN
}

if [[ -n $__lake_bare ]]; then
	:
elif [[ -z $__lake_login ]]; then
	if [[ -r ~/.bashrc ]]; then . ~/.bashrc; fi
else
	if [[ -r /etc/profile ]]; then . /etc/profile; fi
	if [[ -r ~/.bash_profile ]]; then
		. ~/.bash_profile
	elif [[ -r ~/.bash_login ]]; then
		. ~/.bash_login
	elif [[ -r ~/.profile ]]; then
		. ~/.profile
	fi
fi

__lake_install "$(trap -p DEBUG RETURN)"
