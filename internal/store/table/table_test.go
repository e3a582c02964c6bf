package table

import (
	"strings"
	"testing"
)

func TestCellsStayText(t *testing.T) {
	var got strings.Builder
	if err := NewWriter(&got).Row("plain", "", "a,b", "a;b", `"a"`, "a\nb", "=1+1", "\t@a"); err != nil {
		t.Fatal(err)
	}
	if want := `plain,,"a,b","a;b","""a""","a` + "\nb\",'=1+1,\"'\t@a\"\n"; got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
}
