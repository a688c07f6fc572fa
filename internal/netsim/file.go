//go:build !js

package netsim

import "errors"

func isFile(string) bool { return false }

func readFile(string) (Link, error) { return Link{}, errors.New("link files are not read yet") }
