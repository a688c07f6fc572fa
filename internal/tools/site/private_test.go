package site

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAPrivatePageNeedsItsPath(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "served "+r.URL.Path) })
	p := NewPrivate(echo)
	for _, c := range []struct {
		path   string
		status int
		shows  string
	}{
		{p.Path() + "recording", http.StatusOK, "served /recording"},
		{strings.TrimSuffix(p.Path(), "/"), http.StatusSeeOther, p.Path()},
		{p.OneTimePath(), http.StatusSeeOther, p.Path()},
		{p.OneTimePath(), http.StatusForbidden, "whole URL"},
		{"/", http.StatusForbidden, "whole URL"},
		{"/recording", http.StatusForbidden, "whole URL"},
		{p.Path()[:10] + "/recording", http.StatusForbidden, "whole URL"},
		{NewPrivate(echo).Path(), http.StatusForbidden, "whole URL"},
	} {
		w := httptest.NewRecorder()
		p.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, c.path, nil))
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.shows) {
			t.Errorf("%s gave %d %q, want %d %q", c.path, w.Code, w.Body, c.status, c.shows)
		}
	}
}
