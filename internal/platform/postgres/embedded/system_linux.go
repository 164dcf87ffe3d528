package embedded

import (
	"strconv"
	"syscall"
)

const (
	folderMode    = 0o700
	unicodeLocale = "C.UTF-8"
)

// serverPath names the server directory by a descriptor that PostgreSQL
// inherits, so its account needs no right to the folders above.
func serverPath(_ folder, descriptor int) string { return "/proc/self/fd/" + strconv.Itoa(descriptor) }

// childAttributes stops PostgreSQL even if the keeper is killed.
func childAttributes(account *syscall.Credential) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: account, Pdeathsig: syscall.SIGINT}
}
