package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/figures"
	"github.com/hindcast/hindcast/internal/tools/report"
	"github.com/hindcast/hindcast/lab"
)

// labExtras are what lab can do with a match besides reporting on it.
type labExtras struct {
	html, record     string
	check, overwrite bool
	detail           bool
}

func (x *labExtras) define(cmd *cobra.Command) {
	cmd.Flags().StringVar(&x.html, "html", "", "also write a report of what to change, with plots, to this `file`")
	cmd.Flags().StringVar(&x.record, "record", "", "record the match to this `file`, for replay")
	cmd.Flags().BoolVar(&x.overwrite, "overwrite", false, "let --record replace a file that exists")
	cmd.Flags().BoolVar(&x.check, "check", false, "run every tick again, and fail if the rules are not deterministic")
	cmd.Flags().BoolVar(&x.detail, "detail", false, "have --json list the audit's findings and each field's corrections")
}

// checkPaths refuses what would lose a file.
func (x *labExtras) checkPaths() error {
	if x.record == "" {
		return nil
	}
	if x.html != "" && samePath(x.record, x.html) {
		return fmt.Errorf("--record and --html both name %s; give each its own file", x.record)
	}
	if info, err := os.Stat(x.record); err == nil && info.Mode().IsRegular() && !x.overwrite {
		return fmt.Errorf("--record: %s exists; name another file, or add --overwrite", x.record)
	}
	return nil
}

// labFiles are those that the extras write. Each is nil unless it was asked for and is open.
type labFiles struct{ page, recording *os.File }

func (f *labFiles) open(x *labExtras) (err error) {
	if x.html != "" {
		// It is emptied only once there is a new page to put in it.
		f.page, err = os.OpenFile(x.html, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return fmt.Errorf("--html: %w", err)
		}
	}
	if x.record != "" {
		f.recording, err = createRecordingFile(x.record, x.overwrite)
		if err != nil {
			return fmt.Errorf("--record: %w", err)
		}
	}
	return nil
}

func (f *labFiles) close() (err error) {
	for _, file := range []*os.File{f.page, f.recording} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	return err
}

// run plays and audits a match, with the extras.
func (x *labExtras) run(cmd *cobra.Command, f labFlags) (summary fmt.Stringer, err error) {
	if err := x.checkPaths(); err != nil {
		return nil, err
	}
	f.config.Audit = true
	trial, err := f.seat()
	if err != nil {
		return nil, err
	}
	match := trial.Match
	var files labFiles
	defer func() { err = errors.Join(err, match.Server.Close(), files.close()) }()
	if err := files.open(x); err != nil { // only now, when every other flag has been found good
		return nil, err
	}
	var recorder *hindcast.Recorder
	if files.recording != nil {
		recorder, err = match.Server.Record(files.recording)
		if err != nil {
			return nil, err
		}
	}
	if x.check || files.page != nil {
		if _, err := match.Check(); err != nil {
			return nil, err
		}
	}
	var watcher *report.Watcher
	advance := match.Run
	if files.page != nil {
		watcher, err = report.Watch(match, trial.Players, f.duration)
		if err != nil {
			return nil, err
		}
		advance = watcher.Run
	}
	if err := f.play(cmd, advance); err != nil {
		return nil, err
	}
	results := report.Results{Command: commandLine(cmd), Report: match.Report()}
	own := trial.Finish()
	if recorder != nil {
		_ = recorder.Stop() // before the audit's idle seconds; closing the server returns its error
	}
	results.Audit = match.Audit()
	summary = x.join(own, results.Audit)
	if watcher != nil {
		results.Summary = summary.String()
		_ = files.page.Truncate(0) // fails for a pipe, which needs none
		err = watcher.Write(files.page, results)
	}
	return summary, errors.Join(err, x.verdict(results.Audit))
}

// join adds the audit to the game's own report.
func (x *labExtras) join(own fmt.Stringer, audit lab.Audit) fmt.Stringer {
	all := figures.Joined{own, figures.Audit{Audit: audit, Faults: len(audit.Findings)}}
	if x.detail {
		all = append(all, figures.AuditDetail{Corrected: audit.Corrected, Findings: audit.Findings})
	}
	return all
}

// verdict is an error if the audit could not be done, or if --check was given and the rules are not deterministic.
func (x *labExtras) verdict(audit lab.Audit) error {
	var allowed []lab.Fault
	for _, f := range audit.Findings {
		if !x.check || f.Fault != lab.NotDeterministic {
			allowed = append(allowed, f.Fault)
		}
	}
	return audit.Err(allowed...)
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
