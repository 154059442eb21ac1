// Runs one scenario through the Go API. ../languages.py describes the protocol.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"holecopy"
)

var given = map[string]string{}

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
			"all": holecopy.PreserveAll,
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
	case *[]string:
		*field = []string{text}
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

func options[T any]() *T {
	filled := new(T)
	fields := reflect.ValueOf(filled).Elem()
	for _, field := range reflect.VisibleFields(fields.Type()) {
		if text, ok := given[snakeCase(strings.TrimPrefix(field.Name, "Has"))]; ok {
			set(fields.FieldByIndex(field.Index).Addr().Interface(), text)
		}
	}
	return filled
}

func showReport(report any, err error) error {
	fields := reflect.ValueOf(report)
	for _, field := range reflect.VisibleFields(fields.Type()) {
		value := fields.FieldByIndex(field.Index).Interface()
		if elapsed, ok := value.(time.Duration); ok {
			value = elapsed.Seconds()
		}
		if !field.Anonymous {
			fmt.Printf("%s=%v\n", snakeCase(field.Name), value)
		}
	}
	return err
}

func listExtents(ctx context.Context) (err error) {
	var window *holecopy.Extent
	if given["length"] != "" {
		window = options[holecopy.Extent]()
	}
	var stream *holecopy.ExtentStream
	if given["open"] != "" {
		stream, err = holecopy.ExtentsFD(ctx, must(os.Open(given["file"])), window)
	} else {
		stream, err = holecopy.Extents(ctx, given["file"], window)
	}
	if err != nil {
		return err
	}
	fmt.Printf("accuracy=%v\nfile_length=%d\n", stream.Accuracy, stream.FileLength)
	for stream.Next() {
		fmt.Printf("extent=%d:%d\n", stream.Extent().Offset, stream.Extent().Length)
	}
	return stream.Err()
}

func listRanges(ctx context.Context) error {
	var bitmap []byte
	for _, value := range numbers(given["bitmap"]) {
		bitmap = append(bitmap, byte(value))
	}
	list, err := holecopy.RangesFromBitmap(ctx, bitmap, numbers(given["page_size"])[0], given["packed"] != "")
	for _, each := range list {
		fmt.Printf("range=%d:%d:%d\n", each.SourceOffset, each.DestinationOffset, each.Length)
	}
	return err
}

func run(ctx context.Context, job string, diffs []holecopy.Diff) error {
	source, destination, base := given["source"], given["destination"], given["base"]
	switch job {
	case "copy_file":
		return showReport(holecopy.CopyFile(ctx, source, destination, options[holecopy.CopyOptions]()))
	case "copy_tree":
		return showReport(holecopy.CopyTree(ctx, source, destination, options[holecopy.TreeOptions]()))
	case "merge":
		return showReport(holecopy.Merge(ctx, base, diffs, given["output"], options[holecopy.MergeOptions]()))
	case "merge_in_place":
		return showReport(holecopy.MergeInPlace(ctx, base, diffs, options[holecopy.MergeOptions]()))
	case "extents":
		return listExtents(ctx)
	case "write_map":
		summary, err := holecopy.WriteMap(ctx, given["path"], must(os.Create(given["output"])), options[holecopy.MapOptions]())
		if err != nil {
			return err
		}
		return showReport(summary, nil)
	case "ranges_from_bitmap":
		return listRanges(ctx)
	}
	from, to := must(os.Open(source)), must(os.OpenFile(destination, os.O_RDWR, 0))
	if job == "copy_fd" {
		return showReport(holecopy.CopyFD(ctx, from, to, options[holecopy.CopyOptions]()))
	}
	return showReport(holecopy.CopyRanges(ctx, from, to, ranges(given["ranges"]), options[holecopy.CopyOptions]()))
}

func main() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var diffs []holecopy.Diff
	for _, word := range os.Args[2:] {
		name, text, _ := strings.Cut(word, "=")
		given[name] = text
		switch last := len(diffs) - 1; {
		case name == "cancel":
			cancel()
		case name == "diff":
			diffs = append(diffs, holecopy.Diff{Path: text})
		case name == "map_file":
			diffs[last].MapFile = text
		case name == "ranges" && last >= 0:
			diffs[last].Ranges, diffs[last].HasRanges = ranges(text), true
		}
	}
	var failure *holecopy.Error
	if err := run(ctx, os.Args[1], diffs); errors.As(err, &failure) {
		fmt.Printf("kind=%v\nerrno=%d\noperation=%s\n", failure.Kind, failure.Errno, failure.Operation)
		fmt.Printf("path=%s\nmessage=%s\n", failure.Path, failure.Message)
	} else if err != nil {
		panic(err)
	}
}
