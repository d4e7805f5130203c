package httptarget

import (
	"net"
	"sync/atomic"
	"syscall"
)

// A socket is a TCP connection whose state can be asked for without reading it.
type socket struct {
	net.Conn
	raw     syscall.RawConn // nil if the system offers none
	written atomic.Int64    // since the latest request began
}

func newSocket(c net.Conn) *socket {
	s := &socket{Conn: c}
	if tcp, ok := c.(syscall.Conn); ok {
		s.raw, _ = tcp.SyscallConn() // it fails only once c is closed
	}
	return s
}

// Write never fails, since only reading tells what happened: a server may answer
// 413, or send a TLS alert, and then close.
func (s *socket) Write(b []byte) (int, error) {
	s.written.Add(int64(len(b)))
	_, _ = s.Conn.Write(b)
	return len(b), nil
}

// ask returns what a question about the descriptor finds, or false if there is none.
func (s *socket) ask(question func(fd uintptr) bool) (answer bool) {
	return s.raw != nil && s.raw.Control(func(fd uintptr) { answer = question(fd) }) == nil && answer
}

// quiet reports whether the socket is open with nothing to read.
func (s *socket) quiet() bool { return s.ask(nothingToRead) }

// undelivered is for a socket that the server has closed in order. That close
// acknowledges all that had arrived, so if it covers no byte of the request, it
// came first.
func (s *socket) undelivered() bool {
	return s.ask(func(fd uintptr) bool { return unacknowledged(fd) >= s.written.Load() })
}
