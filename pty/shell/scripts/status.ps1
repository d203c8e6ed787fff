# How a PowerShell command ended, as a number. __lake_begin comes before each command.

function global:__lake_begin { $global:__lake_error = $global:Error | Select-Object -First 1 }

# A program's exit code counts only if no cmdlet has failed since the command began.
function global:__lake_status([bool]$ok) {
	if ($ok) { return 0 }
	$code = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
	if ($code -and [object]::ReferenceEquals($global:__lake_error, ($global:Error | Select-Object -First 1))) { return $code }
	return 1
}

# __lake_wrap notes the status before the prompt can change it. It runs again before
# each line is read, since a prompt may be defined at any time.
function global:__lake_wrap {
	if ("$function:prompt".Contains('__lake_last')) { return }
	$global:__lake_prompt = $function:prompt
	function global:prompt {
		$ok = $?
		$global:__lake_last = __lake_status $ok
		if (-not $ok) { Write-Error '' -ErrorAction Ignore }
		& $global:__lake_prompt
	}
}

# __lake_private tells whether PSReadLine keeps a line out of its history file.
function global:__lake_private([string]$line) {
	$handler = (Get-PSReadLineOption).AddToHistoryHandler
	$handler -and "$($handler.Invoke($line))" -notin 'True', 'MemoryAndFile'
}

$global:__lake_last = $null
__lake_begin
__lake_wrap
