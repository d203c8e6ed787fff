package shell

// Outside gives the script that has an ordinary terminal's shell tell the binary at lake
// of each command. It is "" for a dialect that has no hooks.
func (d Dialect) Outside(lake string) string {
	header := d.Assign("__lake_bin", lake)
	switch d {
	case Bash:
		return header + script("outside.bash")
	case Zsh:
		return header + script("outside.zsh")
	case Fish:
		return header + script("outside.fish")
	case PowerShell:
		return "if ($env:LAKE_SESSION_ID -or -not (Get-Module PSReadLine)) { return }\n" + header + script("status.ps1") + script("outside.ps1")
	default:
		return ""
	}
}
