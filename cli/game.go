// Package cli makes a game's command-line tool.
//
//	func main() {
//		cli.Main(cli.Game{Name: "duel", Rules: rules.Game, Bot: rules.NewBot, Client: "./client"})
//	}
//
// That program has these commands, which docs/cli.md describes:
//
//	play       host a match with bots, and open it in the browser
//	serve      run a dedicated server, with rooms, metrics and the page
//	bots       play bots on a server over UDP
//	lab        play a match in virtual time, and audit it
//	sweep      run the lab over pings and losses, with rewind on and off
//	replay     watch a recording, or re-run it
//	inspect    look into a recording: fields over time, players' screens, shots
//	build-web  compile the browser client, for a server that has no Go
//	bindings   write typed bindings for a front end in TypeScript, C or C#
//	build-wasm, build-lib
//	           compile the client and the rules for such a front end
//	key, ticket-key and ticket
//
// The package links HTTP, QUIC and Prometheus, so keep it out of the rules and the client.
package cli

import (
	"flag"
	"io"
	"io/fs"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/ticket"
)

// A Game is what the commands need to know. Only Name and Rules are required.
type Game struct {
	// Name is the tool's name, in its help and errors, and the title of the default page.
	Name string
	// Summary is the first line of the help.
	Summary string
	// Rules is the game's definition.
	Rules *hindcast.Game
	// Server is what every server starts from. Its rates and limits are the defaults of the flags. The
	// matches of lab and sweep are trials, and have neither its Deliveries nor its Saves.
	Server hindcast.ServerConfig

	// Bot returns a player for a client: a function that is called with each frame, and reports input
	// as a person would. For lab matches to repeat, it must take time from now and chance from seed.
	Bot func(c *hindcast.Client, seed uint64) func(v *hindcast.View, now time.Time)
	// BotJoinData, if set, returns what the client of the Bot with that seed brings, such as its choice of hero.
	// In a lab match with a Meter, that is left to the Meter.
	BotJoinData func(seed uint64) hindcast.Values
	// AddBots, if set, is how play and serve fill a match, in place of connecting clients for Bot to
	// play. Post a request whose handler adds n bots in the rules.
	AddBots func(server *hindcast.Server, n int) error
	// TicketData is the [ticket.Config.Data] of serve: the join data that tickets may give.
	TicketData []ticket.Member
	// Hits, from [HitsOf], has lab and sweep count the hits that players saw and the server confirmed.
	Hits Hits

	// Client is the main package that is compiled for browsers, as a path from the module's root such
	// as "./client". Package connect gives it its connection.
	Client string
	// Page has files to serve beside the client. An index.html among them replaces the default one.
	Page fs.FS
	// Front, in place of Client and Page, is the folder of a front end in TypeScript, from the module's root. It is
	// an npm project that is given the bindings in its folder bindings, and whose script build writes the page to dist.
	Front string
	// FrontMain is a main package that exports Rules with package front. It is needed only if Rules is not given
	// here as something that another package could write too, such as rules.Game or rules.New(2).
	FrontMain string
	// Built, if set, holds what build-web wrote. It is served in place of compiling.
	Built fs.FS
	// Terminal is a client that needs no window. If it is set, play runs it in place of a browser, and
	// the tool has a command join. It should return once the client is closed; the tool says why.
	Terminal func(*hindcast.Client) error

	// RewindSwitch, if set, is called by play before the match starts, and never by serve. It is handed
	// a function that switches rewind for everyone, which the rules may call. A netcode panel's
	// Switch.Attach fits here.
	RewindSwitch func(set func(on bool))
	// OnDrain, if set, is called for each room when serve has been told to stop within a limit.
	OnDrain func(server *hindcast.Server, limit time.Duration)

	// OpenReplay, if set, opens a recording in place of [hindcast.OpenReplay], for rules that depend
	// on what it holds.
	OpenReplay func(io.ReaderAt) (*hindcast.Replay, error)
	// Viewer, if set, is the main package with which replay shows a recording in the browser. It and
	// ViewerPage are as Client and Page, and it fetches the file from the relative URL "recording".
	Viewer     string
	ViewerPage fs.FS
	// Picture, if set, draws what the inspector shows under its marks, such as the map. It is given
	// views of Rules.
	Picture func(*hindcast.View) []Shape

	// Flags, if set, adds the game's own flags to a command, which is named as "serve" is. Those of
	// serve are also read from its environment and its file. Once they are parsed, apply is called if it
	// is not nil. It checks them, and may change the Game for this run.
	Flags func(command string, flags *flag.FlagSet) (apply func(*Game) error)
	// Meter, if set, plays the bots of lab, sweep and bots in place of Bot, and reports its own figures.
	Meter Meter
}
