//go:build !unix

package thriftconn

import (
	"errors"
	"os"
	"time"
)

// alive waits a moment for anything to read, as this system has no read that returns at once.
func (s *socket) alive() bool {
	if s.tcp.SetReadDeadline(time.Now().Add(time.Millisecond)) != nil {
		return false
	}
	_, err := s.tcp.Read(make([]byte, 1))
	return errors.Is(err, os.ErrDeadlineExceeded) && s.tcp.SetReadDeadline(time.Time{}) == nil
}
