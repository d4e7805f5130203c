//go:build !unix

package httptarget

import "net"

// quiet cannot look at a socket here, which leaves longestIdle as the only guard.
func quiet(net.Conn) bool { return true }
