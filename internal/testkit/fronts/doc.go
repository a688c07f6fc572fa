// Package fronts tests front ends as their programmers would use them: it runs the tool's commands, compiles
// programs in TypeScript, C and C#, and plays them against a Go server on loopback.
//
// The tests need the toolchains that .ci/fronts installs, so they have the build tag fronts.
package fronts
