package cli

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/tools/inspect"
	"github.com/hindcast/hindcast/internal/tools/site"
)

// A Shape is part of a game's picture in the inspector, in the X and Y of its positions. It is a circle
// round one point, a line between two, or a polygon.
type Shape struct {
	Points []geom.Vec2
	// Radius is that of a circle.
	Radius float64
	// Color is grey if it is nil.
	Color color.Color
	// Label is written at the first point.
	Label string
}

func inspectCommand(t *tool) *cobra.Command {
	var listen string
	var asJSON, noOpen bool
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Look into a recording of any game, in the browser",
		Long: "Open a recording of any game, without its rules: a plot of the world beside a player's screen,\n" +
			"each entity's fields over time, and every shot as it was seen and judged.",
		Example: t.examples("lab --link rtt=150ms --record match.hcr", "inspect match.hcr", "inspect match.hcr --json"),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("inspect takes one FILE, as written by --record")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := errors.Join(t.configure(), checkAddr("--listen", listen, true)); err != nil {
				return err
			}
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			recording, err := inspect.Open(filepath.Base(args[0]), file)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if asJSON {
				return printReport(cmd, recording.Summary(), true)
			}
			return t.showRecording(cmd, recording, listen, !noOpen)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "only describe the recording, as JSON")
	flags.StringVar(&listen, "listen", "127.0.0.1:0", "TCP `address` of the page")
	flags.BoolVar(&noOpen, "no-open", false, "only print the page's URL")
	return cmd
}

// showRecording serves the page until the command is interrupted.
func (t *tool) showRecording(cmd *cobra.Command, recording *inspect.Recording, addr string, open bool) error {
	in, err := t.listenToInspect(cmd.Context(), addr)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	in.page.Show("", recording)
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), in.url); err != nil {
		return errors.Join(err, in.close())
	}
	cmd.PrintErrf("serving %v; press Ctrl-C to stop\n", recording.Summary())
	if open {
		go openPage(cmd, in.oneTimeURL)
	}
	return <-in.ended
}

// An inspector is the page, at an address. Its methods do nothing if it is nil.
type inspector struct {
	page            *inspect.Inspector
	url, oneTimeURL string
	stop            context.CancelFunc
	ended           chan error
}

// listenToInspect serves an empty inspector until the context ends. With no address it returns nil.
func (t *tool) listenToInspect(ctx context.Context, addr string) (*inspector, error) {
	if addr == "" {
		return nil, nil
	}
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, err
	}
	if host == "" {
		host = "127.0.0.1" // it shows all that is hidden from players, so other machines must be asked for by name
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	in := &inspector{page: inspect.New(t.picture()), ended: make(chan error, 1)}
	private := site.NewPrivate(in.page)
	origin := "http://" + listener.Addr().String()
	in.url = origin + private.Path()
	in.oneTimeURL = origin + private.OneTimePath()
	ctx, in.stop = context.WithCancel(ctx)
	go func() { in.ended <- site.Serve(ctx, listener, private, nil) }()
	return in, nil
}

// watch shows a match that has yet to start, until the function that it returns is called.
func (in *inspector) watch(room string, server *hindcast.Server) (remove func(), err error) {
	if in == nil {
		return func() {}, nil
	}
	live := inspect.NewLive()
	if _, err := server.Record(live); err != nil {
		return nil, err
	}
	return in.page.Show(room, live.Recording), nil
}

func (in *inspector) close() error {
	if in == nil {
		return nil
	}
	in.stop()
	return <-in.ended
}

// picture is the game's own picture as the inspector takes it, or nil.
func (t *tool) picture() inspect.Picture {
	if t.Picture == nil {
		return nil
	}
	return func(recording io.ReaderAt) (inspect.Draw, error) {
		replay, err := hindcast.OpenReplay(t.Rules, recording)
		if err != nil {
			return nil, err
		}
		return func(tick float64, who uint32) (shapes []inspect.Shape, err error) {
			v, err := replay.View(tick, hindcast.PlayerID(who))
			if err != nil {
				return nil, err
			}
			for _, s := range t.Picture(v) {
				shapes = append(shapes, s.forPage())
			}
			return shapes, nil
		}, nil
	}
}

func (s Shape) forPage() inspect.Shape {
	out := inspect.Shape{Radius: s.Radius, Color: "#8888", Label: s.Label}
	if s.Color != nil {
		c, _ := color.NRGBAModel.Convert(s.Color).(color.NRGBA)
		out.Color = fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A)
	}
	for _, p := range s.Points {
		out.Points = append(out.Points, [2]float64{p.X, p.Y})
	}
	return out
}
