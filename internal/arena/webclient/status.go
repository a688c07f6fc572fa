//go:build js && wasm

package main

import (
	"reflect"
	"syscall/js"
)

// toJS copies structs, slices and plain values for the page's scripts. Going by way of
// encoding/json would add 75 kB to every player's download.
func toJS(v reflect.Value) js.Value {
	switch {
	case v.Kind() == reflect.Struct:
		object := js.Global().Get("Object").New()
		for i := range v.NumField() {
			object.Set(v.Type().Field(i).Name, toJS(v.Field(i)))
		}
		return object
	case v.Kind() == reflect.Slice:
		array := js.Global().Get("Array").New()
		for i := range v.Len() {
			array.SetIndex(i, toJS(v.Index(i)))
		}
		return array
	case v.Kind() == reflect.Bool:
		return js.ValueOf(v.Bool())
	case v.CanInt():
		return js.ValueOf(v.Int())
	case v.CanUint():
		return js.ValueOf(v.Uint())
	case v.CanFloat():
		return js.ValueOf(v.Float())
	}
	return js.ValueOf(v.String())
}
