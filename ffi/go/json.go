package holecopy

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// fieldOf finds the field of a struct that has this name in the command's JSON.
func fieldOf(all reflect.Value, name string) reflect.Value {
	name = strings.ReplaceAll(name, "_", "")
	return all.FieldByNameFunc(func(field string) bool { return strings.EqualFold(field, name) })
}

// reportJSON gives those of the named fields that have a value, in their order.
func reportJSON(report any, names string) []byte {
	all, members := reflect.ValueOf(report), []string{}
	for _, name := range strings.Fields(names) {
		value, has := fieldOf(all, name).Interface(), fieldOf(all, "has_"+name)
		if value != "" && (!has.IsValid() || has.Bool()) {
			members = append(members, fmt.Sprintf("%q:%s", name, valueJSON(value)))
		}
	}
	return []byte("{" + strings.Join(members, ",") + "}")
}

func valueJSON(value any) []byte {
	switch it := value.(type) {
	case time.Duration:
		seconds := strconv.FormatFloat(it.Seconds(), 'f', -1, 64)
		if !strings.Contains(seconds, ".") {
			seconds += ".0"
		}
		return []byte(seconds)
	case fmt.Stringer:
		value = it.String()
	}
	// Numbers, strings and bools cannot fail.
	text, _ := json.Marshal(value)
	return text
}
