package home

import "golang.org/x/sys/unix"

// Magic numbers of file systems that x/sys does not name.
const (
	lustreMagic = 0x0bd00bd0
	gpfsMagic   = 0x47504653
)

func onNetwork(dir string) bool {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, lustreMagic, gpfsMagic:
		return true
	}
	return false
}
