package holecopy

import (
	"encoding/json"
	"fmt"
	"math"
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
	if it, isTime := value.(time.Duration); isTime {
		seconds := strconv.FormatFloat(it.Seconds(), 'f', -1, 64)
		if !strings.Contains(seconds, ".") {
			seconds += ".0"
		}
		return []byte(seconds)
	}
	// Numbers, names and bools cannot fail.
	text, _ := json.Marshal(value)
	return text
}

// readReport fills a report from its JSON. It passes over the names that it does not know.
func readReport(report any, text []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return err
	}
	all := reflect.ValueOf(report).Elem()
	for name, value := range members {
		field := fieldOf(all, name)
		if !field.IsValid() {
			continue
		}
		if err := readValue(field.Addr().Interface(), value); err != nil {
			return fmt.Errorf("holecopy: %s: %w", name, err)
		}
		if has := fieldOf(all, "has_"+name); has.IsValid() {
			has.SetBool(true)
		}
	}
	return nil
}

func readValue(place any, text []byte) error {
	duration, isTime := place.(*time.Duration)
	if !isTime {
		return json.Unmarshal(text, place)
	}
	var seconds float64
	err := json.Unmarshal(text, &seconds)
	*duration = time.Duration(math.Round(seconds * float64(time.Second)))
	return err
}

// setByName sets an enum, given the names of its values in the order of their numbers.
func setByName[T ~uint32](value *T, text []byte, names string) error {
	for number, name := range strings.Fields(names) {
		if name == string(text) {
			*value = T(number)
			return nil
		}
	}
	return invalid("%q is no %T", text, *value)
}
