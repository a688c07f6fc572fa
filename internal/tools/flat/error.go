package flat

import (
	"errors"

	"github.com/hindcast/hindcast"
)

// A Code says why a call failed. Zero is success.
type Code int32

// The codes.
const (
	Failed Code = iota + 1
	Mismatch
	StaleHandle
	ShortBuffer
	BadArgument
	TooLong
	OutOfRange
	QueueFull
	NotConnected
	Panicked
)

// Codes has the name and the meaning of each code, from 1.
var Codes = []struct{ Name, Doc string }{
	{"Failed", "The message says why."},
	{"Mismatch", "The bindings were written for another game, or another version of it."},
	{"StaleHandle", "The client has been closed, or never was."},
	{"ShortBuffer", "The result does not fit. Nothing is lost: call again with more room."},
	{"BadArgument", "An argument is malformed."},
	{"TooLong", "A text or a list is longer than its max. Nothing was sent."},
	{"OutOfRange", "A number is outside its min and max. Nothing was sent."},
	{"QueueFull", "Too much is already waiting. Nothing was sent."},
	{"NotConnected", "The client has no connection at present. Nothing was sent."},
	{"Panicked", "The rules panicked. The client has left the match; close it."},
}

// An Error is a failure with its code.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

func codeOf(err error) Code {
	if own, ok := errors.AsType[*Error](err); ok {
		return own.Code
	}
	switch {
	case errors.Is(err, hindcast.ErrTooLong):
		return TooLong
	case errors.Is(err, hindcast.ErrOutOfRange):
		return OutOfRange
	case errors.Is(err, hindcast.ErrQueueFull):
		return QueueFull
	case errors.Is(err, hindcast.ErrNotConnected):
		return NotConnected
	}
	return Failed
}
