package frontbuild

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheRulesAreFoundInTheToolsSource(t *testing.T) {
	packages := map[string]goPackage{library + "/cli": {name: "cli"}, "example.com/a/rules/v2": {name: "rules"}, "time": {name: "time"}}
	for rules, want := range map[string]string{
		"rules.Game":              `import rules "example.com/a/rules/v2"`,
		"other.New(2, true).Game": `import other "example.com/a/other"`,
		"rules.New(rules.Options{Round: time.Minute})": `import time "time"`,
		"game":             "main.go:3:23: the Rules depend on game",
		"rules.New(teams)": "the Rules depend on teams",
	} {
		root := t.TempDir()
		path := filepath.Join(root, "main.go")
		source := `package main; import (c "` + library + `/cli"; "example.com/a/rules/v2"; other "example.com/a/other"; "time")
var _ = []other.Game{{Rules: 1}, other.Game{Rules: 2}}
var _ = c.Game{Rules: ` + rules + "}"
		if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
			t.Fatal(err)
		}
		mains, err := mainsIn(root, path, packages)
		switch {
		case err != nil && !strings.Contains(err.Error(), want):
			t.Errorf("%s: %v", rules, err)
		case err == nil && (len(mains) != 1 || !strings.Contains(mains[0].Source, want) || !strings.Contains(mains[0].Source, "Export("+rules+")")):
			t.Errorf("%s gives %v", rules, mains)
		}
	}
}

func TestEachToolOfThisModuleIsRead(t *testing.T) {
	root, _ := filepath.Abs("../../..")
	main, err := WriteMain(t.Context(), root, library+"/internal/testkit/zoo/tool")
	if err != nil || main.Package != "./internal/testkit/zoo/tool/hindcast-front" || !strings.Contains(main.Source, "Export(zoo.Game)") {
		t.Errorf("the zoo gives %v, %v", main, err)
	}
	for _, tool := range []string{"/examples/ball", "/examples/minimal"} {
		if _, err := WriteMain(t.Context(), root, library+tool); err == nil || !strings.Contains(err.Error(), "FrontMain") {
			t.Errorf("%s, whose rules are in its main package, gives %v", tool, err)
		}
	}
}
