// Package conformance tests the library as a game meets it: through the public API, in the lab.
package conformance
