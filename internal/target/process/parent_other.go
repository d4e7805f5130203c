//go:build unix && !linux

package process

import "syscall"

func endingWithUs(attr *syscall.SysProcAttr) *syscall.SysProcAttr { return attr }
