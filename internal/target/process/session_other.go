//go:build !linux

package process

func killSession(int) {}
