// Command hello is a small program for the site to build.
package main

func main() { println("hello") }
