# Lake's integration for PowerShell, read after the user's own profile. The holder has
# set __lake_nonce, and __lake_stage, the pipe that an exec's text comes through.

$global:__lake_job = $null
$global:__lake_line = ''

function global:__lake_mark([string]$text) {
	[Console]::Write("$([char]27)]7733;$global:__lake_nonce;$($text -replace '[\x1b\x07\x18\x1a]', '?')$([char]7)")
}

function global:__lake_take {
	$pipe = [IO.Pipes.NamedPipeClientStream]::new('.', $global:__lake_stage, [IO.Pipes.PipeDirection]::In)
	try {
		$pipe.Connect(1000)
		$global:__lake_job = [IO.StreamReader]::new($pipe, [Text.Encoding]::UTF8).ReadToEnd().Split([char[]]"`n", 3)
	} catch {
		return
	} finally {
		$pipe.Dispose()
	}
	$line = ''
	[Microsoft.PowerShell.PSConsoleReadLine]::GetBufferState([ref]$line, [ref]0)
	$global:__lake_line += $line
	[Microsoft.PowerShell.PSConsoleReadLine]::Replace(0, $line.Length, '')
	# The line that starts the exec is only shown, and so is in no history file.
	[Console]::Write(' . $__lake_exec')
	[Microsoft.PowerShell.PSConsoleReadLine]::AcceptLine()
}

# __lake_swap sets environment variables, and gives the values that they had.
function global:__lake_swap([hashtable]$values) {
	$had = @{}
	foreach ($name in $values.Keys) {
		$had[$name] = [Environment]::GetEnvironmentVariable($name)
		if ($null -eq $values[$name]) { Remove-Item "Env:$name" -ErrorAction Ignore } else { Set-Item "Env:$name" $values[$name] }
	}
	$had
}

# This is dot-sourced, so that what the text defines is global. After Ctrl-C only the
# finally block runs.
$global:__lake_exec = {
	$__lake_through, $__lake_pagers, $__lake_text = $global:__lake_job
	$global:__lake_job, $global:__lake_ok, $__lake_code = $null, $null, 130
	$__lake_had = __lake_swap (ConvertFrom-StringData $__lake_pagers.Replace(' ', "`n"))
	__lake_mark X
	if ($__lake_through -eq 'exit') { . ([scriptblock]::Create($__lake_text)) }
	try {
		$global:__lake_block = [scriptblock]::Create("$__lake_text`n`n`$global:__lake_ok = `$?")
		if ($__lake_through) { . $__lake_through | Out-Default } else { . $global:__lake_block | Out-Default }
		$__lake_code = __lake_status $(if ($null -eq $global:__lake_ok) { $? } else { $global:__lake_ok })
	} catch {
		$_ | Out-Default
		$__lake_code = 1
	} finally {
		__lake_mark "D;$__lake_code"
		$null = __lake_swap $__lake_had
	}
}

if (-not (Get-Module PSReadLine)) {
	__lake_mark N
	return
}

$global:__lake_read = $function:PSConsoleHostReadLine
function global:PSConsoleHostReadLine {
	$ok = $?
	if ($null -eq $global:__lake_last) { $global:__lake_last = __lake_status $ok }
	__lake_wrap
	$keys = if ($global:__lake_line) { 'vcr' } else { 'vc' }
	__lake_mark "P;$global:__lake_last;$keys;;$($ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath)"
	$global:__lake_last = $null
	if (-not $ok) { Write-Error '' -ErrorAction Ignore }
	$line = & $global:__lake_read
	if ($global:__lake_job) {
		$line = ' . $__lake_exec'
	} elseif ("$line".Trim()) {
		__lake_mark "S;$(if (-not (__lake_private $line)) { $line })"
	}
	__lake_begin
	$line
}

Set-PSReadLineKeyHandler -Chord ([char]0xf7e0) -ScriptBlock { __lake_take }
Set-PSReadLineKeyHandler -Chord ([char]0xf7e1) -ScriptBlock {
	[Microsoft.PowerShell.PSConsoleReadLine]::Replace(0, 0, $global:__lake_line)
	$global:__lake_line = ''
}
