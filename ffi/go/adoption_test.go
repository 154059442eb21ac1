//go:build linux

package holecopy

import (
	"encoding/json"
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
	stream, err := ExtentsWith(background, "copy", nil, &ExtentsOptions{SourceRoot: root})
	Equal(t, len(collect(t, stream, err)) > 0, true)
	for text, err := range map[string]error{
		"DestinationRoot": only(CopyFile(background, "disk", "../copy", options)),
		"SourceRoot":      only(CopyFile(background, "../base", "other", options)),
		"../source":       only(ExtentsWith(background, "../source", nil, &ExtentsOptions{SourceRoot: root})),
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
	same := func(got []byte, words ...string) {
		t.Helper()
		want, err := exec.Command("holecopy", append(words, "--json", "--workers=1")...).Output()
		Must(t, err)
		elapsed := regexp.MustCompile(`"elapsed":[0-9.e-]+`)
		Equal(t, elapsed.ReplaceAllString(string(got)+"\n", ""), elapsed.ReplaceAllString(string(want), ""))
		Equal(t, json.Valid(got), true)
	}
	copied, _ := CopyFile(background, source, dir.Path("a"), &CopyOptions{Workers: 1, Digest: true})
	same(copied.JSON(), "copy", "--digest", source, dir.Path("b"))
	tree, _ := CopyTree(background, dir.Path("tree"), dir.Path("c"), &TreeOptions{Workers: 1})
	same(tree.JSON(), "copy", "-r", dir.Path("tree"), dir.Path("d"))
	merge, _ := Merge(background, base, []Diff{{Path: source}}, dir.Path("e"), &MergeOptions{Workers: 1})
	same(merge.JSON(), "merge", base, source, "-o", dir.Path("f"))

	Equal(t, string(valueJSON(2*time.Second))+string(valueJSON(time.Millisecond)), "2.00.001")
	Equal(t, string(FallbackNoMap.JSON()), `"no_map"`)
	plain, err := json.Marshal(MapSummary{AccuracyExact, 2})
	Must(t, err)
	Equal(t, string(plain), `{"Accuracy":1,"Runs":2}`)
}
