# Lake's integration for zsh. It is read as .zshenv, hands ZDOTDIR straight back
# so that zsh reads the user's own files, and adds its hooks after them.

__lake_mark() { builtin printf '\033]7733;%s;%s\007' "$__lake_nonce" "${1//[$'\e\a\030\032']/?}" >/dev/tty }

__lake_prompt() {
	{
		local last=$? keys=n
		__lake_restore
		if [[ -o zle ]]; then
			keys=e
			[[ ${widgets[__lake_take]-} ]] || __lake_bind
		fi
		((${preexec_functions[(Ie)__lake_start]-0})) || preexec_functions+=(__lake_start)
		__lake_mark "P;$last;${keys}c;;$PWD"
	} 2>/dev/null
}

__lake_start() {
	{
		local text=${1:-$3}
		[[ $3 != *(source |. |precmd_functions)* ]] || sched +0 '__lake_mend && :'
		if [[ -o histignorespace && $text == ' '* || -n ${HISTORY_IGNORE-} && $text == ${~HISTORY_IGNORE} ]]; then
			text=
		fi
		__lake_mark "S;$text"
	} 2>/dev/null
}

# The line that starts an exec goes to a history of its own, which zsh drops.
__lake_history() {
	{ if [[ $1 == *'. "$__lake_exec"'$'\n' ]]; then fc -p; fi } 2>/dev/null
}

# __lake_borrow exports each NAME=VALUE until the exec ends. Each is kept as its
# type, the value that it was given, and the value that it had.
typeset -ga __lake_borrowed
__lake_borrow() {
	emulate -L zsh
	local pair name
	for pair; do
		name=${pair%%=*}
		__lake_borrowed+=("$name" "${(Pt)name}" "${pair#*=}" "${(P)name}")
		export "$pair"
	done
}

__lake_after() {
	emulate -L zsh
	local name type given had
	for name type given had in "${__lake_borrowed[@]}"; do
		[[ ${(P)name} == "$given" ]] || continue
		unset $name
		[[ -z $type ]] || typeset -g "$name=$had"
		[[ $type != *export* ]] || export $name
	done
	__lake_borrowed=()
}

__lake_take() {
	{
		if [[ $CONTEXT != start ]]; then
			__lake_mark C
			return
		fi
		[[ -z $BUFFER ]] || zle .push-line
		BUFFER=' \. "$__lake_exec"' POSTDISPLAY=
		zle .accept-line
	} 2>/dev/null
}

__lake_bind() {
	local map
	zle -N __lake_take
	for map in emacs viins vicmd main; do
		bindkey -M $map '\e[24;8~' __lake_take
	done
}

# __lake_mend adds the hooks if they are not there: at the first prompt, and after
# a command that assigned precmd_functions afresh, as an rc file may.
__lake_mend() {
	{
		local last=$?
		((${precmd_functions[(Ie)__lake_prompt]-0})) && return $last
		precmd_functions=(__lake_prompt ${precmd_functions[@]:#__lake_mend})
		zshaddhistory_functions=(${zshaddhistory_functions[@]:#__lake_history} __lake_history)
		__lake_return $last
		__lake_prompt
		return $last
	} 2>/dev/null
}

if [[ -n ${__lake_zdotdir+set} ]]; then ZDOTDIR=$__lake_zdotdir; else unset ZDOTDIR; fi
if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then builtin source "${ZDOTDIR-$HOME}/.zshenv"; fi

# A scheduled command runs before the first prompt even if an rc file has
# assigned precmd_functions afresh.
if zmodload zsh/sched 2>/dev/null; then
	sched +0 '__lake_mend && :'
else
	precmd_functions+=(__lake_mend)
fi
