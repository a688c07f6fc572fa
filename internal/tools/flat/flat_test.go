package flat

import (
	"context"
	"encoding/binary"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/testkit/zoo"
	"github.com/hindcast/hindcast/transport"
)

// A visit is one client of the zoo, in virtual time.
type visit struct {
	*testing.T
	module *Module
	server *hindcast.Server
	handle uint32
	view   *hindcast.View // the same frame, for Go's own handles to read
	x      Exchange
}

func visitZoo(t *testing.T, play func(*visit)) {
	log.SetOutput(io.Discard)
	defer log.SetOutput(os.Stderr)
	synctest.Test(t, func(t *testing.T) {
		network := transport.NewMemory()
		server, err := hindcast.NewServer(zoo.Game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{network}})
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go server.Run(ctx) //nolint:errcheck // the frames show how it went
		v := &visit{T: t, server: server, module: NewModule(zoo.Game, func(_ Options, c *hindcast.ClientConfig) error {
			c.Endpoint = network.Dial()
			return nil
		})}
		v.handle = uint32(v.must("Connect", tree{"Link": "rtt=100ms"}, tree{"Present": true, "Value": tree{"Name": "Ash", "Level": 4}}).(uint64))
		defer v.try("Close")
		v.view = v.module.sessions[v.handle].client.Frame(time.Now())
		play(v)
	})
}

// A tree is a struct, as the test reads and writes one. It does so by a type's public description alone.
type tree = map[string]any

func decode(t *Type, all []byte, at int) any {
	word := func(size int) uint64 {
		return binary.LittleEndian.Uint64(append(slices.Clone(all[at:at+size]), 0, 0, 0, 0, 0, 0, 0))
	}
	switch t.Sort {
	case Struct, Optional:
		fields := tree{}
		for _, f := range t.Fields {
			fields[f.Name] = decode(f.Type, all, at+f.Offset)
		}
		return fields
	case Text:
		return string(all[word(8):][:binary.LittleEndian.Uint64(all[at+8:])])
	case List, Array:
		first, n := at, t.Len
		if t.Sort == List {
			first, n = int(word(8)), int(binary.LittleEndian.Uint64(all[at+8:]))
		}
		list := []any{}
		for i := range n {
			list = append(list, decode(t.Elem, all, first+i*t.Elem.Size))
		}
		return list
	case Bool:
		return all[at] == 1
	case Float32:
		return float64(math.Float32frombits(uint32(word(4))))
	case Float64:
		return math.Float64frombits(word(8))
	case Int8, Int16, Int32, Int64, Int:
		return int64(word(t.Size)) << (64 - 8*t.Size) >> (64 - 8*t.Size)
	}
	return word(t.Size)
}

func encode(all []byte, t *Type, at int, value any) []byte {
	put := func(at, size int, bits uint64) { copy(all[at:at+size], binary.LittleEndian.AppendUint64(nil, bits)) }
	switch v := value.(type) {
	case tree:
		for _, f := range t.Fields {
			all = encode(all, f.Type, at+f.Offset, v[f.Name])
		}
	case string:
		put(at, 8, uint64(len(all)))
		put(at+8, 8, uint64(len(v)))
		all = append(all, v...)
	case []any:
		first := at
		if t.Sort == List {
			first = len(all)
			put(at, 8, uint64(first))
			put(at+8, 8, uint64(len(v)))
			all = append(all, make([]byte, len(v)*t.Elem.Size)...)
		}
		for i, each := range v {
			all = encode(all, t.Elem, first+i*t.Elem.Size, each)
		}
	case bool:
		all[at] = map[bool]byte{true: 1}[v]
	case float64:
		put(at, t.Size, map[int]uint64{4: uint64(math.Float32bits(float32(v))), 8: math.Float64bits(v)}[t.Size])
	case int:
		put(at, t.Size, uint64(v))
	case int64:
		put(at, t.Size, uint64(v))
	case uint64:
		put(at, t.Size, v)
	}
	return all
}

// treeOf is what decode should give for a Go value.
func treeOf(value any) any {
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Struct, v.Kind() == reflect.Array && v.Len() == 0:
		fields := tree{}
		for i := 0; v.Kind() == reflect.Struct && i < v.NumField(); i++ {
			if name := v.Type().Field(i).Name; name != "Secret" {
				fields[name] = treeOf(v.Field(i).Interface())
			}
		}
		return fields
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		list := []any{}
		for i := range v.Len() {
			list = append(list, treeOf(v.Index(i).Interface()))
		}
		return list
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return v.Float()
	}
	return value
}

// find returns the call of a name such as "Frame" or "Keeper Kind All".
func (v *visit) find(name string) *Call {
	calls, words := v.module.calls.Calls, strings.Fields(name)
	for _, p := range v.module.calls.Parts {
		if strings.HasPrefix(name, p.Name+" "+p.Role+" ") {
			calls = p.Calls
		}
	}
	return calls[slices.IndexFunc(calls, func(c *Call) bool { return c.Name == words[len(words)-1] })]
}

func (v *visit) callWithRoom(room int, name string, args ...any) (any, Code) {
	c := v.find(name)
	v.x.Args, v.x.Room = make([]byte, c.Args.Size), room
	for i, arg := range args {
		v.x.Args = encode(v.x.Args, c.Args.Fields[i].Type, c.Args.Fields[i].Offset, arg)
	}
	code := v.module.Call(v.module.calls.Fingerprint, v.handle, uint32(c.Number), &v.x)
	if code != 0 || c.Result == nil {
		return string(v.x.Result), code
	}
	return decode(c.Result, v.x.Result, 0), 0
}

func (v *visit) try(name string, args ...any) (any, Code) {
	return v.callWithRoom(math.MaxInt32, name, args...)
}

func (v *visit) must(name string, args ...any) any {
	v.Helper()
	result, code := v.try(name, args...)
	if code != 0 {
		v.Fatalf("%s: %s", name, result)
	}
	return result
}

func (v *visit) fails(want Code, words, name string, args ...any) {
	v.Helper()
	if message, code := v.try(name, args...); code != want || !strings.Contains(message.(string), words) {
		v.Errorf("%s gave code %d and %v, want %d and %q", name, code, message, want, words)
	}
}

func (v *visit) same(what string, got, want any) {
	v.Helper()
	if !reflect.DeepEqual(got, want) {
		v.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// play draws frames for a time, and checks each against what Go reads from it.
func (v *visit) play(length time.Duration, each func()) {
	v.Helper()
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(13 * time.Millisecond) {
		frame := v.must("Frame").(tree)
		v.same("the frame", []any{frame["Me"], frame["Now"], frame["RenderTime"]}, []any{uint64(v.view.Me()), v.view.Now(), v.view.RenderTime()})
		sameKind(v, "Keeper", zoo.Keepers)
		sameKind(v, "Hat", zoo.Hats)
		sameKind(v, "Specimen", zoo.Specimens)
		sameKind(v, "Sheep", zoo.Flock)
		v.same("the singleton", v.must("Stats Singleton Get"), treeOf(zoo.Tally.Get(v.view)))
		v.same("messages", v.must("Specimen Message All"), treeOf(slices.Collect(zoo.Echoes.All(v.view))))
		v.same("regions", v.must("uint8Grid Grid Regions"), treeOf(slices.Collect(zoo.Tiles.Regions(v.view))))
		v.same("a voxel", v.must("VoxelGrid Grid Get", 1, 2, 5), treeOf(zoo.Voxels.Get(v.view, 1, 2, 5)))
		v.same("events", v.must("Stowed Event All"), occurrences(slices.Collect(zoo.Stowings.All(v.view))))
		v.same("verdicts", v.must("Stowed Event Verdicts"), occurrences(slices.Collect(zoo.Stowings.Verdicts(v.view))))
		if each != nil {
			each()
		}
	}
}

func sameKind[T any](v *visit, name string, k *hindcast.Kind[T]) {
	v.Helper()
	entities, departures := []any{}, []any{}
	for id, value := range k.All(v.view) {
		entity := tree{"ID": uint64(id), "Parent": uint64(k.Parent(v.view, id)), "Owner": uint64(k.Owner(v.view, id)), "Value": treeOf(value)}
		v.same(name, v.must(name+" Kind Get", uint64(id)), tree{"Present": true, "Value": entity})
		entities = append(entities, entity)
	}
	for id, why := range k.Departures(v.view) {
		departures = append(departures, tree{"ID": uint64(id), "Removed": why == hindcast.Removed})
	}
	v.same(name, v.must(name+" Kind All"), entities)
	v.same(name+"'s departures", v.must(name+" Kind Departures"), departures)
}

func occurrences(all []hindcast.Occurrence[zoo.Stowed]) []any {
	list := []any{}
	for _, o := range all {
		list = append(list, tree{"Key": uint64(o.Key), "Tick": o.Tick, "Status": uint64(o.Status), "Value": treeOf(o.Value),
			"Was": tree{"Present": o.Changed, "Value": treeOf(o.Was)}})
	}
	return list
}

// keeper is the player's own, as the server last sent it.
func (v *visit) keeper() zoo.Keeper {
	_, k := zoo.Keepers.OwnedBy(v.module.sessions[v.handle].client.Newest(), v.view.Me())
	return k
}

func TestEveryFrameEqualsWhatGoReads(t *testing.T) {
	visitZoo(t, func(v *visit) {
		v.play(time.Second, nil)
		v.must("Report", tree{"Move": tree{"X": 1.0}, "Fire": true, "Emote": "wave"})
		v.must("Face", 90.0, -45.0)
		v.must("Turn", 45.0, 0.0)
		v.must("Tap", 2)
		v.must("Tap", 0)
		v.must("Stow Action Do", tree{"Item": tree{"Name": "hay", "Amount": 9}})
		v.must("Specimen Request Send", treeOf(zoo.Sample()))
		v.must("Herd Request Send", tree{"Count": 5})
		seen := map[string]int{}
		count := func() {
			for _, call := range []string{"Stowed Event All", "Stowed Event Verdicts", "Specimen Message All", "Sheep Kind Departures"} {
				seen[call] += len(v.must(call).([]any))
			}
		}
		v.play(time.Second, count)
		v.must("Herd Request Send", tree{"Count": 0})
		v.play(time.Second, count)

		v.same("news", seen, map[string]int{"Stowed Event All": 1, "Stowed Event Verdicts": 1, "Specimen Message All": 1, "Sheep Kind Departures": 5})
		k := v.keeper()
		v.same("the keeper", []any{k.Fired, k.Released, k.Slots, k.Emote, k.Aim.Yaw, k.Aim.Pitch, k.Hero, k.Bag, k.Pos.X > 1},
			[]any{2, 2, 1, "wave", 135.0, -45.0, zoo.Hero{Name: "Ash", Level: 4}, []zoo.Item{{Name: "hay", Amount: 9}}, true})
		v.same("samples", zoo.Tally.Get(v.view).Samples, 1)
		v.same("a block over two regions and the edge", v.must("uint8Grid Grid Read", 31, 1, 3, 2), treeOf([]uint8{0, 0, 0, 0, 0, 9}))
		v.same("a block outside", v.must("uint8Grid Grid Read", -1, math.MaxInt, 2, 2), treeOf([]uint8{0, 0, 0, 0}))
		hat := v.must("Hat Kind OwnedBy", uint64(v.view.Me())).(tree)["Value"].(tree)
		v.same("the hat's parent", v.must("Keeper Kind Get", hat["Parent"]).(tree)["Present"], true)
		v.same("nobody's", v.must("Specimen Kind OwnedBy", 0).(tree)["Present"], false)
	})
}

func TestAnUploadComesBack(t *testing.T) {
	visitZoo(t, func(v *visit) {
		v.play(time.Second, nil)
		data := treeOf(slices.Repeat([]byte{1, 2, 3}, 2000))
		v.must("Photo Transfer Upload", tree{"Title": "lion"}, data)
		v.fails(TooLong, "limit is 65536", "Photo Transfer Upload", tree{}, treeOf(make([]byte, 1<<16+1)))
		var got []any
		v.play(2*time.Second, func() {
			for _, p := range v.must("Photo Transfer All").([]any) {
				if p := p.(tree); p["Done"] == true && p["Upload"] == false {
					got = append(got, p["Header"], p["Data"])
				}
			}
		})
		v.same("the download", got, []any{tree{"Title": "lion"}, data})
	})
}

func TestEachMisuseIsAnError(t *testing.T) {
	visitZoo(t, func(v *visit) {
		v.fails(NotConnected, "", "Stow Action Do", tree{})
		v.fails(OutOfRange, "Hero.Level", "Connect", tree{}, tree{"Present": true, "Value": tree{"Level": 10}})
		v.fails(Failed, "rtt", "Connect", tree{"Link": "rtt=soon"})
		v.fails(OutOfRange, "NaN ms", "Connect", tree{"TimeoutMs": math.NaN()})
		v.play(time.Second, nil)
		v.fails(TooLong, "Item.Name", "Stow Action Do", tree{"Item": tree{"Name": "far too long"}})
		v.fails(OutOfRange, "Item.Amount", "Stow Action Do", tree{"Item": tree{"Amount": 100}})
		v.fails(OutOfRange, "one read", "uint8Grid Grid Read", 0, 0, 1<<32, 1<<32)
		v.fails(BadArgument, "no button 3", "Tap", 3)

		v.must("Report", tree{"Move": tree{"X": math.NaN()}})
		v.must("Turn", math.Inf(1), 0.0)
		v.same("mistakes", len(v.must("Status").(tree)["Mistakes"].([]any)), 2)

		frames := v.must("Stats").(tree)["Frames"]
		_, code := v.callWithRoom(8, "Frame")
		v.same("a frame with no room", []any{code, v.must("Stats").(tree)["Frames"]}, []any{ShortBuffer, frames})
		whole := v.must("Specimen Kind All")
		needed := v.x.Needed
		_, code = v.callWithRoom(needed-1, "Specimen Kind All")
		v.same("a byte short", []any{code, v.x.Needed}, []any{ShortBuffer, needed})
		again, _ := v.callWithRoom(needed, "Specimen Kind All")
		v.same("with room", again, whole)

		v.same("other bindings", v.module.Call(v.module.calls.Fingerprint+1, 0, Check, &v.x), Mismatch)
		v.same("no game", (*Module)(nil).Call(0, 0, Check, &v.x), Failed)
		v.must("Close")
		v.fails(StaleHandle, "closed", "Frame")
		v.fails(StaleHandle, "closed", "Close")
	})
}

func TestAPanicInTheRulesEndsOnlyItsClient(t *testing.T) {
	for name, after := range map[string]func(*visit){
		"in a call":     func(v *visit) { v.try("Frame") },
		"between calls": func(*visit) { time.Sleep(time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			visitZoo(t, func(v *visit) {
				v.play(time.Second, nil)
				v.must("Trip Action Do", tree{})
				after(v)
				time.Sleep(time.Second)
				v.fails(Panicked, "nil pointer", "Frame")
				status := v.must("Status").(tree)
				v.same("the status", []any{status["State"], status["Reason"]}, []any{uint64(hindcast.StateClosed), uint64(hindcast.ReasonInternal)})
				v.must("Close")
				v.handle = uint32(v.must("Connect").(uint64))
				time.Sleep(time.Second)
				v.same("the next client", v.must("Frame").(tree)["State"], uint64(hindcast.StatePlaying))
			})
		})
	}
}

func TestNoArgumentsPanic(t *testing.T) {
	visitZoo(t, func(v *visit) {
		v.play(time.Second, nil)
		chance, trip := rand.New(rand.NewPCG(1, 2)), v.find("Trip Action Do").Number
		for range 20000 {
			number := Frame + chance.IntN(len(v.module.calls.Calls))
			v.x.Args, v.x.Room = make([]byte, chance.IntN(600)), chance.IntN(2000)
			for range min(len(v.x.Args), chance.IntN(12)) {
				v.x.Args[chance.IntN(min(len(v.x.Args), 1<<chance.IntN(10)))] = byte(chance.IntN(256))
			}
			if number != trip && v.module.Call(v.module.calls.Fingerprint, v.handle, uint32(number), &v.x) == Panicked {
				v.Fatalf("call %d with %x: %s", number, v.x.Args, v.x.Result)
			}
		}
	})
}

func TestAFrameMakesNoGarbage(t *testing.T) {
	visitZoo(t, func(v *visit) {
		v.play(time.Second, nil)
		v.must("Herd Request Send", tree{"Count": 20})
		v.play(time.Second, nil)
		v.x.Args = make([]byte, 256)
		for _, name := range []string{"Frame", "Report", "Face", "Stats", "Sheep Kind All", "Keeper Kind OwnedBy", "Specimen Kind All", "Stowed Event All", "uint8Grid Grid Regions"} {
			number := uint32(v.find(name).Number)
			if n := testing.AllocsPerRun(20, func() { v.module.Call(v.module.calls.Fingerprint, v.handle, number, &v.x) }); n > 0 {
				t.Errorf("%s makes %v allocations", name, n)
			}
		}
	})
}

func TestTheFingerprintFollowsWhatBindingsHold(t *testing.T) {
	fingerprint := func(declare func(*hindcast.Game)) uint32 {
		g := hindcast.NewGame("g")
		declare(g)
		calls, err := Describe(g)
		if err != nil {
			t.Fatal(err)
		}
		return calls.Fingerprint
	}
	plain := fingerprint(func(g *hindcast.Game) { hindcast.NewKind[struct{ A, B int32 }](g) })
	for name, c := range map[string]struct {
		declare func(*hindcast.Game)
		same    bool
	}{
		"another order": {func(g *hindcast.Game) { hindcast.NewKind[struct{ B, A int32 }](g) }, false},
		"another type":  {func(g *hindcast.Game) { hindcast.NewKind[struct{ A, B float32 }](g) }, false},
		"another role":  {func(g *hindcast.Game) { hindcast.NewEvent[struct{ A, B int32 }](g) }, false},
		"a server field": {func(g *hindcast.Game) {
			hindcast.NewKind[struct {
				A, B int32
				C    int `net:"server"`
			}](g)
		}, true},
	} {
		if same := fingerprint(c.declare) == plain; same != c.same {
			t.Errorf("with %s, that it is the same is %t", name, same)
		}
	}
}
