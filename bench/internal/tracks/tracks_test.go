package tracks

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const (
	header = "tick,id,x,y,z,yaw,pitch\n"
	plain  = header + "0,1,1.5,2,3,90,-45\n0,2,0,0,0,0,0\n3,1,-0.125,2,3,359.9999,0\n"
)

func zipped(text string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	_, _ = z.Write([]byte(text))
	_ = z.Close()
	return b.String()
}

func TestEverySpellingGivesTheSameFrames(t *testing.T) {
	want := []Frame{
		{0, []Sample{{1, 1.5, 2, 3, 90, -45}, {ID: 2}}},
		{3, []Sample{{1, -0.125, 2, 3, 359.9999, 0}}},
	}
	for name, text := range map[string]string{
		"plain":       plain,
		"gzip":        zipped(plain),
		"windows":     "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"utf-16":      "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		"cr":          strings.ReplaceAll(plain, "\n", "\r"),
		"joined":      strings.Replace(plain, "\n3,", "\n# the second half\n"+header+"3,", 1),
		"semicolons":  strings.ReplaceAll(plain, ",", "; "),
		"commas":      strings.NewReplacer(",", ";", ".", ",", "-", "\u2212").Replace(plain),
		"tabs":        strings.ReplaceAll(plain, ",", "\t"),
		"title":       "A \"match\n\n" + plain + ",,,,,,\n",
		"other order": "Pitch,yaw,note,z,y,x,ID,tick\n0,359.9999,,3,2,-0.125,1,3\n0,0,a,0,0,0,2,0\n-45,90,b,3,2,1.5,1,0",
	} {
		if got, err := Read(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestStepsLieOnTheGrids(t *testing.T) {
	got := Sample{X: -0.125, Y: 2, Z: 1.5, Yaw: 359.9999, Pitch: -45}.Steps()
	if want := [5]int64{-1, 16, 12, 0, -8192}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestErrorsNameTheFileAndTheCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bad.csv")
	for text, want := range map[string]string{
		"":                                 "lacks tick, id",
		"tick,id,x,y,z,yaw\n":              "lacks pitch;",
		"x," + header:                      "names x twice",
		header:                             "no rows",
		header + "0,1,1,2,3,4\n":           "line 2: 6 of the header's 7 cells",
		header + "0,1,1,5,2,3,4,5\n":       "line 2: 8 cells",
		header + "\n0,1,NaN,2,3,4,5\n":     `line 3: x is "NaN"`,
		header + "0,1,\"1,125\",2,3,4,5\n": `line 2: "1,125" could have decimals or thousands`,
		header + "0.5,1,1,2,3,4,5\n":       `tick is "0.5"`,
		header + "0,-1,1,2,3,4,5\n":        `id is "-1"`,
		plain + "0,1,1,2,3,4,5\n":          "id 1 has two rows at tick 0",
		zipped(plain)[:len(plain)/2]:       "unexpected EOF",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(plain)
	f.Add(zipped(plain))
	f.Fuzz(func(t *testing.T, text string) {
		frames, err := Read(strings.NewReader(text))
		if (err == nil) != (len(frames) > 0) {
			t.Fatalf("%d frames with error %v", len(frames), err)
		}
	})
}
