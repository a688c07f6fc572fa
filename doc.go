// Package hindcast makes a fast multiplayer game feel local at any ping. A game's rules are written
// once, as structs and steps. The library predicts them on each client, reconciles with the
// authoritative server, interpolates everyone else, judges each shot against what the shooter saw,
// and compresses what it sends.
//
// # Defining a game
//
// [NewGame] makes a definition, which holds no match state. Add to it the players' [Input], each
// [Kind] of entity with its steps, and any [Action], [Event], [Effect], [Singleton], [Setup], [Request],
// [Message] and [Transfer]. Server and clients must make the same definitions in the same order.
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
// Rules are given a [Tick]. They must keep all their state in entities, and take time and chance
// from the Tick, because a client runs each tick many times.
//
// # Fields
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
// # Hiding
//
// [Within], [Kind.Filter], [OwnerOnly], [GroupOnly] and [NeverSent] keep an entity from some players.
// What it does is hidden with it: see [Event.Emit]. [Tick.Sees] asks whether a player is sent one,
// [Tick.SeeFrom] widens what they are sent, and [Tick.ViewAs] shares it with a spectator.
//
// # Players
//
// A player brings [JoinData] to [Game.OnJoin]. [Tick.AddBot] adds a player with no connection, and
// [Input.Drive] gives input to a bot, or to a player who has dropped.
//
// # Sending
//
// State is sent as it changes, and an entity at rest costs nothing. Changes that do not fit in
// [ServerConfig.MaxBytesPerSecond] take turns, by [Priority]. A [Request], a [Message] and a [Reliable]
// event are refused at once, or arrive once and in order while the player's seat lasts.
//
// # Running a match
//
// A [Server] runs one match, and a [Client] joins it over a transport. [Server.Connect] gives a
// client in the same process, for a host who also plays or for playing offline. Neither has a clock
// or a goroutine: call Update, or let Run do it.
//
// # Drawing
//
// Give each device report to [Input.Report], and call [Client.Frame] for each frame. It returns a
// [View], which is read with the same calls as a Tick.
//
// # Testing
//
// Package lab runs a game's server and clients on simulated links, in virtual time.
// [ServerConfig.OnMistake] is told of what the rules asked for and could not have, and in the lab that
// fails the test.
package hindcast
