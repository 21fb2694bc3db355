//go:build unix

package thriftconn

import (
	"errors"
	"syscall"
)

// alive looks for anything to read. A server sends nothing between calls but its goodbye.
func (s *socket) alive() bool {
	raw, err := s.tcp.SyscallConn()
	if err != nil {
		return false
	}
	var readErr error
	err = raw.Read(func(fd uintptr) bool {
		_, readErr = syscall.Read(int(fd), make([]byte, 1))
		return true
	})
	return err == nil && errors.Is(readErr, syscall.EAGAIN)
}
