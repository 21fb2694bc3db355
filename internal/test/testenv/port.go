package testenv

import (
	"math/rand/v2"
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

// FreePort returns a loopback TCP port that nothing listens on. It is below the range from which systems serve outgoing
// connections, one of which could otherwise take it before the server has started.
func FreePort() (port int, err error) {
	for range 100 {
		port = 20000 + rand.N(12000)
		var listener net.Listener
		if listener, err = net.Listen("tcp", LoopbackAddr(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
}

// LoopbackAddr returns the host:port of a port on loopback.
func LoopbackAddr(port int) string {
	return net.JoinHostPort(loopback, strconv.Itoa(port))
}
