// Package hindcast makes a fast multiplayer game feel local at any ping. A game's rules are written
// once, as structs and steps. The library predicts them on each client, reconciles with the
// authoritative server, interpolates everyone else, judges each shot against what the shooter saw,
// and compresses what it sends.
//
// This page lists the API by task. The manual, in the repository's docs folder, has a tutorial and worked examples.
//
// # Define a game
//
// [NewGame] makes a definition, which holds no match state. Server and clients must add the same
// things to it in the same order.
//
//	game := hindcast.NewGame("walk")
//	input := hindcast.NewInput[Controls](game)
//	players := hindcast.NewKind[Player](game)
//	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
//		players.Spawn(t, Player{}, hindcast.OwnedBy(j.Who))
//	})
//	players.Step(func(t *hindcast.Tick, p *Player) {
//		p.Pos = p.Pos.AddScaled(input.Of(t).Move, 8*t.Dt())
//	})
//
// The rules are the steps and hooks that a game adds. Each is given a [Tick]. They must keep all
// state in the game's types, and take time and random numbers from the Tick, because a client runs
// a tick again after each correction. A side simulates an entity if it runs the entity's steps: the
// server simulates all of them, and a client those that it predicts.
//
// # Model the world
//
//   - Entities: [NewKind], [Kind.Step], [Kind.Spawn], [Kind.Edit] and [Tick.Remove].
//   - Finding them: [Kind.Get], [Kind.All], [Kind.OwnedBy], [Kind.Near] and [NewIndex].
//   - One value for the match, such as the score: [NewSingleton].
//   - A map that never changes: [NewSetup]. Tiles and voxels that do: [NewGrid] and [NewVolume].
//   - A physics engine: [NewResource]. Riding on another entity: [Tick.Attach].
//
// # Tag fields
//
// A struct may hold bools, integers, floats, strings, an [ID] or a [PlayerID], the vectors, angles
// and quaternions of package geom, and arrays and structs of these. Every field is exported. All but the
// input may hold slices of them too. For tiles and voxels there is [Grid].
//
// A float with no tag keeps every bit in the rules, except that one which dies away below 1e-9 becomes
// zero. Other players draw it in steps of 1/1024, or for an angle 1/65536 of a turn. An aim, and a float
// of the input whose range lies within -1 to 1, are always in such steps.
//
// A `net` tag has a list of these, and a struct or array passes its own on to what it holds. After
// each step a value is rounded and clamped as its tags say, on both sides alike. A tag that is
// misspelt or malformed is an error from [NewServer] and [NewClient].
//
//	step=1/64     rounds a float, which saves bytes; an angle's only step is 360/65536
//	min=0, max=9  a number's range, narrowed to any step; a string or a slice needs max, its length
//	snap, blend   floats are interpolated and integers are not, unless tagged otherwise
//	extrapolate   runs on when a snapshot is late, as the position, angles and quaternions do
//	owner         sent to the entity's owner only; others read zero
//	group         sent to the owner and to the entity's group
//	server        never sent
//	aim           the geom.Angles that the owner's [Look] turns
//	position      the vector that says where the entity is; by default the first
//	facing        the angle or quaternion that turns what is attached to the entity; see [Tick.Attach]
//	keep          in an input, keeps its value when the player's commands stop; there owner keeps it from being [Relayed]
//	was=Old       what the field was called in older recordings and saves; see also [Named]
//
// # Take input
//
// [NewInput] declares what a player holds, with a [Button] for each press and a [Look] for aiming. The
// client calls [Input.Report] and the rules [Input.Of]. An [Action] is a press with arguments.
//
// # Shoot and push
//
// [Tick.Seen] returns a player's screen at the moment of a press, to judge a shot at a [Rewound] kind.
// A [Projectile] is compensated for lag over its whole flight. An [Effect] is a push or a stun that
// its target can predict.
//
// # Predict more than your own player
//
// Every client predicts a [Shared] kind, such as a ball. With [Relayed] it also predicts other
// players, from their input. [PredictWithin] limits that to what is near.
//
// # Send what is not state
//
// An [Event] is a sound or a spark, and is predicted. A [Request] goes from a client to the rules, a
// [Message] the other way, and a [Transfer] carries megabytes in either direction. Those three, and
// a [Reliable] event, are refused at once or arrive once and in order.
//
// State itself is sent as it changes. Changes that do not fit in [ServerConfig.MaxBytesPerSecond]
// take turns, by [Priority].
//
// # Hide things
//
// A player's interest is the set of entities that they are sent. [Within], [Kind.Filter], [OwnerOnly],
// [GroupOnly] and [NeverSent] narrow it, and an entity's events are hidden with it. [Tick.Sees] tests
// it, [Tick.SeeFrom] widens it, and [Tick.ViewAs] shares it with a spectator.
//
// # Manage players
//
// A player has a seat from [Game.OnJoin] to [Game.OnLeave], and keeps it through a lost connection,
// from [Game.OnDrop] to [Game.OnResume]. They may bring [JoinData], such as a chosen hero.
// [Tick.AddBot] adds a player with no connection, to whom [Input.Drive] gives input.
//
// # Write a client
//
// [NewClient] joins a server over an endpoint from a package under transport. Call [Client.Frame] for
// each frame. It returns a [View], which is read with the same calls as a Tick. [Client.State] and
// [Client.Err] tell how the connection stands.
//
// # Host a match
//
// A [Server] runs one match, and [Rooms] many. Call Update with the time, or let Run do it.
// [Server.Connect] gives a client in the same process, for a host who also plays or for playing
// offline. Package cli makes a whole dedicated server from a game.
//
//   - Who may join: [ServerKey], [Invite], and Password, Tickets and Admit in [ServerConfig].
//   - Results for a backend: [NewOutbox]. Surviving a restart: [ServerConfig.Saves].
//   - Monitoring: [Vitals], and package metrics.
//
// # Record and replay
//
// [Server.Record] writes a match, and [OpenReplay] opens it to watch or to re-run. A [Killcam] sends a
// player the last seconds. [Named] keeps old recordings and saves readable after a renaming.
//
// # Test and debug
//
// Package lab runs a game's server and clients on simulated links, in virtual time.
// [Client.Stats] measures the connection, and [ClientConfig.OnMisprediction] explains each correction.
//
// A mistake, in these pages, is something that the rules ask for and the library cannot do, such as
// storing a NaN. The match goes on, and [ServerConfig.OnMistake] is told. In the lab it fails the test.
package hindcast
