// Package layout has no code. Its tests hold the module to its architecture: which package may
// import which, and what each kind of program links.
package layout
