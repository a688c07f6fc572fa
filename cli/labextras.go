package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast/cli/internal/labpage"
	"github.com/hindcast/hindcast/lab"
)

// labExtras are what lab can do with a match besides reporting on it.
type labExtras struct {
	html, record     string
	check, overwrite bool
}

func (x *labExtras) define(cmd *cobra.Command) {
	cmd.Flags().StringVar(&x.html, "html", "", "also write a page of plots to this `file`")
	cmd.Flags().StringVar(&x.record, "record", "", "record the match to this `file`, for replay")
	cmd.Flags().BoolVar(&x.overwrite, "overwrite", false, "let --record replace a file that exists")
	cmd.Flags().BoolVar(&x.check, "check", false, "run every tick again, and fail if the rules are not deterministic")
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

// run plays a match with the extras.
func (x *labExtras) run(cmd *cobra.Command, f labFlags) (report fmt.Stringer, err error) {
	if err := x.checkPaths(); err != nil {
		return nil, err
	}
	var watcher *labpage.Watcher
	if x.html != "" {
		watcher = labpage.Watch(&f.player, f.duration)
	}
	trial, err := f.seat()
	if err != nil {
		return nil, err
	}
	var files labFiles
	defer func() { err = errors.Join(err, trial.Match.Server.Close(), files.close()) }()
	if err := files.open(x); err != nil { // only now, when every other flag has been found good
		return nil, err
	}
	if files.recording != nil {
		if _, err := trial.Match.Server.Record(files.recording); err != nil {
			return nil, err
		}
	}
	var check *lab.Check
	if x.check {
		check, err = trial.Match.Check()
		if err != nil {
			return nil, err
		}
	}
	if watcher != nil {
		watcher.Start(trial.Match, trial.Players, trial.Position)
	}
	if err := f.play(cmd, trial.Match); err != nil {
		return nil, err
	}
	report = trial.Finish()
	if watcher != nil {
		_ = files.page.Truncate(0) // fails for a pipe, which needs none
		err = watcher.Write(files.page, commandLine(cmd), report)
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
