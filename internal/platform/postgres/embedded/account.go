package embedded

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"slices"
	"strconv"
	"syscall"
)

// accountFor says whom PostgreSQL, which refuses root, must run as: nil for an
// ordinary user, and for root the owner of the server directory. One that root
// itself has made or restored is first given away.
func accountFor(server *os.Root) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil //nolint:nilnil // nil is how exec says "unchanged"
	}
	info, err := server.Stat(".")
	if err != nil {
		return nil, err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
		return &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}, nil
	}
	account, err := unprivileged()
	if err != nil {
		return nil, err
	}
	var paths []string
	err = fs.WalkDir(server.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	if err != nil {
		return nil, err
	}
	// The directory itself goes last, so an interrupted hand-over is done again.
	for _, path := range slices.Backward(paths) {
		if err := server.Lchown(path, int(account.Uid), int(account.Gid)); err != nil {
			return nil, err
		}
	}
	return account, nil
}

func unprivileged() (*syscall.Credential, error) {
	for _, name := range []string{"postgres", "_postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(found.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(found.Gid, 10, 32)
		return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
	}
	return nil, errors.New(`there is no user "postgres" or "nobody": add one, or run as an ordinary user`)
}
