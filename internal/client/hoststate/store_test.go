package hoststate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestValues(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	read := func(key string) (value string, err error) {
		value = "absent"
		err = s.Read("kind", key, func(v []byte) { value = string(v) })
		return value, err
	}
	for _, key := range []string{"..", "a/b", strings.Repeat("x", 300), "[::1]:80", "host"} {
		for _, want := range []string{strings.Repeat(key, 3000), key} {
			if err := s.Update("kind", key, func([]byte) []byte { return []byte(want) }); err != nil {
				t.Fatal(err)
			}
			if got, err := read(key); got != want || err != nil {
				t.Errorf("%.20s: got %.20s, %v", key, got, err)
			}
		}
	}
	for text, newer := range map[string]bool{"": false, "pcs\x01\x04\x00\x00\x00\x00\x00\x00\x00torn": false, "pcs\x02--------": true} {
		if err := os.WriteFile(filepath.Join(dir, "kind", "host"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := read("host"); got != "absent" || (err != nil) != newer {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
