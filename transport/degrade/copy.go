package degrade

import "github.com/hindcast/hindcast/transport"

// Copy puts the link that e now has in front of another endpoint. Unlike a second [Wrap] it reads no
// file, and the two share a trace's memory. Each can then be changed without the other.
func (e *Endpoint) Copy(ep transport.Endpoint, options ...Option) *Endpoint {
	other, _ := Wrap(ep, "", options...) // a perfect link is never refused
	e.mu.Lock()
	defer e.mu.Unlock()
	other.link = e.link
	return other
}
