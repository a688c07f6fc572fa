// What the bindings of every game need. It keeps to C# 7 and .NET Standard 2.0, with no unsafe code, reflection
// or callbacks, for Unity's and Godot's sake. The inside of this namespace goes into the game's.
namespace Runtime
{
	using System;
	using System.Collections;
	using System.Collections.Generic;
	using System.Runtime.CompilerServices;
	using System.Runtime.InteropServices;
	using System.Text;

	/// <summary>Why a call failed.</summary>
	public enum ErrorCode
	{
		// codes
	}

	/// <summary>What every call throws.</summary>
	public sealed class HindcastException : Exception
	{
		public readonly ErrorCode Code;

		internal HindcastException(ErrorCode code, string message) : base(message) { Code = code; }
	}

	/// <summary>
	/// A list. One that a client returns is lent, and the next Frame takes it back: to keep it, call ToArray, and do
	/// the same for the slices in its elements. Any array converts to one.
	/// </summary>
	public struct Slice<T> : IReadOnlyList<T>
	{
		internal readonly T[] Items;
		internal readonly int Start;

		public Slice(T[] items, int start, int count)
		{
			if (start < 0 || count < 0 || count > (items?.Length ?? 0) - start) throw new ArgumentOutOfRangeException(nameof(count));
			Items = items;
			Start = start;
			Count = count;
		}

		public static implicit operator Slice<T>(T[] items) => new Slice<T>(items, 0, items?.Length ?? 0);

		public int Count { get; }

		public ref T this[int index]
		{
			get
			{
				if (index < 0 || index >= Count) throw new ArgumentOutOfRangeException(nameof(index));
				return ref Items[Start + index];
			}
		}

		T IReadOnlyList<T>.this[int index] => this[index];

		public T[] ToArray()
		{
			var copy = new T[Count];
			if (Count > 0) Array.Copy(Items, Start, copy, 0, Count);
			return copy;
		}

		public Enumerator GetEnumerator() => new Enumerator(this);

		IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

		IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

		public struct Enumerator : IEnumerator<T>
		{
			readonly T[] items;
			readonly int start, end;
			int index;

			internal Enumerator(Slice<T> slice)
			{
				items = slice.Items;
				start = slice.Start;
				end = start + slice.Count;
				index = start - 1;
			}

			public ref T Current => ref items[index];

			T IEnumerator<T>.Current => items[index];

			object IEnumerator.Current => items[index];

			public bool MoveNext() => ++index < end;

			public void Reset() => index = start - 1;

			public void Dispose() { }
		}
	}

	static class Native
	{
		[DllImport(Codec.Library, EntryPoint = "hindcast_call", CallingConvention = CallingConvention.Cdecl)]
		internal static extern int Call(uint fingerprint, uint client, uint call, byte[] args, UIntPtr argsSize, [Out] long[] result, ref UIntPtr resultSize);

		[DllImport(Codec.Library, EntryPoint = "hindcast_error", CallingConvention = CallingConvention.Cdecl)]
		static extern IntPtr Error();

		internal static string LastError()
		{
			var bytes = new List<byte>();
			for (IntPtr text = Error(); Marshal.ReadByte(text, bytes.Count) != 0;) bytes.Add(Marshal.ReadByte(text, bytes.Count));
			return Encoding.UTF8.GetString(bytes.ToArray());
		}
	}

	// One client's handle, and the memory of its calls.
	sealed class Connection
	{
		readonly FlatWriter writer = new FlatWriter();
		readonly FlatReader reader = new FlatReader();
		bool closed;

		internal uint Handle { get; set; }

		internal FlatWriter Begin(int size) => writer.Reset(size);

		internal FlatReader Call(uint call)
		{
			while (true)
			{
				var size = (UIntPtr)(8 * (uint)reader.Words.Length);
				var code = (ErrorCode)Native.Call(Codec.Fingerprint, Handle, call, writer.Memory, (UIntPtr)(uint)writer.Size, reader.Words, ref size);
				if (code == 0) return reader;
				if (code != ErrorCode.ShortBuffer) throw new HindcastException(code, Native.LastError());
				reader.Words = new long[size.ToUInt32() / 6 + 1]; // which is a third more than is needed
			}
		}

		internal void Close(uint call)
		{
			if (closed) return;
			closed = true;
			Call(call);
		}
	}

	sealed class FlatReader
	{
		// A pool that has grown to so many elements is replaced when it is full, so that reads with no Frame between them are bounded.
		const int LargestPool = 1 << 20;

		// No value lies across two words, and an array of words is much faster to read than one of bytes.
		internal long[] Words = new long[512];

		// There is one for each type of list, and a last for bytes.
		readonly Array[] pools = new Array[Codec.Pools + 1];
		readonly int[] lent = new int[Codec.Pools + 1];
		readonly FlatTexts texts = new FlatTexts();

		[MethodImpl(MethodImplOptions.AggressiveInlining)]
		long Bits(int at) => Words[at >> 3] >> (8 * (at & 7));

		internal bool Bool(int at) => Uint8(at) != 0;
		internal sbyte Int8(int at) => unchecked((sbyte)Bits(at));
		internal short Int16(int at) => unchecked((short)Bits(at));
		internal int Int32(int at) => unchecked((int)Bits(at));
		internal long Int64(int at) => Words[at >> 3];
		internal byte Uint8(int at) => unchecked((byte)Bits(at));
		internal ushort Uint16(int at) => unchecked((ushort)Bits(at));
		internal uint Uint32(int at) => unchecked((uint)Bits(at));
		internal ulong Uint64(int at) => unchecked((ulong)Words[at >> 3]);
		internal float Float32(int at) => new FloatBits { Bits = Uint32(at) }.Number;
		internal double Float64(int at) => BitConverter.Int64BitsToDouble(Words[at >> 3]);
		internal int First(int at) => (int)Int64(at);
		internal int Count(int at) => (int)Int64(at + 8);
		internal string Text(int at) => texts.Get(Words, First(at) >> 3, Count(at));

		internal Slice<byte> Bytes(int at)
		{
			var list = Lend<byte>(Codec.Pools, Count(at));
			if (list.Count > 0) Buffer.BlockCopy(Words, First(at), list.Items, list.Start, list.Count);
			return list;
		}

		internal Slice<T> Lend<T>(int pool, int count)
		{
			var items = (T[])pools[pool];
			int length = items?.Length ?? 0;
			if (count > length - lent[pool])
			{
				pools[pool] = items = new T[Math.Max(count, Math.Min(2 * (length + count), LargestPool))];
				lent[pool] = 0;
			}
			lent[pool] += count;
			return new Slice<T>(items, lent[pool] - count, count);
		}

		internal void TakeSlicesBack() => Array.Clear(lent, 0, lent.Length);
	}

	// Remembers strings by their bytes, so that the same one in every frame makes no garbage.
	sealed class FlatTexts
	{
		const int MostWords = 1 << 18;

		sealed class Known
		{
			internal int Size;
			internal long[] Words;
			internal string Value;
			internal Known Next;
		}

		readonly Known[] buckets = new Known[1 << 13];
		int wordsKept;

		// Zeros follow a text up to the end of a word.
		internal string Get(long[] words, int first, int size)
		{
			if (size == 0) return "";
			int count = (size + 7) >> 3;
			long hash = 0;
			for (int i = 0; i < count; i++) hash = unchecked((hash ^ (hash >> 29) ^ words[first + i]) * 0x5851f42d4c957f2d);
			int bucket = (int)(hash >> 51) & (buckets.Length - 1);
			for (Known known = buckets[bucket]; known != null; known = known.Next)
			{
				int same = 0;
				while (known.Size == size && same < count && known.Words[same] == words[first + same]) same++;
				if (same == count) return known.Value;
			}
			return Add(bucket, words, first, size);
		}

		string Add(int bucket, long[] words, int first, int size)
		{
			var bytes = new byte[size];
			Buffer.BlockCopy(words, 8 * first, bytes, 0, size);
			var made = new Known { Size = size, Words = new long[(size + 7) >> 3], Value = Encoding.UTF8.GetString(bytes) };
			Array.Copy(words, first, made.Words, 0, made.Words.Length);
			wordsKept += made.Words.Length + 4;
			if (wordsKept > MostWords)
			{
				Array.Clear(buckets, 0, buckets.Length);
				wordsKept = 0;
			}
			made.Next = buckets[bucket];
			buckets[bucket] = made;
			return made.Value;
		}
	}

	[StructLayout(LayoutKind.Explicit)]
	struct FloatBits
	{
		[FieldOffset(0)] internal float Number;
		[FieldOffset(0)] internal uint Bits;
	}

	sealed class FlatWriter
	{
		internal byte[] Memory = new byte[256];
		internal int Size;

		internal FlatWriter Reset(int size)
		{
			Size = 0;
			Reserve(size);
			return this;
		}

		int Reserve(int size)
		{
			int at = Size;
			Size = checked(at + size + 7) & ~7;
			if (Size > Memory.Length) Array.Resize(ref Memory, Math.Max(Size, 2 * Memory.Length));
			Array.Clear(Memory, at, Size - at);
			return at;
		}

		void Put(int at, int size, long bits)
		{
			for (int i = 0; i < size; i++) Memory[at + i] = unchecked((byte)(bits >> (8 * i)));
		}

		internal void Bool(int at, bool value) => Put(at, 1, value ? 1 : 0);
		internal void Int8(int at, sbyte value) => Put(at, 1, value);
		internal void Int16(int at, short value) => Put(at, 2, value);
		internal void Int32(int at, int value) => Put(at, 4, value);
		internal void Int64(int at, long value) => Put(at, 8, value);
		internal void Uint8(int at, byte value) => Put(at, 1, value);
		internal void Uint16(int at, ushort value) => Put(at, 2, value);
		internal void Uint32(int at, uint value) => Put(at, 4, value);
		internal void Uint64(int at, ulong value) => Put(at, 8, unchecked((long)value));
		internal void Float32(int at, float value) => Put(at, 4, new FloatBits { Number = value }.Bits);
		internal void Float64(int at, double value) => Put(at, 8, BitConverter.DoubleToInt64Bits(value));

		// Makes room for a list's elements, and returns where the first goes.
		internal int List(int at, int count, int elementSize)
		{
			int first = Reserve(checked(count * elementSize));
			Put(at, 8, first);
			Put(at + 8, 8, count);
			return first;
		}

		internal void Bytes(int at, Slice<byte> value)
		{
			int first = List(at, value.Count, 1);
			if (value.Count > 0) Buffer.BlockCopy(value.Items, value.Start, Memory, first, value.Count);
		}

		internal void Text(int at, string value)
		{
			if (string.IsNullOrEmpty(value)) return;
			int first = List(at, Encoding.UTF8.GetByteCount(value), 1);
			Encoding.UTF8.GetBytes(value, 0, value.Length, Memory, first);
		}

		internal static void CheckLength(int length, int most, string what)
		{
			if (length > most) throw new HindcastException(ErrorCode.TooLong, $"{what} is too long: it has {length} elements, and the limit is {most}");
		}
	}
}
