//go:build !js

package netsim

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// Every one of these is the same four probes, of which the third is lost.
var sameTrace = map[string]string{
	"clean":          "t_ms,rtt_ms\n0,20\n1000,1250\n2000,\n3000,31\n",
	"decimal commas": "sep=;\nT_MS;RTT_MS\n0,000;20,000\n1000,000;1250,000\n2000,000;\n3000,000;31,000",
	"quoted commas":  "t_ms,rtt_ms\n\"0,0\",\"20,0\"\n1000,1250\n2000,\"\"\n3000,31\n",
	"thousands":      "t_ms;rtt_ms\n0;20,0\n1.000;1.250,0\n2.000;\n3 000;31\n",
	"pasted":         "```csv\nt_ms,rtt_ms\n(ms),(ms)\n0,20\n# a note, here\n1000,1250\n2000,\n3000,31\n```\n",
	"tabs":           "t_ms\trtt_ms\n0\t20\n1000\t1250\n2000\n3000\t31\n",
	"aligned":        "  t_ms  rtt_ms\n     0      20\n  1000    1250\n  2000\n  3000      31\n",
	"index column":   "\tt_ms\trtt_ms\n0\t0\t20\n1\t1000\t1250\n2\t2000\t\n3\t3000\t31\n",
	"spreadsheet": "My \"home\" link,,\n\nnote,RTT (ms),t (ms)\n\"two\nlines\",20 ms,1700000000000\n,,\n" +
		",1250,1700000001000\n\nnote,RTT (ms),t (ms)\nx,NA,1700000002000\n, 31 ,1700000003000\n",
	"linux": `$ ping -c4 host
ping: Warning: source address might be selected on device other than: eth0
PING host (192.0.2.1) 56(84) bytes of data.
64 bytes from host (192.0.2.1): icmp_seq=1 ttl=57 time=20.0 ms
64 bytes from host (192.0.2.1): icmp_seq=1 ttl=57 time=99.0 ms (DUP!)
64 bytes from host (192.0.2.1): icmp_seq=2 ttl=57 time=1250 ms
From 192.0.2.9 icmp_seq=3 Destination Host Unreachable
64 bytes from host (192.0.2.1): icmp_seq=4 ttl=57 time=31.0 ms
^C
--- host ping statistics ---
4 packets transmitted, 3 received, +1 duplicates, +1 errors, 25% packet loss, time 3004ms
rtt min/avg/max/mdev = 20.000/350.000/1250.000/520.493 ms, pipe 2
`,
	"linux -D -O, wrapping": `[1700000000.020100] 64 bytes from 192.0.2.1: icmp_seq=65534 ttl=57 time=20.0 ms
[1700000002.003000] no answer yet for icmp_seq=65535
[1700000002.251600] 64 bytes from 192.0.2.1: icmp_seq=65535 ttl=57 time=1250 ms
[1700000003.035500] 64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=31.0 ms
`,
	"macos": `PING host (192.0.2.1): 56 data bytes
64 bytes from 192.0.2.1: icmp_seq=0 ttl=57 time=20.000 ms
Request timeout for icmp_seq 1
64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=1250.000 ms
ping: sendto: No route to host
Request timeout for icmp_seq 2
64 bytes from 192.0.2.1: icmp_seq=3 ttl=57 time=31.000 ms

--- host ping statistics ---
4 packets transmitted, 3 packets received, 25.0% packet loss
round-trip min/avg/max/stddev = 20.000/433.667/1250.000/577.252 ms
`,
	"two runs, the first ending in a loss": `PING host (192.0.2.1) 56(84) bytes of data.
64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=20,0 ms
64 bytes from 192.0.2.1: icmp_seq=2 ttl=57 time=1250 ms
3 packets transmitted, 2 received, 33% packet loss, time 2002ms
PING host (192.0.2.1) 56(84) bytes of data.
64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=31,0 ms
`,
	"coloured": "\x1b[?2004lPING h (::1) 56 data bytes\nicmp_seq=\x1b[33m1\x1b[0m time=\x1b[1;32m20.0\x1b[0m ms\nicmp_seq=2 time=1250 ms\n" +
		"\x1b[32m3 packets transmitted, 2 received, 33% packet loss\x1b[0m\nPING h (::1) 56 data bytes\nicmp_seq=1 time=31.0 ms\n",
	"busybox": "PING h (::1): 56 data bytes\n64 bytes from ::1: seq=0 ttl=64 time=20.000 ms\n64 bytes from ::1: seq=1 ttl=64 time=1250.000 ms\n" +
		"64 bytes from ::1: seq=3 ttl=64 time=31.000 ms\n",
	"french windows": "Envoi d'une requ\x88te 'Ping'  192.0.2.1 avec 32 octets de donn\x82es\xff:\n" +
		"R\x82ponse de 192.0.2.1\xff: octets=32 temps=20 ms TTL=57\nR\x82ponse de 192.0.2.1\xff: octets=32 temps=1250 ms TTL=57\n" +
		"R\x82ponse de 192.0.2.9\xff: Impossible de joindre l'h\x93te de destination.\nR\x82ponse de 192.0.2.1\xff: octets=32 temps=31 ms TTL=57\n\n" +
		"Statistiques Ping pour 192.0.2.1:\n    Paquets\xff: envoy\x82s = 4, re\x87us = 4, perdus = 0 (perte 0%),\n",
	"windows": `
Pinging host [192.0.2.1] with 32 bytes of data:
Reply from 192.0.2.1: bytes=32 time=20ms TTL=57
Reply from 192.0.2.1: bytes=32 time=1250ms TTL=57
Request timed out.
Reply from 2001:db8::1: time=31ms

Ping statistics for 192.0.2.1:
    Packets: Sent = 4, Received = 3, Lost = 1 (25% loss),
Approximate round trip times in milli-seconds:
    Minimum = 20ms, Maximum = 1250ms, Average = 433ms
Control-C
`,
	"chinese linux": "PING 192.0.2.1 (192.0.2.1) 56(84) 字节的数据。\n64 字节，来自 192.0.2.1: icmp_seq=1 ttl=64 时间=20.0 毫秒\n" +
		"64 字节，来自 192.0.2.1: icmp_seq=2 ttl=64 时间=1250 毫秒\n来自 192.0.2.9 icmp_seq=3 目标主机不可达\n" +
		"64 字节，来自 192.0.2.1: icmp_seq=4 ttl=64 时间=31.0 毫秒\n",
	"dated japanese runs, the first ending in a loss": "Jan 01 10:00:00 PING h (192.0.2.1) 56(84) バイトのデータ\n" +
		"Jan 01 10:00:00 64 バイト応答 送信元 192.0.2.1: icmp_seq=1 ttl=64 時間=20.0ミリ秒\n" +
		"Jan 01 10:00:02 64 バイト応答 送信元 192.0.2.1: icmp_seq=2 ttl=64 時間=1250ミリ秒\n" +
		"Jan 01 10:00:03 送信パケット数 3, 受信パケット数 2, パケット損失 33.3333%, 時間 2002ミリ秒\n" +
		"2030-01-01 11:00:00 PING h (192.0.2.1) 56(84) バイトのデータ\n" +
		"2030-01-01 11:00:00 64 バイト応答 送信元 192.0.2.1: icmp_seq=1 ttl=64 時間=31.0ミリ秒\n",
	"windows in a code page, two runs": "C:\\>ping ::1\n\x8e\xa1 ::1 \xe1 32 \xa1\xa0:\n\x8e\xe2 ::1: \xa1\xa0=32 \xa2\xe0=20\xac\xe1 TTL=50\n" +
		"\x8e\xe2 ::1: \xa2\xe0=1250\xac\xe1\n\n\x91\xe2 Ping ::1:\n  \x8f\xa0: \xae = 2, \xaf = 2, \xaf = 0\n  (0% \xaf)\n\x8f\xe0:\n" +
		"  \x8c = 20\xac, \x8c = 1250 \xac, \x91 = 635 \xac\n\nC:\\>ping ::1\n\x8e\xa1 ::1 \xe1 32 \xa1\xa0:\n\x8f\xe0\xa5\xa2.\n\x8e\xe2 ::1: \xa2\xe0=31\xac\xe1\n^C\nC:\\>",
	"german windows": "Antwort von 192.0.2.1: Bytes=32 Zeit=20ms TTL=57\nAntwort von 192.0.2.1: Bytes=32 Zeit=1250ms TTL=57\n" +
		"Zeit\x81berschreitung der Anforderung.\nAntwort von 192.0.2.1: Bytes=32 Zeit=31ms TTL=57\n",
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

// readsAs checks text in every encoding.
func readsAs(t *testing.T, name, text string, want Link) {
	t.Helper()
	wide := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		s, _ := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return s
	}
	for encoding, data := range map[string]string{
		"plain": text, "bom": "\ufeff" + text, "cr": strings.ReplaceAll(text, "\n", "\r"), "gzip": gzipped(text),
		"utf-16le, gzip": gzipped(wide(unicode.LittleEndian, unicode.UseBOM)), "utf-16be": wide(unicode.BigEndian, unicode.UseBOM),
	} {
		if got, err := readTrace(strings.NewReader(data)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s, %s: got %v %v, %v", name, encoding, got.delays, got.capacity, err)
		}
	}
}

func traceOf(period time.Duration, samples ...sample) Link {
	return Link{delays: &delayTrace{samples, period}}
}

func TestEveryFormGivesTheSameTrace(t *testing.T) {
	want := traceOf(4000*ms, sample{0, 20 * ms}, sample{1000 * ms, 1250 * ms}, sample{2000 * ms, lost}, sample{3000 * ms, 31 * ms})
	for name, text := range sameTrace {
		readsAs(t, name, text, want)
	}
}

func TestPingTiming(t *testing.T) {
	readsAs(t, "-D -i 0.2", "PING h (::1) 56 data bytes\n[10.210] icmp_seq=2 time=10 ms\n[10.490] icmp_seq=3 time=90 ms\n[11.010] icmp_seq=4 time=10 ms\n",
		traceOf(1200*ms, sample{0, lost}, sample{200 * ms, 10 * ms}, sample{400 * ms, 90 * ms}, sample{1000 * ms, 10 * ms}))
	readsAs(t, "--apple-time", "09:59:59.900000 icmp_seq=0 time=10 ms\n10:00:00.400000 icmp_seq=1 time=10 ms\n",
		traceOf(1000*ms, sample{0, 10 * ms}, sample{500 * ms, 10 * ms}))
	readsAs(t, "under a millisecond", "Reply from ::1: time<1ms\n", traceOf(1000*ms, sample{0, ms / 2}))
}

func TestMahimahi(t *testing.T) {
	readsAs(t, "mahimahi", "# uplink\n0\n0\n\n 7 \n12", Link{RTT: 40 * ms, capacity: &capacityTrace{[]time.Duration{0, 0, 7 * ms, 12 * ms}}})
}

var badFiles = [][2]string{
	{"\n", "empty"},
	{"\nhello\n", "line 2: \"hello\" starts none"},
	{"0,20\n10,30\n", "header t_ms,rtt_ms"},
	{"PK\x03\x04\x14\x00", "line 1: binary"},
	{"t_ms,rtt_ms\n", "line 1: no rows"},
	{"t_ms,rtt_ms,rtt_ms\n0,1,2\n", "twice"},
	{"t_ms,rtt_ms\n0,\n", "every probe was lost"},
	{"title\nt_ms,rtt_ms\n0,20\n\n10,fast\n", "line 5: rtt_ms \"fast\""},
	{"t_ms;rtt_ms\n0;20,5\n10;-1\n", "line 3: rtt_ms \"-1\""},
	{"t_ms,rtt_ms\n0,inf\n", "line 2: rtt_ms"},
	{"t_ms,rtt_ms\n#REF!,20\n5,20\n", "line 2: t_ms \"#REF!\""},
	{"t_ms,rtt_ms\n,20\n", "line 2: t_ms"},
	{"t_ms,rtt_ms\n10,20\n5,20\n", "line 3: t_ms goes back"},
	{"t_ms,rtt_ms\n0,20,5\n", "line 2: 3 cells"},
	{"t_ms,rtt_ms\n0,20\n10,5,\n", "line 3: 3 cells"},
	{"t_ms,rtt_ms\n0,20\n10\n", "line 3: 1 of"},
	{"t_ms,rtt_ms\n0,20\n10,\"30\n", "line 3: extraneous"},
	{"t_ms,rtt_ms\n0,20\n10,\"1,250\"\n", "line 3: \"1,250\" could have decimals or thousands"},
	{"t_ms;rtt_ms\n0;20\n10;1.250\n", "line 3: \"1.250\" could"},
	{"0\n5\n3\n", "line 3: time goes back"},
	{"0\n5.5\n", "line 2: \"5.5\""},
	{"0\n0\n", "later than 0"},
	{"99999999999999999\n", "line 1: the trace is longer"},
	{"icmp_seq=1 time=5 ms\nicmp_seq=2 time=", "line 2: the reply's time"},
	{"icmp_seq=7 time=5 ms\nicmp_seq=1 time=5 ms\n", "line 2: sequence number 1 goes back"},
	{"icmp_seq=1 time=5 ms\n999999999 packets transmitted, 1 received, 99% lost\n", "line 2: the trace is longer"},
	{"Intet svar.\nSvar fra ::1: tid=5ms\n", "line 1: \"Intet svar.\" may be a lost probe or a note"},
	{"Ping:\nSvar fra ::1: tid=5ms\nOj!\nSvar fra ::1: tid=5ms\nSum:\nA = 2, B = 2, C = 0\n", "line 3: \"Oj!\" may be a lost probe, but"},
	{"t\x00_\x00m\x00s\x00", "UTF-16 with a byte-order mark"},
	{gzipped("0\n5\n")[:15], "gzip"},
}

func TestBadFilesNameTheLineAndCause(t *testing.T) {
	bomb := strings.Repeat(gzipped(strings.Repeat("0", 1<<20)), 1024)
	for _, bad := range append(badFiles, [2]string{bomb, "limit of 64 MiB"}, [2]string{strings.Repeat("x", 1<<17), "line 1: longer"}) {
		if _, err := readTrace(strings.NewReader(bad[0])); err == nil || !strings.Contains(err.Error(), bad[1]) {
			t.Errorf("%.60q gave %v, want an error with %q", bad[0], err, bad[1])
		}
	}
}

func TestParseFindsFilesAndTheirOverrides(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a,b=c")
	plain := filepath.Join(filepath.Dir(path), "Home, 2.txt")
	for _, name := range []string{path, plain} {
		if err := os.WriteFile(name, []byte("1\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if link := mustParse(t, path); link.capacity == nil || link.RTT != 40*ms {
		t.Errorf("got %+v", link)
	}
	if link := mustParse(t, plain+",rtt=0,loss=5%"); link.capacity == nil || link.RTT != 0 || link.Loss != 0.05 {
		t.Errorf("got %+v", link)
	}
}

func FuzzFile(f *testing.F) {
	for _, text := range sameTrace {
		f.Add(text)
	}
	for _, bad := range badFiles {
		f.Add(bad[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if link, err := readTrace(strings.NewReader(text)); err == nil {
			exercise(t, link)
		}
	})
}
