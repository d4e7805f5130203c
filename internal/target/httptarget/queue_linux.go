package httptarget

import "golang.org/x/sys/unix"

// unacknowledged returns how many written bytes the peer has not confirmed, or 0 if that is unknown.
func unacknowledged(fd uintptr) int64 {
	n, err := unix.IoctlGetInt(int(fd), unix.SIOCOUTQ)
	if err != nil {
		return 0
	}
	return int64(n)
}
