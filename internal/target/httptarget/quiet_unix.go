//go:build unix

package httptarget

import (
	"errors"
	"net"
	"syscall"
)

// quiet reports whether a socket is open with nothing to read, without waiting.
func quiet(socket net.Conn) bool {
	conn, ok := socket.(syscall.Conn)
	if !ok {
		return true
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}
	var peeked error
	err = raw.Control(func(fd uintptr) {
		var one [1]byte
		_, _, peeked = syscall.Recvfrom(int(fd), one[:], syscall.MSG_PEEK)
	})
	return err == nil && errors.Is(peeked, syscall.EAGAIN)
}
