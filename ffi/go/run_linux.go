//go:build !cgo

package holecopy

import (
	"context"
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"syscall"
)

func run(ctx context.Context, job job, options, report any, arguments ...any) error {
	if ctx == nil {
		return errNilContext()
	}
	r := newRequest(ctx, job.name)
	defer r.pipes.close()
	for _, argument := range arguments {
		r.addArgument(argument)
	}
	r.addOptions(options)
	return r.run(func(m message) { m.fill(report) })
}

func available() error {
	return newRequest(context.Background(), "version").run(nil)
}

func version() string {
	if available() != nil {
		return ""
	}
	return commandVersion
}

// run sees the job to its end, and gives its results to take. If a callback does not return, the
// job is cancelled, and has cleaned up before the stack unwinds further.
func (r *request) run(take func(message)) error {
	h, err := r.start(nil)
	if err != nil {
		return err
	}
	defer r.fetcher.running.Wait()
	defer h.wait()
	defer r.begin(h)()
	defer r.pipes.watch(h.stop)()
	for {
		m, err := r.next(h)
		if m == nil {
			return err
		}
		take(m)
	}
}

// open starts a job that says "opened", and then goes on after this call.
func (r *request) open() (_ *helper, opened message, err error) {
	h, err := r.start(nil)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if opened == nil {
			h.wait()
			r.fetcher.running.Wait()
		}
	}()
	defer r.begin(h)()
	opened, err = r.next(h)
	return h, opened, err
}

// start holds each file open until the helper has it.
func (r *request) start(held []uintptr) (h *helper, err error) {
	if r.refusal != nil {
		return nil, r.refusal
	} else if len(held) == len(r.files) {
		return startHelper(held)
	}
	file := r.files[len(held)]
	err = holdOpen(file.name, file.file, func(fd uintptr) error {
		h, err = r.start(append(held, fd))
		return err
	})
	return h, err
}

// begin sends the request. The context can stop the job until release is called.
func (r *request) begin(h *helper) (release func()) {
	if r.ctx.Err() != nil {
		// The job itself fails, so that its error and its report are as with cgo.
		r.add("cancel", true)
		release = func() {}
	} else {
		release = h.stopWith(r.ctx)
	}
	h.send(r.words)
	r.words = nil
	return release
}

// next runs callbacks until the helper sends a result. At the job's end it gives none.
func (r *request) next(h *helper) (message, error) {
	for {
		m, failure := h.receive()
		switch {
		case failure != nil && r.pipes.whyStopped(r.ctx) != nil:
			return nil, cancelled("map", "the job was cancelled", r.pipes.whyStopped(r.ctx))
		case failure != nil:
			return nil, failure
		case m.kind() == "done":
			return nil, nil
		case m.kind() == "failed":
			return nil, r.jobError(m)
		case m.kind() == "fetch":
			h.fetch(&r.fetcher, m)
			continue
		}
		value, isQuestion := r.callBack(m)
		if !isQuestion {
			return m, nil
		}
		// A callback that ends the context need not wait for the goroutine that watches it.
		if r.ctx.Err() != nil {
			h.stop()
		} else if r.streamError != nil && (m.kind() == "read" || m.kind() == "write") {
			h.send(messageOf("", "errno", int(streamErrno(r.streamError))))
		} else {
			h.send(messageOf("", "value", value))
		}
	}
}

func (r *request) jobError(m message) error {
	err := m.failure(&r.fetcher)
	if r.streamError != nil {
		return streamFailure(r.ctx, err, r.streamError)
	} else if cause := r.pipes.whyStopped(r.ctx); err.Errno == syscall.ECANCELED && cause != nil {
		// A stream that gets no answer fails with this errno, whatever the kind.
		err.Kind = KindCancelled
		return err.because(cause)
	} else if err.Kind == KindCancelled {
		err.Kind, err.Errno, err.Message = KindIO, syscall.EIO, "the helper was stopped by a signal"
	}
	return err
}

func (r *request) callBack(m message) (answer []byte, isQuestion bool) {
	switch m.kind() {
	case "progress":
		r.progress(*decoded[Progress](m))
	case "filter":
		answer = strconv.AppendBool(nil, r.filter(*decoded[Entry](m)))
	case "on_error":
		answer = []byte(r.onError(decoded[Error](m)).String())
	case "on_member":
		r.onMember(*decoded[MemberInfo](m))
	case "on_bytes":
		r.onBytes(string(m.value("name")), m.value("value"))
	case "write":
		if r.streamError == nil {
			r.streamError = writeAll(r.ctx, r.writers[string(m[1])], m[2])
		}
	case "read":
		if most, _ := strconv.Atoi(string(m[2])); r.streamError == nil {
			answer, r.streamError = readSome(r.ctx, r.readers[string(m[1])], make([]byte, most))
		}
	default:
		return nil, false
	}
	return answer, true
}

func decoded[T any](m message) *T {
	value := new(T)
	m.fill(value)
	return value
}

// fill sets the fields of a struct, and any flags that say that they are set, by their names.
func (m message) fill(pointer any) {
	all := reflect.ValueOf(pointer).Elem()
	for i := 1; i < len(m); i += 2 {
		name, text := string(m[i]), string(m[i+1])
		if has := fieldOf(all, "has_"+name); has.IsValid() {
			has.SetBool(true)
		}
		number, _ := strconv.ParseUint(text, 10, 64)
		switch field := fieldOf(all, name); field.Kind() {
		case reflect.String:
			field.SetString(text)
		case reflect.Bool:
			field.SetBool(text == "true")
		case reflect.Int, reflect.Int64:
			field.SetInt(int64(number))
		case reflect.Uintptr:
			field.SetUint(number)
		case reflect.Uint32:
			// The helper is of this version, so every name is known.
			_ = field.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(m[i+1])
		}
	}
}

func isKnown(enum fmt.Stringer) bool {
	return !strings.HasSuffix(enum.String(), ")")
}
