//go:build cgo && linux

package holecopy

import (
	"fmt"
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"go/types"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	. "holecopy/internal/fixture"
)

func header(t *testing.T) string {
	directory, err := exec.Command("pkg-config", "--variable=includedir", "holecopy").Output()
	Must(t, err)
	text, err := os.ReadFile(strings.TrimSpace(string(directory)) + "/holecopy.h")
	Must(t, err)
	return string(text)
}

// folded makes one spelling of a C name and a Go name.
func folded(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

func TestVersionIsTheHeaders(t *testing.T) {
	Equal(t, strings.Contains(header(t), fmt.Sprintf("#define HOLECOPY_VERSION %q", Version())), true)
}

// constants gives the values of the exported ones, by folded name.
func constants(t *testing.T) map[string]string {
	files := gotoken.NewFileSet()
	var parsed []*ast.File
	for _, name := range []string{"generated.go", "values.go"} {
		file, err := parser.ParseFile(files, name, nil, 0)
		Must(t, err)
		parsed = append(parsed, file)
	}
	// Constants need no imports, so the errors about those are of no interest.
	checked, _ := (&types.Config{Error: func(error) {}}).Check("", files, parsed, nil)
	values := map[string]string{}
	for _, name := range checked.Scope().Names() {
		if constant, ok := checked.Scope().Lookup(name).(*types.Const); ok && constant.Exported() {
			values[folded(name)] = constant.Val().String()
		}
	}
	return values
}

func TestEnumsHaveTheHeadersValuesAndNames(t *testing.T) {
	values, text := constants(t), header(t)
	for _, enum := range []struct {
		c, prefix string
		zero      any
	}{
		{"ALGORITHM", "Algorithm", Algorithm(0)}, {"COMPRESSION", "Compression", Compression(0)},
		{"MEMBER_KIND", "Member", MemberKind(0)},
		{"ACCURACY", "Accuracy", Accuracy(0)}, {"CACHE", "Cache", Cache(0)},
		{"ENTRY_KIND", "Entry", EntryKind(0)}, {"ERROR_ACTION", "Action", ErrorAction(0)},
		{"FALLBACK", "Fallback", Fallback(0)}, {"HOLES", "Holes", Holes(0)}, {"PHASE", "Phase", Phase(0)},
		{"PRESERVE", "Preserve", Preserve(0)}, {"REFLINK", "Reflink", Reflink(0)}, {"RULE", "Rule", Rule(0)},
		{"SPARSE", "Sparse", Sparse(0)}, {"STATUS", "Kind", ErrorKind(0)},
		{"STRATEGY", "Strategy", Strategy(0)}, {"SYNC", "Sync", Sync(0)},
	} {
		for i, match := range regexp.MustCompile(`#define HOLECOPY_`+enum.c+`_(\w+) (\d+)`).FindAllStringSubmatch(text, -1) {
			name := folded(enum.prefix + match[1])
			// What the library only returns has no constant for 0.
			if value, defined := values[name]; defined || i > 0 {
				Equal(t, name+"="+value, name+"="+match[2])
			}
			delete(values, name)
			value := reflect.ValueOf(i).Convert(reflect.TypeOf(enum.zero)).Interface()
			if named, ok := value.(fmt.Stringer); ok {
				Equal(t, named.String(), strings.ToLower(match[1]))
			}
		}
	}
	Equal(t, fmt.Sprint(values), "map[]")
	Equal(t, Phase(99).String(), "holecopy.Phase(99)")
}
