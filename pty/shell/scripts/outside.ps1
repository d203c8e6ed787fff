# Lake's lifecycle hooks for a PowerShell outside its sessions. __lake_bin has been set.

if (Get-Variable __lake_read -Scope Global -ErrorAction Ignore) { return }
$global:__lake_read = $function:PSConsoleHostReadLine
$global:__lake_open = $null

# Started this way, lake leaves $LASTEXITCODE and $Error alone.
function global:__lake_tell([string]$arguments, [string]$text) {
	if (-not [IO.File]::Exists($global:__lake_bin)) { return }
	$start = [Diagnostics.ProcessStartInfo]::new($global:__lake_bin, "--shell-event $PID $arguments")
	$start.UseShellExecute, $start.RedirectStandardInput = $false, $true
	$start.WorkingDirectory = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
	if (-not [IO.Directory]::Exists($start.WorkingDirectory)) { $start.WorkingDirectory = '' }
	$lake = [Diagnostics.Process]::Start($start)
	$bytes = [Text.Encoding]::UTF8.GetBytes($text)
	$lake.StandardInput.BaseStream.Write($bytes, 0, $bytes.Length)
	$lake.StandardInput.Close()
	$lake.WaitForExit()
	$lake.Dispose()
}

function global:PSConsoleHostReadLine {
	$ok = $?
	if ($null -eq $global:__lake_last) { $global:__lake_last = __lake_status $ok }
	__lake_wrap
	if ($global:__lake_open) { __lake_tell "$global:__lake_open $global:__lake_last" '' }
	$global:__lake_last, $global:__lake_open = $null, $null
	if (-not $ok) { Write-Error '' -ErrorAction Ignore }
	$line = & $global:__lake_read
	if ("$line".Trim() -and -not (__lake_private $line)) {
		$global:__lake_open = [guid]::NewGuid()
		__lake_tell $global:__lake_open $line
	}
	__lake_begin
	$line
}
