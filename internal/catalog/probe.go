package catalog

import "context"

// Probe finds out one fact about a connection. It only reads, and takes no lock. An empty text means that there is nothing to say.
type Probe struct {
	Label string
	Find  func(context.Context) (string, error)
}

// Prober is a Backend that can test its connection step by step.
type Prober interface{ Probes() []Probe }

// Probes returns the steps that test the connection, in order.
func (c *Client) Probes() []Probe {
	if prober, ok := c.backend.(Prober); ok {
		return prober.Probes()
	}
	return nil
}
