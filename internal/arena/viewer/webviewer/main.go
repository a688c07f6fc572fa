//go:build js && wasm

// Command webviewer is the replay viewer in a browser. The page in the folder page loads it.
package main

import (
	"encoding/json"
	"syscall/js"

	"github.com/hindcast/hindcast/internal/arena/shell/web"
	"github.com/hindcast/hindcast/internal/arena/viewer"
)

func main() {
	recording := js.Global().Get("recording")
	file := make([]byte, recording.Get("bytes").Length())
	js.CopyBytesToGo(file, recording.Get("bytes"))
	js.Global().Delete("recording")
	app := viewer.New(recording.Get("name").String(), file)
	if web.Query("debug") != "" {
		js.Global().Set("viewerStatus", js.FuncOf(func(js.Value, []js.Value) any {
			text, _ := json.Marshal(app.Status()) // it has nothing that cannot be marshalled
			return js.Global().Get("JSON").Call("parse", string(text))
		}))
	}
	web.Run(app)
}
