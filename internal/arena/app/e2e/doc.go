// Package e2e plays the arena's real clients, in Chromium and under Xvfb, with real input events.
// The tests share a package so that they run one at a time: software rendering takes every core.
package e2e
