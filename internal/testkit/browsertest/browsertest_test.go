package browsertest

import (
	"bytes"
	"testing"
	"time"
)

func TestPageHasWebGL2AndReportsErrors(t *testing.T) {
	p := Open(t, `data:text/html,<script>console.log("fine"); console.error("bad"); Promise.reject("worse")</script>`)
	if !Eval[bool](p, `!!document.createElement("canvas").getContext("webgl2")`) {
		t.Error("no WebGL2")
	}
	if !bytes.HasPrefix(p.Screenshot("blank"), []byte("\x89PNG")) {
		t.Error("the screenshot is no PNG")
	}
	for end := time.Now().Add(patience); len(p.Exceptions()) == 0 && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	if len(p.Errors()) != 2 || len(p.Exceptions()) != 1 {
		t.Errorf("errors %q, exceptions %q", p.Errors(), p.Exceptions())
	}
}
