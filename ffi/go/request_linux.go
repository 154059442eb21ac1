//go:build !cgo

package holecopy

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"strconv"
	"strings"
	"syscall"
)

// A request is one job in the words that cli/src/request.rs reads, and what stays on this side.
type request struct {
	ctx     context.Context
	words   message
	files   []descriptorArgument // those to pass, in the order of their numbers
	pipes   pipes
	fetcher fetcher
	refusal error // why an argument cannot be put into words

	progress    func(Progress)
	filter      func(Entry) bool
	onError     func(*Error) ErrorAction
	onMember    func(MemberInfo)
	onBytes     func(string, []byte)
	writers     map[string]io.Writer
	readers     map[string]io.Reader
	streamError error // the first error of any of them
}

func newRequest(ctx context.Context, job string) *request {
	return &request{ctx: ctx, words: message{[]byte(job)}, writers: map[string]io.Writer{}, readers: map[string]io.Reader{}}
}

func (r *request) add(name string, value any) {
	r.words = append(r.words, messageOf(name, value)...)
}

func (r *request) refuse(format string, values ...any) {
	r.accepts(invalid(format, values...))
}

// accepts says whether a check has passed, and keeps the first that has not.
func (r *request) accepts(err error) bool {
	if r.refusal == nil {
		r.refusal = err
	}
	return err == nil
}

// In all of these, name is the word's, and what is the name that an error gives the value.

func (r *request) addText(name, what, text string) {
	if strings.IndexByte(text, 0) >= 0 {
		r.refuse("%s must not contain a NUL byte: %q", what, text)
	}
	r.add(name, text)
}

// ownPaths lead to whichever process uses them. Each is given with its place in that one's /proc.
var ownPaths = map[string]string{
	"/proc/self": "", "/proc/thread-self": "/task/", "/dev/fd": "/fd",
	"/dev/stdin": "/fd/0", "/dev/stdout": "/fd/1", "/dev/stderr": "/fd/2",
}

// addPath sees to it that /proc/self/fd/3 is the caller's file, and not the helper's.
func (r *request) addPath(name, what, path string) {
	for own, below := range ownPaths {
		if path == own || strings.HasPrefix(path, own+"/") {
			// Not Getpid: /proc may be that of another namespace.
			process, _ := os.Readlink("/proc/self")
			if below == "/task/" {
				process, _ = os.Readlink(own)
				below = ""
			}
			path = "/proc/" + process + below + path[len(own):]
			break
		}
	}
	r.addText(name, what, path)
}

func (r *request) addOpenFile(name, what string, file *os.File) {
	r.add(name+".fd", firstPassed+len(r.files))
	r.files = append(r.files, descriptorArgument{what, file})
}

func (r *request) addFile(name, expected string, file File) {
	switch file := file.(type) {
	case string:
		r.addPath(name, name, file)
	case *os.File:
		r.addOpenFile(name, name, file)
	default:
		r.refuse("%s must be %s, not %T", name, expected, file)
	}
}

func (r *request) addRanges(name string, ranges []Range) {
	var text []byte
	for i, it := range ranges {
		if i%batch == batch-1 && r.refusal == nil {
			r.refusal = checkContext(r.ctx, "the job was cancelled")
		}
		if r.refusal != nil {
			return
		}
		if it.SourceOffset < 0 || it.DestinationOffset < 0 || it.Length < 0 {
			r.refuse("the range at index %d must not be negative: %+v", i, it)
		}
		text = append(strconv.AppendInt(text, it.SourceOffset, 10), ':')
		text = append(strconv.AppendInt(text, it.DestinationOffset, 10), ':')
		text = append(strconv.AppendInt(text, it.Length, 10), ',')
	}
	r.add(name, text)
}

// watched gives what the job should use for one of its ends. See pipes.
func (r *request) watched(end any, isOutput bool) any {
	if file, isFile := end.(*os.File); isFile && r.refusal == nil {
		end, r.refusal = r.pipes.add(file, isOutput)
	}
	return end
}

func (r *request) addInput(name, what string, given Input) {
	if it, err := checkInput(what, given); r.accepts(err) {
		r.addChecked(name, it)
	}
}

func (r *request) addChecked(name string, it input) {
	if it.isArchive {
		it.source = r.watched(it.source, false)
	}
	switch source := it.source.(type) {
	case string:
		r.addPath(name, it.what, source)
	case *os.File:
		r.addOpenFile(name, it.what, source)
	case Ranged:
		r.add(name+".ranged", r.fetcher.add(source.ReaderAt))
		r.add(name+".size", source.Size)
	case io.Reader:
		r.addReader(name, it.what, source)
	}
	if it.isArchive {
		r.add(name+".is_archive", true)
	}
	if it.member != "" {
		r.addText(name+".member", "the Member of "+it.what, it.member)
	}
}

func (r *request) addDiff(what string, diff Diff) {
	if it, err := diff.check(what); r.accepts(err) {
		r.addChecked("diff", it)
	}
	if diff.HasRanges {
		r.addRanges("diff.ranges", diff.Ranges)
	}
	if diff.MapFile != "" {
		r.addPath("diff.map_file", what+".MapFile", diff.MapFile)
	}
}

func (r *request) addMember(what string, member Member) {
	if r.accepts(member.check(what)) && member.Bytes != nil {
		r.add("diff.bytes", member.Bytes)
	} else {
		r.addDiff(what, member.file())
	}
	if member.Parent != nil {
		r.addInput("diff.parent", what+".Parent", member.Parent)
	}
	if r.add("diff.kind", member.Kind); member.Kind == MemberDefault || !isKnown(member.Kind) {
		r.refuse("%s: kind must be image or diff", what)
	}
	if member.Name != "" {
		r.addText("diff.name", what+".Name", member.Name)
	}
}

func (r *request) addReader(name, key string, reader io.Reader) {
	r.readers[key] = reader
	r.add(name+".stream", key)
}

func (r *request) addArgument(argument any) {
	switch it := argument.(type) {
	case pathArgument:
		r.addPath(it.name, it.name, it.path)
	case descriptorArgument:
		r.addOpenFile(it.name, it.name, it.file)
	case fileArgument:
		r.addFile(it.name, "a path or an *os.File", it.file)
	case maybeArgument:
		if it.file != nil {
			r.addFile(it.name, "a path or an *os.File", it.file)
		}
	case inputArgument:
		r.addInput(it.name, it.name, it.input)
	case diffArgument:
		r.addDiff(it.name, it.diff)
	case rangesArgument:
		r.addRanges(it.name, it.ranges)
	case diffsArgument:
		for i, diff := range it.diffs {
			r.addDiff(fmt.Sprintf("diffs[%d]", i), diff)
		}
	case membersArgument:
		for i, member := range it.members {
			r.addMember(fmt.Sprintf("members[%d]", i), member)
		}
	case sourceArgument:
		if reader, ok := asStream[io.Reader](it.source); ok {
			r.addReader(it.name, it.name, reader)
		} else {
			r.addFile(it.name, "a path, an *os.File or an io.Reader", r.watched(it.source, false))
		}
	case destinationArgument:
		if writer, ok := asStream[io.Writer](it.destination); ok {
			r.writers[it.name] = writer
			r.add(it.name+".stream", it.name)
		} else {
			r.addFile(it.name, "a path, an *os.File or an io.Writer", r.watched(it.destination, true))
		}
	default:
		r.refusal = &Error{Kind: KindInternal, Errno: syscall.EIO, Operation: "check", Message: fmt.Sprintf("internal error: no words for %T", it)}
	}
}

// addOptions takes a pointer to any job's options, and adds those that are set.
func (r *request) addOptions(options any) {
	all, names := reflect.ValueOf(options).Elem(), ""
	for i := 0; i < all.NumField(); i++ {
		what, value := all.Type().Field(i).Name, all.Field(i)
		name, isSet := snakeCase(what), !value.IsZero()
		if has := all.FieldByName("Has" + what); has.IsValid() {
			if isSet && !has.Bool() {
				r.refuse("%s is given, but Has%s (has_%s) is not set", what, what, name)
			}
			isSet = has.Bool()
		}
		if isSet && !strings.HasPrefix(name, "has_") {
			r.addOption(name, what, value)
			if value.Kind() != reflect.Func {
				names += name + ","
			}
		}
	}
	r.add("options", names)
}

func (r *request) addOption(name, what string, value reflect.Value) {
	if value.Kind() == reflect.Interface {
		r.addInput(name, what, value.Interface())
		return
	}
	switch it := value.Interface().(type) {
	case func(Progress):
		r.progress = it
		r.add(name, true)
	case func(Entry) bool:
		r.filter = it
		r.add(name, true)
	case func(*Error) ErrorAction:
		r.onError = it
		r.add(name, true)
	case func(MemberInfo):
		r.onMember = it
		r.add(name, true)
	case func(string, []byte):
		r.onBytes = it
		r.add(name, true)
	case *os.File:
		r.addOpenFile(name, what, it)
	case []Range:
		r.addRanges(name, it)
	case string:
		r.addPath(name, what, it)
	case []string:
		for _, text := range it {
			r.addText(name, what, text)
		}
	case fs.FileMode:
		r.add(name, unixBits(it))
	case Preserve:
		r.add(name, r.preserveText(it))
	case int, int64:
		if r.add(name, it); value.Int() < 0 {
			r.refuse("%s must not be negative: %d", what, it)
		}
	case fmt.Stringer:
		if r.add(name, it); !isKnown(it) {
			r.refuse("%s has the unknown value %d", name, value.Uint())
		}
	default:
		r.add(name, it)
	}
}

func (r *request) preserveText(set Preserve) string {
	if set&^(PreserveNone|PreserveAll|PreserveAcls|PreserveIfPossible) != 0 {
		r.refuse("preserve (%#x) has unknown bits", uint32(set))
	} else if set&PreserveNone != 0 && set != PreserveNone {
		r.refuse("preserve (%#x) combines none with something to keep", uint32(set))
	}
	var names []string
	for bit, name := range strings.Fields("none mode owner times xattrs hardlinks acls if_possible") {
		if set&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

func snakeCase(name string) (snake string) {
	for i, letter := range name {
		if i > 0 && letter <= 'Z' && letter >= 'A' {
			snake += "_"
		}
		snake += string(letter)
	}
	return strings.ToLower(snake)
}
