//go:build long

package long

const asked = true
