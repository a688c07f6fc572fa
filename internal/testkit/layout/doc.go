// Package layout has no code. Its tests hold the module to its architecture: which package may
// import which, what the core may not do, how large its types may grow, what each kind of program
// links, and that no internal type is exported.
package layout
