//go:build js && wasm

package web

import "syscall/js"

const settingPrefix = "hindcast."

func addElement(tag, style string) js.Value {
	e := document.Call("createElement", tag)
	e.Get("style").Set("cssText", "position:fixed;inset:0;"+style)
	document.Get("body").Call("appendChild", e)
	return e
}

func findCanvas() js.Value {
	if c := document.Call("getElementById", "arena"); c.Truthy() {
		return c
	}
	c := addElement("canvas", "width:100%;height:100%")
	c.Set("id", "arena")
	return c
}

func showMessage(text string) js.Value {
	e := addElement("div", "display:grid;place-items:center;padding:2em;background:#0d1119;color:#e8edf5;font:18px system-ui,sans-serif")
	e.Call("setAttribute", "role", "alert")
	e.Set("textContent", text)
	return e
}

// withStorage calls f unless storage is forbidden or full. Reflect.get turns
// the exception of a forbidden localStorage into a panic that can be recovered.
func withStorage(f func(storage js.Value)) {
	defer func() { _ = recover() }()
	f(window.Get("Reflect").Call("get", window, "localStorage"))
}

func text(v js.Value) string {
	if v.Type() != js.TypeString {
		return ""
	}
	return v.String()
}

func (h *host) Setting(key string) (value string) {
	withStorage(func(s js.Value) { value = text(s.Call("getItem", settingPrefix+key)) })
	return value
}

func (h *host) SetSetting(key, value string) {
	withStorage(func(s js.Value) { s.Call("setItem", settingPrefix+key, value) })
}

func (h *host) Query(name string) string { return Query(name) }

// Query returns a parameter of the page's URL, or "".
func Query(name string) string {
	return text(window.Get("URLSearchParams").New(window.Get("location").Get("search")).Call("get", name))
}

// Secret returns a parameter that the page's loader has taken out of the URL, or "".
func Secret(name string) string {
	state := window.Get("history").Get("state")
	if state.Type() != js.TypeObject {
		return ""
	}
	return text(state.Get(name))
}

func (h *host) Copy(text string) {
	if clipboard := window.Get("navigator").Get("clipboard"); clipboard.Truthy() {
		clipboard.Call("writeText", text).Call("catch", ignore)
	}
}
