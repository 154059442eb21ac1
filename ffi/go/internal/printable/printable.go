// Package printable makes text safe for a terminal or a log, in the notation of the library's errors.
package printable

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text writes as \xNN each byte that is not UTF-8, or is part of a character that controls a
// terminal, ends a line or turns the direction of writing. Backslashes stay as they are, so text
// that is escaped already does not change.
func Text(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		isLayout := r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069
		if unicode.IsControl(r) || isLayout || r == utf8.RuneError && size == 1 {
			for _, b := range []byte(text[:size]) {
				fmt.Fprintf(&out, `\x%02x`, b)
			}
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
