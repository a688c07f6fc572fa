// Package layout has no code. Its tests hold the module to its architecture: which package may
// import which, what each kind of program links, and what is exported.
package layout
