# Lake's lifecycle hooks for a bash outside its sessions. __lake_bin has been set.

if [[ -z ${LAKE_SESSION_ID-} ]] && ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
	__lake_run=${__lake_run-$RANDOM$RANDOM} __lake_told=${__lake_told-} __lake_top=${__lake_top-}

	__lake_newest() { HISTTIMEFORMAT= builtin history 1; }

	# Bash tells a command's text only through its history. One that adds nothing there
	# may be private, and is not recorded.
	__lake_started() {
		local entry
		entry=$(__lake_newest)
		[[ $entry != "$__lake_top" && $entry =~ ^\ *[0-9]+[*\ ]\ (.*)$ ]] || return 0
		builtin printf %s "${BASH_REMATCH[1]}" | "$__lake_bin" --shell-event "$$" "$__lake_run.$__lake_told"
	}

	__lake_finished() {
		local status=$? number='\#'
		number=${number@P}
		if [[ -n $__lake_told && $number != "$__lake_told" ]]; then
			"$__lake_bin" --shell-event "$$" "$__lake_run.$__lake_told" "$status"
		fi
		__lake_told=$number
		return "$status"
	}

	# This comes after the user's own hooks, which may read other shells' history in.
	__lake_settled() {
		local status=$?
		__lake_top=$(__lake_newest)
		return "$status"
	}

	if [[ ${PROMPT_COMMAND[*]-} != *__lake_finished* ]]; then
		PROMPT_COMMAND='{ __lake_finished "$_" && : "$_"; } 2>/dev/null'$'\n'${PROMPT_COMMAND-}
		if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
			PROMPT_COMMAND+=('{ __lake_settled "$_" && : "$_"; } 2>/dev/null')
		else
			PROMPT_COMMAND+=$'\n''{ __lake_settled "$_" && : "$_"; } 2>/dev/null'
		fi
	fi
	if shopt -q promptvars && [[ ${PS0-} != *__lake_started* ]]; then
		PS0=${PS0-}'$({ __lake_started; } 2>/dev/null)'
	fi
fi
