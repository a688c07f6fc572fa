package browser

import (
	"errors"
	"syscall/js"
)

var (
	global     = js.Global()
	uint8Array = global.Get("Uint8Array")
	// ignore is JavaScript's own function that does nothing, so calling it does not wake Go.
	ignore = global.Get("Function").Get("prototype")
)

// An awaiter waits for promises, one at a time, with one pair of callbacks.
type awaiter struct {
	fulfilled, rejected js.Func
	settled             chan outcome
}

type outcome struct {
	value js.Value
	err   error
}

func newAwaiter() *awaiter {
	a := &awaiter{settled: make(chan outcome, 1)}
	a.fulfilled = callback(func(v js.Value) { a.settled <- outcome{value: v} })
	a.rejected = callback(func(v js.Value) { a.settled <- outcome{err: jsError(v)} })
	return a
}

// await returns a promise's value. It throws the reason of a rejection, for try to catch.
func (a *awaiter) await(promise js.Value) js.Value {
	promise.Call("then", a.fulfilled, a.rejected)
	o := <-a.settled
	if o.err != nil {
		panic(o.err)
	}
	return o.value
}

func (a *awaiter) release() {
	a.fulfilled.Release()
	a.rejected.Release()
}

func callback(f func(js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		f(args[0])
		return nil
	})
}

// try runs f and returns what it threw. syscall/js panics on a JavaScript exception and on
// a value of the wrong type, which a server's answer may hold.
func try(f func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = jsError(thrown.Value)
		case error:
			err = thrown
		case string:
			err = errors.New(thrown)
		default:
			panic(thrown)
		}
	}()
	f()
	return nil
}

func jsError(v js.Value) error { return errors.New(global.Call("String", v).String()) }

func resolve(address string) (url js.Value, err error) {
	err = try(func() { url = global.Get("URL").New(address, global.Get("location")) })
	if err != nil || !isHTTPS(url) && url.Get("protocol").String() != "http:" {
		return js.Undefined(), errors.New("browser: " + address + " is not an http or https address")
	}
	url.Set("hash", "")
	return url, nil
}

func isHTTPS(url js.Value) bool { return url.Get("protocol").String() == "https:" }
