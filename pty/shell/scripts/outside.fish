# Lake's lifecycle hooks for a fish outside its sessions. __lake_bin has been set.

if not set -q LAKE_SESSION_ID
    function __lake_started --on-event fish_preexec
        test -x $__lake_bin -a -z "$fish_private_mode"; or return
        if functions -q fish_should_add_to_history
            fish_should_add_to_history $argv[1]; or return
        else if string match -q ' *' -- $argv[1]
            return
        end
        set -g __lake_open (random).(random).(random)
        printf %s $argv[1] | $__lake_bin --shell-event $fish_pid $__lake_open 2>/dev/null
    end

    function __lake_finished --on-event fish_postexec
        set -l last $status
        set -q __lake_open; and test -x $__lake_bin; or return
        $__lake_bin --shell-event $fish_pid $__lake_open $last 2>/dev/null
        set -e __lake_open
    end
end
