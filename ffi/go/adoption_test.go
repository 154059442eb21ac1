//go:build linux

package holecopy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
	"time"

	. "holecopy/internal/fixture"
)

func TestItIsAvailableInTheCommandsVersion(t *testing.T) {
	Must(t, Available())
	Equal(t, Version(), commandVersion)
}

func TestRootsConfinePaths(t *testing.T) {
	dir, _, _ := furnished(t)
	dir.Put("tenant/disk", sparse)
	root := dir.Open("tenant", os.O_RDONLY)
	options := &CopyOptions{SourceRoot: root, DestinationRoot: root}
	Must(t, only(CopyFile(background, "disk", "copy", options)))
	dir.Holds("tenant/copy", sparse)
	stream, err := Extents(background, "copy", nil, &ExtentsOptions{SourceRoot: root})
	Equal(t, len(collect(t, stream, err)) > 0, true)
	for text, err := range map[string]error{
		"DestinationRoot": only(CopyFile(background, "disk", "../copy", options)),
		"SourceRoot":      only(CopyFile(background, "../base", "other", options)),
		"../source":       only(Extents(background, "../source", nil, &ExtentsOptions{SourceRoot: root})),
	} {
		fails(t, err, KindPermissionDenied, syscall.EXDEV, text)
	}
	Must(t, root.Close())
	fails(t, only(CopyFile(background, "disk", "other", options)), KindInvalidArgument, fs.ErrClosed, "Root")
	dir.Lists("", "base source tenant")
}

func TestAPathThroughProcMeansTheCallersFile(t *testing.T) {
	dir, _, _ := furnished(t)
	fd := dir.Open("source", os.O_RDONLY).Fd()
	for _, own := range []string{"/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/"} {
		Must(t, only(CopyFile(background, fmt.Sprint(own, fd), dir.Path("copy"), &CopyOptions{Overwrite: true})))
		dir.Holds("copy", sparse)
	}
}

func TestJSONIsTheCommands(t *testing.T) {
	dir, source, base := furnished(t)
	dir.Put("tree/file", sparse)
	same := func(report any, words ...string) {
		t.Helper()
		got, err := json.Marshal(report)
		Must(t, err)
		want, err := exec.Command("holecopy", append(words, "--json", "--workers=1")...).Output()
		Must(t, err)
		elapsed := regexp.MustCompile(`"elapsed":[0-9.e-]+`)
		Equal(t, elapsed.ReplaceAllString(string(got)+"\n", ""), elapsed.ReplaceAllString(string(want), ""))
		Equal(t, json.Valid(got), true)
	}
	copied, _ := CopyFile(background, source, dir.Path("a"), &CopyOptions{Workers: 1, Digest: true})
	same(copied, "copy", "--digest", source, dir.Path("b"))
	tree, _ := CopyTree(background, dir.Path("tree"), dir.Path("c"), &TreeOptions{Workers: 1})
	same(tree, "copy", "-r", dir.Path("tree"), dir.Path("d"))
	merge, _ := Merge(background, base, []Diff{{Path: source}}, dir.Path("e"), &MergeOptions{Workers: 1})
	same(merge, "merge", base, source, "-o", dir.Path("f"))

	Equal(t, string(valueJSON(2*time.Second))+string(valueJSON(time.Millisecond)), "2.00.001")
	Equal(t, string(valueJSON(FallbackNoMap)), `"no_map"`)
}

func TestAReportComesBackFromItsJSON(t *testing.T) {
	text := `{"map":{"accuracy":"exact","runs":2,"elapsed":0.25},"usage":{"length":9,"allocated":0,"shared":0}}`
	var reports struct {
		Map   MapReport   `json:"map"`
		Usage UsageReport `json:"usage"`
	}
	Must(t, json.Unmarshal([]byte(text), &reports))
	Equal(t, reports.Map, MapReport{AccuracyExact, 2, time.Second / 4})
	Equal(t, reports.Usage, UsageReport{Length: 9, HasShared: true})
	again, err := json.Marshal(reports)
	Must(t, err)
	Equal(t, string(again), text)
	Equal(t, errors.As(json.Unmarshal([]byte(`{"accuracy":"fair"}`), &reports.Map), new(*Error)), true)
}
