// Package e2e has no code. Its tests, which .ci/nat runs, play the real commands and Chromium across
// the kernel's NATs.
package e2e
