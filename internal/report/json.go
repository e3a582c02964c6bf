package report

import (
	"encoding/json"
	"strings"
)

// JSON encodes a value that holds only texts, booleans and finite numbers, on
// one line. It leaves "&", "<" and ">" as they are, so that grep finds a URL.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it cannot fail on such a value
	return strings.TrimSuffix(text.String(), "\n")
}
