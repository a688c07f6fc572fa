package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/internal/arena/viewer/match"
	"github.com/hindcast/hindcast/internal/arena/viewer/webviewer/page"
	"github.com/hindcast/hindcast/internal/tools/site"
)

func init() { commands = append(commands, replayCommand) }

const (
	webViewer = "./internal/arena/viewer/webviewer"
	// mostWatchedBytes bounds a recording that is watched, as the browser holds all of it.
	mostWatchedBytes = 1 << 30
)

func replayCommand() *cobra.Command {
	var listen string
	var asJSON, noOpen bool
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Watch a recording in the browser, or re-run it",
		Long: "Open a recording in the browser, with a free camera, each player's own view and the shot inspector.\n" +
			"With --json, re-run it instead and report the ticks that end otherwise than recorded;\n" +
			"if there are any, the exit status is 1.",
		Example: "  hindcast lab --scenario brawl --link rtt=150ms --record match.hcr\n  hindcast replay match.hcr\n  hindcast replay match.hcr --json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("replay takes one FILE, as written by --record")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			m, err := match.Open(file)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if info := m.Info(); !info.Complete {
				cmd.PrintErrf("%s was cut short, or is still being written; it has %.1f s\n", args[0], m.Seconds(float64(info.End)))
			}
			if asJSON {
				return rerunRecording(cmd, args[0], m)
			}
			return watchRecording(cmd, file, listen, !noOpen)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "re-run the match and print the result as JSON")
	flags.StringVar(&listen, "listen", "127.0.0.1:0", "TCP `address` of the viewer's page")
	flags.BoolVar(&noOpen, "no-open", false, "only print the page's URL")
	return cmd
}

// A replayReport is the result of a re-run.
type replayReport struct {
	Ticks      int64          `json:"ticks"`
	Mismatches int64          `json:"mismatches"`
	Seconds    float64        `json:"seconds"`
	Complete   bool           `json:"complete"`
	First      *firstMismatch `json:"first_mismatch,omitempty"`
}

type firstMismatch struct {
	Tick     int64  `json:"tick"`
	Entity   uint64 `json:"entity"`
	Kind     string `json:"kind"`
	Field    string `json:"field"`
	Recorded string `json:"recorded"`
	Rerun    string `json:"rerun"`
}

func (r replayReport) String() string {
	return fmt.Sprintf("%d mismatches in %d ticks", r.Mismatches, r.Ticks)
}

func rerunRecording(cmd *cobra.Command, path string, m *match.Match) error {
	v, err := m.Verify(cmd.Context())
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	report := replayReport{Ticks: v.Ticks, Mismatches: v.Mismatches, Seconds: m.Seconds(float64(m.Info().End)), Complete: m.Info().Complete}
	if f := v.First; f != nil {
		report.First = &firstMismatch{f.Tick, uint64(f.Entity), f.Kind, f.Field, f.Recorded, f.Rerun}
	}
	if err := printReport(cmd, report, true); err != nil {
		return err
	}
	if v.Mismatches > 0 {
		return fmt.Errorf("%s: %v; the first is at %w", path, report, v.First)
	}
	return nil
}

// watchRecording serves the viewer until the command is interrupted.
func watchRecording(cmd *cobra.Command, file *os.File, addr string, open bool) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() > mostWatchedBytes {
		return fmt.Errorf("%s is over the viewer's limit of 1 GiB; a copy cut to that size will open", file.Name())
	}
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return fmt.Errorf("--listen is %q, and must be a host and port, such as 127.0.0.1:7780", addr)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/", site.New(cmd.Context(), page.Files, webViewer, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))))
	mux.HandleFunc("GET /recording", func(w http.ResponseWriter, r *http.Request) {
		// Any site can point a name of its own at this address, and would then be let read the answer.
		if asked := (&url.URL{Host: r.Host}).Hostname(); asked != host && asked != "localhost" && net.ParseIP(asked) == nil {
			http.Error(w, "open the viewer by its address, or by the name given to --listen", http.StatusForbidden)
			return
		}
		w.Header().Set("X-Name", url.PathEscape(filepath.Base(file.Name())))
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(file, 0, info.Size()))
	})
	private := site.NewPrivate(mux)
	origin := "http://" + listener.Addr().String()
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), origin+private.Path()); err != nil {
		return errors.Join(err, listener.Close())
	}
	cmd.PrintErrln("serving the viewer; press Ctrl-C to stop")
	if open {
		go openPlayPage(cmd, origin+private.OneTimePath())
	}
	return site.Serve(cmd.Context(), listener, private, nil)
}
