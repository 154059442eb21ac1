//go:build linux

package holecopy

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	. "holecopy/internal/fixture"
)

const (
	sparse = ".aa.....0......."
	dense  = "bbbbbbbbbbbbbbbb"
	merged = "baabbbbb0bbbbbbb"
)

var background = context.Background()

// furnished has "source", which is also a diff of "base".
func furnished(t testing.TB) (dir Dir, source, base string) {
	dir = New(t)
	return dir, dir.Put("source", sparse), dir.Put("base", dense)
}

func TestCopyFileKeepsHolesAndSaysSo(t *testing.T) {
	dir, source, _ := furnished(t)
	options := CopyOptions{Sparse: SparseAlways, Reflink: ReflinkNever}
	report, err := CopyFile(background, source, dir.Path("copy\xff"), &options)
	Must(t, err)
	dir.Holds("copy\xff", sparse)
	Equal(t, dir.Stat("copy\xff").Blocks*512, 2*Page)
	Equal(t, report.Elapsed > 0, true)
	Equal(t, report, CopyReport{BytesWritten: 2 * Page, HoleBytes: 13 * Page, ZeroBytesSkipped: Page,
		Workers: 1, Elapsed: report.Elapsed, Fallback: FallbackCloneDisabled})
}

func TestModeTakesGoBitsAndUnixBits(t *testing.T) {
	dir, source, _ := furnished(t)
	for mode, want := range map[fs.FileMode]uint32{
		0: 0, 0o4750: 0o4750, fs.ModeSetuid | 0o750: 0o4750, fs.ModeSetgid | fs.ModeSticky | 0o750: 0o3750,
	} {
		_, err := CopyFile(background, source, dir.Path("copy"), &CopyOptions{Mode: mode, HasMode: true, Overwrite: true})
		Must(t, err)
		Equal(t, dir.Stat("copy").Mode&0o7777, want)
	}
}

func TestOpenFilesKeepTheirOffsetsAndBlockingModes(t *testing.T) {
	dir, _, _ := furnished(t)
	files := []*os.File{dir.Open("source", os.O_RDONLY|syscall.O_NONBLOCK), dir.Open("base", os.O_WRONLY)}
	state := func() (all string) {
		for _, file := range files {
			raw, _ := file.SyscallConn()
			Must(t, raw.Control(func(fd uintptr) {
				flags, _, _ := syscall.Syscall(syscall.SYS_FCNTL, fd, syscall.F_GETFL, 0)
				offset, _ := file.Seek(0, io.SeekCurrent)
				all += fmt.Sprintf("%o at %d; ", flags, offset)
			}))
		}
		return all
	}
	_, err := files[0].Seek(5, io.SeekStart)
	Must(t, err)
	before := state()

	_, err = CopyRanges(background, files[0], files[1], []Range{{Page, 0, Page}, {3 * Page, 4 * Page, 2 * Page}}, nil)
	Must(t, err)
	dir.Holds("base", "abbb..bbbbbbbbbb")
	_, err = CopyFD(background, files[0], files[1], nil)
	Must(t, err)
	dir.Holds("base", sparse)
	Equal(t, state(), before)
}

func TestAFileThatIsClosedDuringACallStaysOpenForIt(t *testing.T) {
	dir, _, _ := furnished(t)
	from, to := dir.Open("source", os.O_RDONLY), dir.Open("base", os.O_WRONLY)
	closed := 0
	_, err := CopyFD(background, from, to, &CopyOptions{Progress: func(p Progress) {
		if p.Done == 0 && from.Close() == nil && to.Close() == nil {
			closed++
		}
	}})
	Must(t, err)
	Equal(t, closed, 1)
	dir.Holds("base", sparse)
}

func TestCopyRangesWithinOneFile(t *testing.T) {
	dir := New(t)
	dir.Put("file", "ab..")
	file := dir.Open("file", os.O_RDWR)
	_, err := CopyRanges(background, file, file, []Range{{0, 3 * Page, Page}}, nil)
	Must(t, err)
	dir.Holds("file", "ab.a")
}

func TestMergeLaysDiffsOldestFirst(t *testing.T) {
	dir, source, base := furnished(t)
	diffs := []Diff{{Path: source}, {Path: dir.Put("newer", "..c.............")}}
	report, err := Merge(background, base, diffs, dir.Path("new"), &MergeOptions{Strategy: StrategyGranules, Granule: 4 * Page})
	Must(t, err)
	dir.Holds("new", "bacbbbbb0bbbbbbb")
	dir.Holds("base", dense)
	Equal(t, report, MergeReport{BytesCloned: report.BytesCloned, BytesWritten: report.BytesWritten, HoleBytes: report.HoleBytes,
		ZeroBytesSkipped: report.ZeroBytesSkipped, Workers: report.Workers, Elapsed: report.Elapsed, Fallback: report.Fallback,
		Strategy: StrategyGranules, Rule: RuleRequested,
		Runs: 2, DiffBytes: 3 * Page, RoundedBytes: 8 * Page, Writes: report.Writes, BaseReads: report.BaseReads})
	Equal(t, report.Writes > 0 && report.BaseReads > 0 && report.BytesWritten > 0, true)
}

func TestMergeInPlaceTakesEachKindOfDiff(t *testing.T) {
	dir, source, _ := furnished(t)
	ranges, err := RangesFromBitmap(background, []byte{0b110, 1}, Page, true)
	Must(t, err)
	Equal(t, fmt.Sprint(ranges), fmt.Sprint([]Range{{0, Page, 2 * Page}, {2 * Page, 8 * Page, Page}}))
	Must(t, os.WriteFile(dir.Path("map"), []byte(`[{"start": 0, "length": 4096, "data": true, "offset": 4096},
		{"start": 4096, "length": 61440, "data": false}]`), 0o644))
	for _, c := range []struct {
		diff Diff
		want string
	}{
		{Diff{Path: source}, merged},
		{Diff{Path: dir.Put("packed", "aa0"), Ranges: ranges, HasRanges: true}, merged},
		{Diff{Path: source, HasRanges: true}, dense},
		{Diff{Path: source, MapFile: dir.Path("map")}, "a" + dense[1:]},
	} {
		_, err := MergeInPlace(background, dir.Put("base", dense), []Diff{c.diff}, nil)
		Must(t, err)
		dir.Holds("base", c.want)
	}
}

func TestAnEmptyBitmapHasNoRanges(t *testing.T) {
	ranges, err := RangesFromBitmap(background, nil, Page, false)
	Must(t, err)
	Equal(t, len(ranges), 0)
}

func TestCopyTreeCountsWhatItsFilterLetsThrough(t *testing.T) {
	dir := New(t)
	dir.Put("tree/left/out", "x")
	file := dir.Put("tree/sub/file", sparse)
	for i := 0; i < 4; i++ {
		name := func(kind string) string { return dir.Path(fmt.Sprint("tree/", kind, i)) }
		Must(t, os.Symlink("sub/file", name("link")))
		if i < 3 {
			Must(t, os.Link(file, name("twin")))
		}
		if i < 2 {
			Must(t, syscall.Mkfifo(name("pipe"), 0o644))
		}
	}
	Must(t, syscall.Mknod(dir.Path("tree/socket"), syscall.S_IFSOCK|0o644, 0))
	kinds := map[string]EntryKind{}
	report, err := CopyTree(background, dir.Path("tree"), dir.Path("copy"), &TreeOptions{Workers: 4, Filter: func(entry Entry) bool {
		kinds[entry.Path] = entry.Kind
		return entry.Path != "left"
	}})
	Must(t, err)
	dir.Holds("copy/link0", sparse)
	Equal(t, report, TreeReport{BytesCloned: report.BytesCloned, BytesWritten: report.BytesWritten, HoleBytes: report.HoleBytes,
		MetadataSkipped: report.MetadataSkipped, Workers: report.Workers, Elapsed: report.Elapsed, Fallback: report.Fallback,
		Files: 1, Directories: 2, Symlinks: 4, Hardlinks: 3, FIFOs: 2, Sockets: 1, Excluded: 1})
	Equal(t, fmt.Sprint(kinds["sub"], kinds["sub/file"], kinds["link0"], kinds["pipe0"], kinds["socket"], len(kinds)),
		"directory file symlink fifo socket 13")
}

func collect(t *testing.T, stream *ExtentStream, err error) (all []Extent) {
	t.Helper()
	Must(t, err)
	for stream.Next() {
		all = append(all, stream.Extent())
	}
	Must(t, stream.Err())
	Equal(t, stream.Next(), false)
	return all
}

func TestExtentsStreamsAcrossBatches(t *testing.T) {
	dir := New(t)
	for _, count := range []int{0, 1, extentsPerRead, 2*extentsPerRead + 1} {
		stream, err := Extents(background, dir.Put("comb", strings.Repeat(".x", count)), nil, nil)
		all := collect(t, stream, err)
		Equal(t, len(all), count)
		for i, extent := range all {
			Equal(t, extent, Extent{int64(2*i+1) * Page, Page})
		}
		Equal(t, fmt.Sprint(stream.Accuracy, stream.FileLength, stream.Reason), fmt.Sprint("exact ", 2*count*Page))
	}
}

func TestExtentsFDOutlivesItsFileAndKeepsToItsWindow(t *testing.T) {
	dir, _, _ := furnished(t)
	file := dir.Open("source", os.O_RDONLY)
	withPointers := struct {
		file   *os.File
		window Extent
	}{file, Extent{2 * Page, 6*Page + 1}}
	stream, err := Extents(background, file, &withPointers.window, nil)
	Must(t, file.Close())
	Equal(t, fmt.Sprint(collect(t, stream, err)), fmt.Sprint([]Extent{{2 * Page, Page}, {8 * Page, 1}}))
}

func TestAClosedStreamGivesNoMore(t *testing.T) {
	_, source, _ := furnished(t)
	stream, err := Extents(background, source, nil, nil)
	Must(t, err)
	Equal(t, stream.Next(), true)
	Must(t, stream.Close())
	Must(t, stream.Close())
	Equal(t, stream.Next(), false)
}

func TestABitmapMayLieBesideAGoPointer(t *testing.T) {
	guest := &struct {
		dirty [1]byte
		next  *int
	}{[1]byte{1}, new(int)}
	ranges, err := RangesFromBitmap(background, guest.dirty[:], Page, false)
	Must(t, err)
	Equal(t, len(ranges), 1)
}
