// The zoo's tour in C#, for .NET and for Mono.

using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using System.Runtime.CompilerServices;
using System.Threading;
using Zoo;

static class Tour
{
	[DllImport("zoo_client", EntryPoint = "zoo_read_flock")]
	static extern double ReadInGo();

	static Client client;
	static uint me;

	static void Check(bool fact, [CallerLineNumber] int line = 0)
	{
		if (!fact) throw new Exception($"line {line} is false");
	}

	static void Fails(ErrorCode code, string words, Action call, [CallerLineNumber] int line = 0)
	{
		try { call(); }
		catch (HindcastException e) when (e.Code == code && e.Message.Contains(words)) { return; }
		Check(false, line);
	}

	// Draws frames until one makes something true.
	static void Until(Func<bool> fact, [CallerLineNumber] int line = 0)
	{
		for (var clock = Stopwatch.StartNew(); ; Thread.Sleep(5))
		{
			Check(clock.Elapsed.TotalSeconds < 60, line);
			me = client.Frame().Me;
			if (fact()) return;
		}
	}

	static Keeper Mine => client.Keeper.OwnedBy(me).Value.Value;

	static void CheckSample(Specimen s)
	{
		Check(s.Flag && s.I8 == sbyte.MinValue && s.I16 == short.MinValue && s.I32 == int.MinValue && s.I64 == long.MinValue + 1 && s.Count == -5000000000);
		Check(s.U8 == byte.MaxValue && s.U16 == ushort.MaxValue && s.U32 == uint.MaxValue && s.U64 == ulong.MaxValue - 1 && s.Size == 5000000000);
		Check(s.F32 == 1.5 && s.F64 == -2.25 && s.Stepped == 7.75 && s.Label == "Zoë 🦓" && s.Mood == 3 && s.Wait == 3000000000);
		Check(s.Target == 9223372036854775809 && s.Who == 7 && s.Flat.Y == 2 && s.Solid.Z == 5 && s.Heading == 90);
		Check(s.Gaze.Yaw == 180 && s.Gaze.Pitch == -45 && s.Turn.W == 1 && s.Matrix[0][1] == 2 && s.Matrix[1][2] == -6);
		Check(s.Names.SequenceEqual(new[] { "", "8 bytes!" }) && s.Inner.Depth == 4);
		Check(s.Bytes.SequenceEqual(new byte[] { 0, 255, 7 }) && s.Floats[1] == -8 && s.Flags[1] && s.Triples[1][2] == 6);
		Check(s.Shelves.Count == 2 && s.Shelves[0].Items.Count == 0 && s.Shelves[1].Row == 2);
		Check(s.Shelves[1].Items[1].Name == "fish" && s.Shelves[1].Items[1].Amount == 99);
		Check(s.Pair.First == -1 && s.Pair.Second == 9007199254740993 && s.Client.Text.Bool);
		var k = s.Keywords;
		Check(k.Class == 1 && k.Equals == 12 && k.ToString == 13 && k.GetType == 14 && k.Finalize == 15 && k.Keywords_ == 16 && k.Url2 == 18 && k.Größe == 19);
	}

	static void CheckValues()
	{
		Check(client.StatsSingleton.Get().Motto == "do not feed" && client.Keeper.Get(1) == null);
		Until(() => client.SpecimenKind.All().Count == 1 && client.Hat.OwnedBy(me) != null);
		var specimen = client.SpecimenKind.All()[0].Value;
		CheckSample(specimen);
		Check(client.Keeper.Get(client.Hat.OwnedBy(me).Value.Parent).Value.Owner == me && Mine.Hero.Name == "Ash" && Mine.Hero.Level == 4);
		client.SpecimenRequest.Send(specimen);
		Until(() => client.SpecimenMessage.All().Count == 1);
		CheckSample(client.SpecimenMessage.All()[0]);
		Until(() => client.StatsSingleton.Get().Samples == 1);
	}

	static readonly Controls held = new Controls { Move = new Vec2 { X = 1 }, Fire = true, Emote = "wave" };

	static void CheckInput()
	{
		client.Face(90, -45);
		client.Report(held);
		client.Tap(Button.Hotbar1);
		Until(() => Mine.Pos.X > 0.2);
		Check(Mine.Fired == 1 && Mine.Released == 0 && Mine.Slots == 1 && Mine.Emote == "wave" && Mine.Aim.Yaw == 90 && Mine.Aim.Pitch == -45);

		client.Stow.Do(new Stow { Item = new Item { Name = "hay", Amount = 9 } });
		Until(() => client.Stowed.All().Count == 1);
		var shown = client.Stowed.All()[0];
		Until(() => client.Stowed.Verdicts().Count == 1);
		var verdict = client.Stowed.Verdicts()[0];
		Check(shown.Status == EventStatus.Predicted && shown.Value.Amount == 9 && shown.Was == null);
		Check(verdict.Key == shown.Key && verdict.Status == EventStatus.Confirmed && verdict.Value.Amount == 10 && verdict.Was.Value.Amount == 9);
		Check(Mine.Bag[0].Name == "hay" && client.Uint8Grid.Read(32, 2, 2, 1)[1] == 9 && client.Uint8Grid.Regions()[0].From[0] == 32);
		Check(client.VoxelGrid.Get(1, 2, 5).Height == -9);
	}

	static void CheckTransfer()
	{
		var data = Enumerable.Range(0, 6000).Select(i => (byte)i).ToArray();
		client.Photo.Upload(new Photo { Title = "lion" }, data);
		Until(() => client.Photo.All().Any(p => p.Done && !p.Upload));
		Check(client.Photo.All()[0].Header.Title == "lion" && client.Photo.All()[0].Data.ToArray().SequenceEqual(data));
	}

	static void CheckErrors()
	{
		Fails(ErrorCode.TooLong, "Item.Name", () => client.Stow.Do(new Stow { Item = new Item { Name = "far too long" } }));
		Fails(ErrorCode.OutOfRange, "Item.Amount", () => client.Stow.Do(new Stow { Item = new Item { Amount = 100 } }));
		Fails(ErrorCode.TooLong, "limit is 2", () => client.Report(new Controls { Hotbar = new bool[3] }));
		Fails(ErrorCode.BadArgument, "no button", () => client.Tap((Button)9));
	}

	static double ReadFlock()
	{
		double sum = 0;
		foreach (var sheep in client.Sheep.All()) sum += sheep.Value.Pos.X + sheep.Value.Health + sheep.Value.Name.Length;
		return sum;
	}

	static void WholeFrame()
	{
		client.Turn(1, 0);
		client.Report(held);
		client.Frame();
		client.Stats();
		client.Status();
		client.Keeper.OwnedBy(me);
		client.SpecimenKind.All();
		client.Stowed.All();
		client.Uint8Grid.Read(0, 0, 64, 64);
		ReadFlock();
	}

	static double MicrosecondsEach(Func<double> read)
	{
		var clock = Stopwatch.StartNew();
		for (int i = 0; i < 4; i++)
		{
			client.Frame();
			clock.Start();
			read();
			clock.Stop();
			if (i == 0) clock.Reset();
		}
		return clock.Elapsed.TotalMilliseconds * 1000 / 3;
	}

	static void TimeReads()
	{
		client.Herd.Send(new Herd { Count = 1000 });
		Until(() => client.Sheep.All().Count == 1000);
		Check(ReadFlock() == ReadInGo());
		double ours = 1e9, inGo = 1e9;
		for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < 2;)
		{
			ours = Math.Min(ours, MicrosecondsEach(ReadFlock));
			inGo = Math.Min(inGo, MicrosecondsEach(ReadInGo));
		}
		for (int i = 0; i < 10; i++) WholeFrame();
		long before = GC.GetAllocatedBytesForCurrentThread();
		for (int i = 0; i < 1000; i++) WholeFrame();
		long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
		Console.WriteLine($"1,000 entities: {ours:F0} us, and {inGo:F0} in Go: {ours / inGo:F2} times; {garbage} bytes of garbage in 1,000 frames");
		Check(garbage == 0);

		GC.Collect();
		client.Herd.Send(new Herd());
		int departures = 0;
		Until(() => (departures += client.Sheep.Departures().Count(d => d.Removed)) == 1000);
	}

	static void CheckPanic()
	{
		client.Trip.Do(new Trip());
		Fails(ErrorCode.Panicked, "nil pointer", () => Until(() => false));
		Check(client.Status().State == ClientState.Closed);
		client.Dispose();
		client.Dispose();
		Fails(ErrorCode.StaleHandle, "closed", () => client.Frame());
	}

	// Go handles signals too, and must leave the runtime its own.
	static void CheckNullReference(int[] none)
	{
		try { Check(none.Length < 0); }
		catch (NullReferenceException) { }
	}

	static void Main(string[] args)
	{
		var options = new ConnectOptions { Server = args[0], Link = "rtt=50ms" };
		client = Client.Connect(options, new Hero { Name = "Ash", Level = 4 });
		CheckValues();
		CheckInput();
		CheckTransfer();
		CheckErrors();
		TimeReads();
		CheckNullReference(null);
		CheckPanic();

		// The program must be able to end with a client open.
		client = Client.Connect(options);
		Until(() => me != 0);
	}
}
