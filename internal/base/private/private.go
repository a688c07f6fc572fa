// Package private lets a public type carry a value that only this module can read. It is how the lab, the
// tool and the transports get what they need from package hindcast without adding to its API.
package private

// A Value is embedded in a public type, through an unexported alias.
type Value[T any] struct{ value T }

// Wrap returns a Value to embed.
func Wrap[T any](value T) Value[T] { return Value[T]{value} }

func (v Value[T]) unwrap() T { return v.value }

// Of returns the value that a public type carries.
func Of[T any](carrier interface{ unwrap() T }) T { return carrier.unwrap() }
