# Lake's integration for fish, read after the user's own configuration. The
# holder has set __lake_nonce, and __lake_stage, the pipe that an exec's staged
# script comes through.

set -g __lake_line
set -g __lake_point 0

function __lake_mark
    printf '\e]7733;%s;%s\a' $__lake_nonce (string replace -ra '[\e\a\x18\x1a]' '?' -- $argv[1] | string collect) >/dev/tty
end

function __lake_return
    return $argv[1]
end

function __lake_prompt --on-event fish_prompt
    set -l last $status
    set -l keys ec
    string match -q 'fish_vi_*' -- "$fish_key_bindings"; and set keys vc
    test -n "$__lake_line"; and set keys {$keys}r
    __lake_mark "P;$last;$keys;;$PWD"
end

function __lake_start --on-event fish_preexec
    set -l text $argv[1]
    if functions -q fish_should_add_to_history
        fish_should_add_to_history $text; or set text
    else if string match -q ' *' -- $text
        set text
    end
    test -n "$fish_private_mode"; and set text
    __lake_mark "S;$text"
end

function __lake_finish --on-event fish_postexec
    __lake_mark "D;$status"
end

function __lake_enter
    set -l last $status
    __lake_mark X
    return $last
end

function __lake_leave
    set -l last $status
    set -e __lake_text __lake_exec
    __lake_mark "D;$last"
    return $last
end

function __lake_take
    test -p $__lake_stage; or return
    set -l line (commandline | string collect)
    if test -n "$line"
        set __lake_point (math (string length -- "$__lake_line") + (commandline -C))
        set __lake_line "$__lake_line$line"
    end
    read -gz __lake_exec <$__lake_stage
    commandline -r ' eval $__lake_exec'
    commandline -f execute
end

function __lake_give
    set -l line (commandline | string collect)
    test -n "$line"; and set __lake_point (math (string length -- "$__lake_line") + (commandline -C))
    commandline -r -- "$__lake_line$line"
    commandline -C $__lake_point
    set __lake_line
end

for __lake_mode in default insert visual replace
    if string match -q '3.*' -- $version
        bind -M $__lake_mode \e\[24\;8~ __lake_take
        bind -M $__lake_mode \e\[21\;8~ __lake_give
    else
        bind -M $__lake_mode ctrl-alt-shift-f12 __lake_take
        bind -M $__lake_mode ctrl-alt-shift-f10 __lake_give
    end
end
set -e __lake_mode
