//go:build !linux

package httptarget

// unacknowledged is not known here, so whatever was written may have arrived.
func unacknowledged(uintptr) int64 { return 0 }
