// A player in C# for the game that "hindcast new duel" writes. It flies in circles and shoots at the
// nearest ship, until it has landed three hits or its time is up. docs/front-ends.md says how to build it.
//
//     Player [SERVER [LINK [SECONDS]]]

using System;
using System.Linq;
using System.Threading;
using Duel;

sealed class Pilot
{
	readonly Client client;
	FrameInfo frame;
	double flown;
	int shots, hits;

	Pilot(Client client) { this.client = client; }

	static int Main(string[] args)
	{
		var options = new ConnectOptions { Server = args.ElementAtOrDefault(0), Link = args.ElementAtOrDefault(1), Name = "C#" };
		try
		{
			using (var client = Client.Connect(options))
			{
				new Pilot(client).Play(args.Length > 2 ? double.Parse(args[2]) : 30);
			}
			return 0;
		}
		catch (Exception e) when (e is HindcastException || e is OperationCanceledException)
		{
			Console.Error.WriteLine(e.Message);
			return 1;
		}
	}

	double Seconds => frame.Now * frame.Dt;

	PlayerEntity? Mine => client.Player.OwnedBy(frame.Me);

	void Play(double length)
	{
		do NextFrame(); while (Mine == null);

		Vec2 here = Mine.Value.Value.Pos;
		for (double end = Seconds + length; Seconds < end && hits < 3; NextFrame())
		{
			Vec2 before = here;
			here = Mine?.Value.Pos ?? here;
			flown += Distance(before, here);
			Steer(here);
		}

		client.Report(new Controls());
		for (double end = Seconds + 2; Seconds < end;) NextFrame();
		PrintResults();
	}

	// Waits as a display would, and reads the next frame. In an engine this is the start of Update or _Process.
	void NextFrame()
	{
		Thread.Sleep(16);
		frame = client.Frame();
		if (frame.State == ClientState.Closed) throw new OperationCanceledException(client.Status().Message);
		foreach (var shot in client.Shot.All())
		{
			if (shot.Value.By == frame.Me) shots++;
		}
		foreach (var verdict in client.Hit.Verdicts())
		{
			if (verdict.Status == EventStatus.Confirmed) hits++;
		}
	}

	void Steer(Vec2 here)
	{
		double nearest = double.PositiveInfinity;
		foreach (var ship in client.Player.All())
		{
			Vec2 there = ship.Value.Pos;
			if (ship.Owner == frame.Me || ship.Value.Health == 0 || Distance(here, there) >= nearest) continue;
			nearest = Distance(here, there);
			client.Face(Math.Atan2(there.Y - here.Y, there.X - here.X) * 180 / Math.PI, 0);
		}
		client.Report(new Controls { Move = new Vec2 { X = Math.Cos(2 * Seconds), Y = Math.Sin(2 * Seconds) }, Fire = true });
	}

	static double Distance(Vec2 a, Vec2 b) => Math.Sqrt((a.X - b.X) * (a.X - b.X) + (a.Y - b.Y) * (a.Y - b.Y));

	void PrintResults()
	{
		var stats = client.Stats();
		Console.WriteLine($"flew {flown:F1} m, fired {shots} shots, landed {hits} hits, with {stats.Corrections} corrections at {stats.RoundTripMs:F0} ms");
		foreach (var ship in client.Player.All())
		{
			var p = ship.Value;
			Console.WriteLine($"ship {ship.Id} of {ship.Owner} at {p.Pos.X:G17} {p.Pos.Y:G17} facing {p.Aim.Yaw:G17} health {p.Health} name {p.Name}");
		}
	}
}
