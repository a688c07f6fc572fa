// Package browser is a client's endpoint in a web page, for a server that uses package web. It
// works only with GOOS=js GOARCH=wasm, and wraps the browser's own WebTransport and WebSocket, so
// it adds little to the download.
//
//	endpoint := browser.Dial("/connect", browser.Config{})
package browser
