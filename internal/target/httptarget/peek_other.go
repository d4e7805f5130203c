//go:build !unix

package httptarget

// nothingToRead cannot be known here without a read, so every connection is
// taken to be closed, and each request has its own.
func nothingToRead(uintptr) bool { return false }
