// Runs one scenario through the Go API. ../languages.py describes the protocol.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"holecopy"
)

// A job is a function of the package, and the names of its arguments.
type job struct {
	function  any
	arguments string
}

// dispatch.py adds the code that fills this.
var jobs = map[string]job{}

// The last text for each name, and all of them.
var given, allGiven = map[string]string{}, map[string][]string{}

var diffs []holecopy.Diff
var members []holecopy.Member

// Each open file stays reachable, since the garbage collector would close it.
var files []*os.File

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func numbers(text string) (list []int64) {
	for _, digits := range regexp.MustCompile(`\d+`).FindAllString(text, -1) {
		list = append(list, must(strconv.ParseInt(digits, 10, 64)))
	}
	return list
}

func ranges(text string) (list []holecopy.Range) {
	for n := numbers(text); len(n) > 0; n = n[3:] {
		list = append(list, holecopy.Range{SourceOffset: n[0], DestinationOffset: n[1], Length: n[2]})
	}
	return list
}

func openFile(descriptor string) *os.File {
	files = append(files, os.NewFile(uintptr(numbers(descriptor)[0]), "descriptor"))
	return files[len(files)-1]
}

// stream hides from the package that it is a file.
func stream(path string) io.ReadWriter {
	return struct{ io.ReadWriter }{must(os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666))}
}

func ranged(path string) holecopy.Ranged {
	return holecopy.Ranged{ReaderAt: must(os.Open(path)), Size: must(os.Stat(path)).Size()}
}

// input gives the file that the words describe under this name, or nil.
func input(name string) (it holecopy.Input) {
	if path, ok := given[name]; ok {
		it = path
	} else if descriptor, ok := given[name+".fd"]; ok {
		it = openFile(descriptor)
	} else if path, ok := given[name+".ranged"]; ok {
		it = ranged(path)
	}
	if given[name+".is_archive"] != "" {
		return holecopy.Archive{Source: it, Member: given[name+".member"]}
	}
	return it
}

func snakeCase(name string) string {
	return strings.ToLower(regexp.MustCompile(`([a-z])([A-Z])`).ReplaceAllString(name, "${1}_$2"))
}

func showProgress(progress holecopy.Progress) {
	var total any = "none"
	if progress.HasTotal {
		total = progress.Total
	}
	fmt.Printf("progress=%v:%d:%v:%d\n", progress.Phase, progress.Done, total, progress.Files)
}

func preserve(list string) (set holecopy.Preserve) {
	for _, name := range strings.Split(list, ",") {
		set |= map[string]holecopy.Preserve{
			"none": holecopy.PreserveNone, "mode": holecopy.PreserveMode,
			"owner": holecopy.PreserveOwner, "times": holecopy.PreserveTimes,
			"xattrs": holecopy.PreserveXattrs, "hardlinks": holecopy.PreserveHardlinks,
			"all": holecopy.PreserveAll, "acls": holecopy.PreserveAcls,
			"if_possible": holecopy.PreserveIfPossible,
		}[name]
	}
	return set
}

// set gives a field the value that text spells.
func set(field any, text string) {
	switch field := field.(type) {
	case *bool:
		*field = true
	case *int:
		*field = int(numbers(text)[0])
	case *int64:
		*field = numbers(text)[0]
	case *os.FileMode:
		*field = os.FileMode(numbers(text)[0])
	case *string:
		*field = text
	case *[]holecopy.Range:
		*field = ranges(text)
	case *holecopy.Source:
		*field = text
	case *holecopy.Destination:
		*field = text
	case *func(holecopy.MemberInfo):
		*field = func(it holecopy.MemberInfo) { fmt.Printf("member=%s:%v:%d\n", it.Name, it.Kind, it.Length) }
	case *func(string, []byte):
		*field = func(name string, bytes []byte) { fmt.Printf("bytes=%s:%s\n", name, bytes) }
	case *io.Writer:
		*field = must(os.Create(text))
	case *holecopy.Preserve:
		*field = preserve(text)
	case *func(holecopy.Progress):
		*field = showProgress
	case *func(holecopy.Entry) bool:
		*field = func(entry holecopy.Entry) bool {
			fmt.Printf("entry=%s:%v\n", entry.Path, entry.Kind)
			return entry.Path != text
		}
	case *func(*holecopy.Error) holecopy.ErrorAction:
		*field = func(err *holecopy.Error) (action holecopy.ErrorAction) {
			fmt.Printf("asked=%s:%v\n", err.Entry, err.Kind)
			set(&action, text)
			return action
		}
	default:
		for enum := reflect.ValueOf(field).Elem(); fmt.Sprint(enum) != text; {
			if enum.SetUint(enum.Uint() + 1); enum.Uint() > 100 {
				panic("no value is called " + text)
			}
		}
	}
}

// fill gives an argument or an option what the words say about its name.
func fill(field reflect.Value, name string) {
	switch pointer := field.Addr().Interface().(type) {
	case *holecopy.File:
		*pointer = input(name)
		return
	case *holecopy.Diff:
		*pointer = diffs[0]
		return
	}
	if descriptor, ok := given[name+".fd"]; ok {
		field.Set(reflect.ValueOf(openFile(descriptor)))
		return
	}
	if path, ok := given[name+".stream"]; ok {
		field.Set(reflect.ValueOf(stream(path)))
		return
	}
	switch pointer := field.Addr().Interface().(type) {
	case *[]holecopy.Diff:
		*pointer = diffs
	case *[]holecopy.Member:
		for i, it := range diffs {
			m := &members[i]
			m.Path, m.File, m.Ranges, m.HasRanges, m.MapFile = it.Path, it.File, it.Ranges, it.HasRanges, it.MapFile
			if m.Parent = input("diff.parent"); it.Path == "" && given["diff.bytes"] != "" {
				m.Bytes = []byte(given["diff.bytes"])
			}
		}
		*pointer = members
	case *[]string:
		*pointer = allGiven[name]
	default:
		if text, ok := given[name]; ok {
			set(pointer, text)
		}
	}
}

func fillFields(fields reflect.Value) {
	for _, field := range reflect.VisibleFields(fields.Type()) {
		fill(fields.FieldByIndex(field.Index), strings.TrimPrefix(snakeCase(field.Name), "has_"))
	}
}

func showReport(fields reflect.Value) {
	for _, field := range reflect.VisibleFields(fields.Type()) {
		name, value := snakeCase(field.Name), fields.FieldByIndex(field.Index).Interface()
		if elapsed, ok := value.(time.Duration); ok {
			value = elapsed.Seconds()
		}
		has := fields.FieldByName("Has" + field.Name)
		hasValue := value != "" && (!has.IsValid() || has.Bool())
		if hasValue && !strings.HasPrefix(name, "has_") {
			fmt.Printf("%s=%v\n", name, value)
		}
	}
}

func listExtents(ctx context.Context) error {
	var window *holecopy.Extent
	if given["length"] != "" {
		window = new(holecopy.Extent)
		fillFields(reflect.ValueOf(window).Elem())
	}
	var options holecopy.ExtentsOptions
	fillFields(reflect.ValueOf(&options).Elem())
	return showExtents(holecopy.Extents(ctx, input("file"), window, &options))
}

func readImage(ctx context.Context) error {
	var window holecopy.Extent
	var options holecopy.ImageOptions
	fillFields(reflect.ValueOf(&window).Elem())
	fillFields(reflect.ValueOf(&options).Elem())
	image, err := holecopy.OpenImage(ctx, input("base"), diffs, &options)
	if err != nil {
		return err
	}
	defer image.Close()
	bytes := make([]byte, window.Length)
	must(0, image.Prefetch(ctx, []holecopy.Extent{window}))
	fmt.Printf("read=x%x\n", bytes[:must(image.ReadAt(bytes, window.Offset))])
	must(0, showExtents(image.Extents(ctx, nil)))
	return image.Scan(ctx, 1<<20, func(offset int64, bytes []byte) error {
		fmt.Printf("chunk=%d:%d\n", offset, len(bytes))
		return nil
	})
}

func showExtents(stream *holecopy.ExtentStream, err error) error {
	if err != nil {
		return err
	}
	fmt.Printf("accuracy=%v\nfile_length=%d\n", stream.Accuracy, stream.FileLength)
	for stream.Next() {
		fmt.Printf("extent=%d:%d\n", stream.Extent().Offset, stream.Extent().Length)
	}
	return stream.Err()
}

func bitmap(values []int64) (bytes []byte) {
	for _, value := range values {
		bytes = append(bytes, byte(value))
	}
	return bytes
}

func findRanges(ctx context.Context, pageSize int64) ([]holecopy.Range, error) {
	if text, ok := given["bitmap"]; ok {
		return holecopy.RangesFromBitmap(ctx, bitmap(numbers(text)), pageSize, given["packed"] != "")
	}
	var slots []holecopy.MemorySlot
	for _, text := range allGiven["slot"] {
		n := numbers(text)
		slots = append(slots, holecopy.MemorySlot{Offset: n[0], Length: n[1], Bitmap: bitmap(n[2:])})
	}
	return holecopy.RangesFromSlots(ctx, slots, pageSize)
}

func listRanges(ctx context.Context) error {
	list, err := findRanges(ctx, numbers(given["page_size"])[0])
	for _, each := range list {
		fmt.Printf("range=%d:%d:%d\n", each.SourceOffset, each.DestinationOffset, each.Length)
	}
	return err
}

func run(ctx context.Context, name string) error {
	switch name {
	case "extents":
		return listExtents(ctx)
	case "open_image":
		return readImage(ctx)
	case "ranges_from_bitmap", "ranges_from_slots":
		return listRanges(ctx)
	}
	function, arguments := reflect.ValueOf(jobs[name].function), []reflect.Value{reflect.ValueOf(ctx)}
	for _, name := range strings.Fields(jobs[name].arguments) {
		argument := reflect.New(function.Type().In(len(arguments))).Elem()
		fill(argument, name)
		arguments = append(arguments, argument)
	}
	options := reflect.New(function.Type().In(len(arguments)).Elem())
	fillFields(options.Elem())
	results := function.Call(append(arguments, options))
	showReport(results[0])
	err, _ := results[1].Interface().(error)
	return err
}

func main() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for _, word := range os.Args[2:] {
		name, text, _ := strings.Cut(word, "=")
		given[name], allGiven[name] = text, append(allGiven[name], text)
		switch last := len(diffs) - 1; name {
		case "cancel":
			cancel()
		case "diff":
			diffs = append(diffs, holecopy.Diff{Path: text})
		case "diff.fd":
			diffs = append(diffs, holecopy.Diff{File: openFile(text)})
		case "diff.stream":
			diffs = append(diffs, holecopy.Diff{Reader: stream(text)})
		case "diff.ranged":
			diffs = append(diffs, holecopy.Diff{Input: ranged(text)})
		case "diff.bytes":
			diffs = append(diffs, holecopy.Diff{})
		case "diff.is_archive":
			if diffs[last].Input != nil {
				diffs[last].Input = holecopy.Archive{Source: diffs[last].Input}
			} else {
				diffs[last].IsArchive = true
			}
		case "diff.member":
			diffs[last].Member = text
		case "diff.kind":
			members = append(members, holecopy.Member{})
			set(&members[last].Kind, text)
		case "diff.name":
			members[last].Name = text
		case "diff.map_file":
			diffs[last].MapFile = text
		case "diff.ranges":
			diffs[last].Ranges, diffs[last].HasRanges = ranges(text), true
		}
	}
	var failure *holecopy.Error
	if err := run(ctx, os.Args[1]); errors.As(err, &failure) {
		fmt.Printf("kind=%v\nerrno=%d\noperation=%s\n", failure.Kind, failure.Errno, failure.Operation)
		fmt.Printf("path=%s\nmessage=%s\n", failure.Path, failure.Message)
	} else if err != nil {
		panic(err)
	}
}
