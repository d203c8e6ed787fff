#!/bin/sh
# Runs every test with the race detector, and ends by naming the tools whose
# absence made it skip some. With CI set, a missing tool fails its tests instead.
set -u
cd "$(dirname "$0")/.." || exit

missing=
for tool in bash zsh fish dash git less vim htop tmux python3 sqlite3 setsid unshare ip \
	ssh ssh-agent ssh-add ssh-keygen scp /usr/sbin/sshd /usr/sbin/nft dbus-daemon \
	chromium espeak-ng pocketsphinx_continuous node npm xdg-open gio man systemd-analyze dpkg pwsh goreleaser; do
	command -v "$tool" >/dev/null 2>&1 || [ -x ".tools/conda/bin/$tool" ] || missing="$missing $tool"
done

if command -v npm >/dev/null 2>&1; then
	make --silent --keep-going packages >/dev/null || missing="$missing the npm packages (make packages)"
fi

race=true
if ! command -v "$(go env CC)" >/dev/null 2>&1; then
	race=false missing="$missing $(go env CC) (for the race detector)"
	[ -z "${CI-}" ] || { echo "missing in CI:$missing" && exit 1; }
fi

if $race; then export CGO_ENABLED=1; fi
go test -race=$race -timeout 15m -parallel 4 ./...
status=$?

[ -z "$missing" ] || echo "Some tests were skipped. To run them, install:$missing"
exit $status
