package cli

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

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/figures"
	"github.com/hindcast/hindcast/internal/tools/site"
)

// mostWatchedBytes bounds a recording that is watched, as the browser holds all of it.
const mostWatchedBytes = 1 << 30

func replayCommand(t *tool) *cobra.Command {
	var listen string
	var asJSON, noOpen bool
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Watch a recording in the browser, or re-run it",
		Long: "Open a recording in the browser.\n" +
			"With --json, re-run it instead and report the ticks that end otherwise than recorded;\n" +
			"if there are any, the exit status is 1.",
		Example: t.examples("lab --link rtt=150ms --record match.hcr", "replay match.hcr", "replay match.hcr --json"),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("replay takes one FILE, as written by --record")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.configure(); err != nil {
				return err
			}
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			m, err := t.openReplay(file)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if info := m.Info(); !info.Complete {
				cmd.PrintErrf("%s was cut short, or is still being written; it has %.1f s\n", args[0], seconds(info))
			}
			for _, line := range m.Unmatched() {
				cmd.PrintErrf("%s: %q\n", args[0], line)
			}
			if asJSON || t.Viewer == "" {
				return rerunRecording(cmd, args[0], m, asJSON)
			}
			return t.watchRecording(cmd, file, listen, !noOpen)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "re-run the match and print the result as JSON")
	flags.StringVar(&listen, "listen", "127.0.0.1:0", "TCP `address` of the viewer's page")
	flags.BoolVar(&noOpen, "no-open", false, "only print the page's URL")
	t.defineOwnFlags("replay", flags)
	return cmd
}

func (t *tool) openReplay(from io.ReaderAt) (*hindcast.Replay, error) {
	if t.OpenReplay != nil {
		return t.OpenReplay(from)
	}
	return hindcast.OpenReplay(t.Rules, from)
}

func seconds(info hindcast.ReplayInfo) float64 {
	return float64(info.End-info.Start) / float64(info.TickRate)
}

func rerunRecording(cmd *cobra.Command, path string, m *hindcast.Replay, asJSON bool) error {
	v, err := m.Verify(cmd.Context())
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	report := figures.Replay{Ticks: v.Ticks, Mismatches: v.Mismatches, Seconds: seconds(m.Info()), Complete: m.Info().Complete}
	if f := v.First; f != nil {
		report.First = &figures.Mismatch{Tick: f.Tick, Entity: uint64(f.Entity), Kind: f.Kind, Field: f.Field, Recorded: f.Recorded, Rerun: f.Rerun}
	}
	if err := printReport(cmd, report, asJSON); err != nil {
		return err
	}
	if v.Mismatches > 0 {
		return fmt.Errorf("%s: %v; the first is at %w", path, report, v.First)
	}
	return nil
}

// watchRecording serves the viewer until the command is interrupted.
func (t *tool) watchRecording(cmd *cobra.Command, file *os.File, addr string, open bool) error {
	if t.ViewerPage == nil {
		return errors.New("cli.Game has a Viewer, and needs its ViewerPage")
	}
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
	mux.Handle("/", site.Load(cmd.Context(), t.ViewerPage, t.program(t.Viewer), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))))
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
		go openPage(cmd, origin+private.OneTimePath())
	}
	return site.Serve(cmd.Context(), listener, private, nil)
}
