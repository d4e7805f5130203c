package process

import "syscall"

// endingWithUs has the kernel end the process if conform is killed before it can.
func endingWithUs(attr *syscall.SysProcAttr) *syscall.SysProcAttr {
	attr.Pdeathsig = syscall.SIGKILL
	return attr
}
