package sample_test

import (
	"sync"
	"testing"

	"github.com/hindcast/hindcast/internal/testkit/concurrent/testdata/sample"
)

var (
	worker sample.Worker[int]
	table  = []func(){worker.Start}
)

func TestSerial(*testing.T) { worker.Step() }

func TestGo(*testing.T) { go worker.Step() }

func TestMethod(*testing.T) { worker.Start() }

func TestTable(*testing.T) { table[0]() }

func TestWaitGroup(*testing.T) { new(sync.WaitGroup).Go(worker.Step) }
