package main

import (
	"reflect"
	"testing"
)

func TestOnlyTestsThatCanStartAGoroutineAreFound(t *testing.T) {
	got, err := find([]string{"./testdata/sample"})
	want := map[string][]string{
		"github.com/hindcast/hindcast/internal/testkit/concurrent/testdata/sample": {"TestGo", "TestMethod", "TestTable", "TestWaitGroup"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("found %v and %v, want %v", got, err, want)
	}
}
