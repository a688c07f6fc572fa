package tool

import "syscall"

// tiedToParent keeps a server from outliving a benchmark that is killed.
func tiedToParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
