package testenv

import (
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

// FreePort returns a loopback TCP port that nothing listens on.
func FreePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return int(listener.Addr().(*net.TCPAddr).AddrPort().Port()), nil
}

// LoopbackAddr returns the host:port of a port on loopback.
func LoopbackAddr(port int) string {
	return net.JoinHostPort(loopback, strconv.Itoa(port))
}
