# Lake's lifecycle hooks for a zsh outside its sessions. __lake_bin has been set.

if [[ -z ${LAKE_SESSION_ID-} ]]; then
	typeset -g __lake_run=${__lake_run-$RANDOM$RANDOM} __lake_open=${__lake_open-}
	typeset -gi __lake_count

	__lake_started() {
		local text=${1:-$3}
		[[ -o histignorespace && $text == ' '* || -n ${HISTORY_IGNORE-} && $text == ${~HISTORY_IGNORE} ]] && return 0
		__lake_open=$__lake_run.$((++__lake_count))
		{ builtin print -rn -- "$text" | "$__lake_bin" --shell-event $$ $__lake_open } 2>/dev/null || :
	}

	__lake_finished() {
		local last=$?
		[[ -z $__lake_open ]] || { "$__lake_bin" --shell-event $$ $__lake_open $last } 2>/dev/null || :
		__lake_open=
	}

	autoload -Uz add-zsh-hook
	add-zsh-hook preexec __lake_started
	add-zsh-hook precmd __lake_finished
fi
