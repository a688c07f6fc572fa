package secure

import "io"

// withoutMark keeps the decoders out of a page's download, as a page has no key files.
func withoutMark(r io.Reader) io.Reader { return r }
