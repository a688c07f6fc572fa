package netsim

import "io/fs"

// A browser has no files, and their readers would weigh down the web client.

func isFile(string) bool { return false }

func readFile(string) (Link, error) { return Link{}, fs.ErrNotExist }
