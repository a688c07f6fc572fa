// Package browser is a client's endpoint in a web page, for a server that uses package web or package
// ice. It works only with GOOS=js GOARCH=wasm, and wraps the browser's own WebTransport, WebSocket and
// WebRTC, so it adds little to the download.
//
//	endpoint := browser.Dial("/connect", browser.Config{})
package browser
