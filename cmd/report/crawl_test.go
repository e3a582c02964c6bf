package main

import (
	"database/sql"
	"encoding/csv"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

// run runs a tool, and returns its standard output and exit code.
func run(t *testing.T, tool string, args ...string) (string, int) {
	t.Helper()
	path := filepath.Join(testbin.Dir(t), tool)
	if tool == "crawl" {
		path = filepath.Join(testbin.Scripts(t), tool)
	}
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func succeed(t *testing.T, tool string, args ...string) string {
	t.Helper()
	out, code := run(t, tool, args...)
	if code != 0 {
		t.Fatalf("%s %q: exit code %d", tool, args, code)
	}
	return out
}

// crawl crawls a site under a name of its own. A proxy on loopback plays every
// host, so no name is looked up.
func crawl(t *testing.T, host string, site http.Handler, options ...string) (dir string) {
	t.Helper()
	proxy := testsite.Serve(t, testsite.Elsewhere(map[string]http.Handler{host: site}))
	dir = filepath.Join(t.TempDir(), host)
	succeed(t, "crawl", append(options, "--quiet", "--proxy", proxy.URL, "-d", dir, "http://"+host+"/")...)
	return dir
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// readCSV returns the rows after the header.
func readCSV(t *testing.T, path ...string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, path...))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

// query returns the rows of a query as text.
func query(t *testing.T, path, statement string) (all [][]string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	rows, err := db.Query(statement)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	columns, _ := rows.Columns()
	for rows.Next() {
		values, into, row := make([]sql.NullString, len(columns)), []any{}, []string{}
		for i := range values {
			into = append(into, &values[i])
		}
		if err := rows.Scan(into...); err != nil {
			t.Fatal(err)
		}
		for _, value := range values {
			row = append(row, value.String)
		}
		all = append(all, row)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return all
}
