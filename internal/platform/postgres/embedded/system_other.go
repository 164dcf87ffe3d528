//go:build !linux

package embedded

import "syscall"

const (
	folderMode    = 0o711 // PostgreSQL's account must pass through; what is inside is private
	unicodeLocale = "en_US.UTF-8"
)

// serverPath is the plain path. Under root, the folders above must therefore
// let PostgreSQL's account through.
func serverPath(home folder, _ int) string { return home.path("server") }

func childAttributes(account *syscall.Credential) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: account}
}
