// Package quote keeps text from other people's files inert in what the tools print.
package quote

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/anywarp/anywarp/internal/lazy"
)

var (
	plainWord  = lazy.Regexp(`^[\w@%+=:,./-]+$`)
	assignment = lazy.Regexp(`^\w+=`)
)

// Command joins words so that a POSIX shell reads each as it is.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord().MatchString(word) || i == 0 && assignment().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Line escapes whatever would move a terminal's cursor, change its colours or reorder the line.
func Line(text string) string {
	var line strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || !strconv.IsGraphic(r) {
			line.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			line.WriteRune(r)
		}
		text = text[size:]
	}
	return line.String()
}
