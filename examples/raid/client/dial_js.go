package main

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport/browser"
)

// dial leads to the server that gave the page.
func dial() (hindcast.ClientConfig, error) {
	return hindcast.ClientConfig{Endpoint: browser.Dial("/connect", browser.Config{})}, nil
}
