package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast/cmd/hindcast/internal/labpage"
	"github.com/hindcast/hindcast/internal/arena/trial"
	"github.com/hindcast/hindcast/lab"
)

// labExtras are what lab can do with a match besides reporting on it.
type labExtras struct {
	html, record string
	check        bool
}

func (x *labExtras) define(cmd *cobra.Command) {
	cmd.Flags().StringVar(&x.html, "html", "", "also write a page of plots to this `file`")
	cmd.Flags().StringVar(&x.record, "record", "", "record the match to this `file`, for hindcast replay")
	cmd.Flags().BoolVar(&x.check, "check", false, "run every tick again, and fail if the rules are not deterministic")
}

// run plays a match with the extras.
func (x *labExtras) run(cmd *cobra.Command, config trial.Config) (report trial.Report, err error) {
	var page, recording *os.File
	for _, f := range []struct {
		flag, path string
		file       **os.File
	}{{"html", x.html, &page}, {"record", x.record, &recording}} {
		if f.path == "" {
			continue
		}
		*f.file, err = os.Create(f.path)
		if err != nil {
			return report, fmt.Errorf("--%s: %w", f.flag, err)
		}
		defer func() { err = errors.Join(err, (*f.file).Close()) }()
	}

	var match *trial.Match
	var check *lab.Check
	config.Start = func(m *trial.Match) (err error) {
		match = m
		if recording != nil {
			_, err = m.Server.Record(recording)
		}
		if x.check && err == nil {
			check, err = m.Check()
		}
		return err
	}
	var watcher *labpage.Watcher
	if page != nil {
		watcher = labpage.Watch(&config)
	}
	report, err = trial.Run(cmd.Context(), config)
	if match != nil {
		err = errors.Join(err, match.Server.Close())
	}
	if err == nil && watcher != nil {
		err = watcher.Write(page, commandLine(cmd), report)
	}
	if err == nil && check != nil {
		err = check.Finish()
	}
	return report, err
}

// commandLine spells the flags that decide a match.
func commandLine(cmd *cobra.Command) string {
	line := cmd.CommandPath()
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if f.Name != "html" && f.Name != "record" && f.Value.Type() != "bool" {
			line += " --" + f.Name + " " + strings.Trim(f.Value.String(), "[]")
		}
	})
	return line
}
