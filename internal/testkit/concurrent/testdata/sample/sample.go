// Package sample has one method that starts a goroutine, and one that does not.
package sample

type Worker[T any] struct{}

func (w Worker[T]) Start() { w.start() }

func (w Worker[T]) start() { go w.Step() }

func (Worker[T]) Step() {}
