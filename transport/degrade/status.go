package degrade

import "github.com/hindcast/hindcast/transport"

// Status implements [transport.Finder] with the inner endpoint's answer.
func (e *Endpoint) Status() transport.Status { return transport.StatusOf(e.inner) }
