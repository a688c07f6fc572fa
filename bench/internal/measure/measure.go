// Package measure has the clocks, the profiler and the flag parsing that the benchmarks share.
package measure

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/hindcast/hindcast/bench/internal/result"
)

// Parse reads the command line, where flags may come before or after the arguments, and returns the
// arguments, of which there must be so many. For -h it prints the usage and exits.
func Parse(usage string, arguments int) ([]string, error) {
	flags := flag.CommandLine
	flags.Init(flags.Name(), flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	var args []string
	for rest := os.Args[1:]; ; rest = flags.Args()[1:] {
		err := flags.Parse(rest)
		switch {
		case errors.Is(err, flag.ErrHelp):
			fmt.Println("usage:", usage)
			flags.SetOutput(os.Stdout)
			flags.PrintDefaults()
			os.Exit(0)
		case err != nil:
			return nil, err
		case flags.NArg() == 0 && len(args) != arguments:
			return nil, fmt.Errorf("usage: %s", usage)
		case flags.NArg() == 0:
			return args, nil
		}
		args = append(args, flags.Arg(0))
	}
}

// Profile runs f, and writes a CPU profile of it to path unless that is empty.
func Profile(path string, f func() error) error {
	if path == "" {
		return f()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	err = pprof.StartCPUProfile(file)
	if err == nil {
		err = f()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

// Percentile returns the least of the times that p percent of them do not exceed. It sorts them.
func Percentile(times []time.Duration, p int) time.Duration {
	slices.Sort(times)
	return times[(len(times)*p+99)/100-1]
}

// Spread sums up one or more times. It sorts them.
func Spread(times []time.Duration) result.Spread {
	var sum time.Duration
	for _, t := range times {
		sum += t
	}
	ms := func(d time.Duration) float64 { return result.Round(d.Seconds() * 1000) }
	return result.Spread{Mean: ms(sum / time.Duration(len(times))), Median: ms(Percentile(times, 50)), P99: ms(Percentile(times, 99))}
}

// Busy runs f, and returns the percentage of one core that a process used meanwhile.
func Busy(pid int, f func() error) (float64, error) {
	before, err := ProcessCPU(pid)
	if err != nil {
		return 0, err
	}
	start := time.Now()
	if err := f(); err != nil {
		return 0, err
	}
	after, err := ProcessCPU(pid)
	return result.Round(100 * float64(after-before) / float64(time.Since(start))), err
}

// Within returns an error if a flag's value is out of its range.
func Within[T int | time.Duration](name string, value, least, most T) error {
	if value < least || value > most {
		return fmt.Errorf("-%s is %v; want %v to %v", name, value, least, most)
	}
	return nil
}
