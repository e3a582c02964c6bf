package sortedset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pipecrawl/internal/store/durable"
)

const (
	manifestFile = "manifest"
	lockFile     = "lock" // empty until the set has had a manifest
	runName      = "%08d.run"

	// A manifest is this line, with the format and the CRC-32 of the rest, and then JSON.
	heading = "pipecrawl set %d %x\n"
	format  = 1
)

// A manifest says what a set consists of. Replacing it is the commit. The
// newest batch stands apart from the rest, so that it can be taken back.
type manifest struct {
	Files   int    `json:"files"` // how many run files were ever named
	Batch   string `json:"batch,omitempty"`
	Earlier layer  `json:"earlier"`
	Newest  layer  `json:"newest"`
}

// A layer is some runs, oldest first, and the note that was committed with the last of them.
type layer struct {
	Runs []*run          `json:"runs,omitempty"`
	Note json.RawMessage `json:"note,omitempty"`
}

// readManifest returns nil for a directory that is absent or has never held a set.
func readManifest(dir string) (*manifest, error) {
	path := filepath.Join(dir, manifestFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		unused := checkUnused(dir)
		if text, err = os.ReadFile(path); err != nil { // else a writer made it meanwhile
			return nil, unused
		}
	} else if err != nil {
		return nil, err
	}
	var version int
	var sum uint32
	line, body, _ := bytes.Cut(text, []byte("\n"))
	_, err = fmt.Sscanf(string(line)+"\n", heading, &version, &sum)
	switch {
	case version > format:
		return nil, fmt.Errorf("%s has format %d, and this version knows only format %d; use a newer pipecrawl", path, version, format)
	case err != nil || version != format:
		return nil, damaged(path, errors.New("it is not the manifest of a set"))
	case sum != crc32.ChecksumIEEE(body):
		return nil, damaged(path, errChecksum)
	}
	m := new(manifest)
	if err := json.Unmarshal(body, m); err != nil {
		return nil, damaged(path, err)
	}
	return m, nil
}

// checkUnused makes sure that a directory without a manifest is free to become a set.
func checkUnused(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, e := range entries {
		info, _ := e.Info()
		switch name := e.Name(); {
		case isRun(name), name == lockFile && info != nil && info.Size() > 0:
			return fmt.Errorf("%s is missing; restore it from a copy, or start anew", filepath.Join(dir, manifestFile))
		case name != lockFile && name != "."+manifestFile+".tmp":
			return fmt.Errorf("%s is not a set, and holds %s; name a set, or a new or empty directory", dir, name)
		}
	}
	return err
}

func isRun(name string) bool {
	number, found := strings.CutSuffix(name, ".run")
	return found && len(number) >= 8 && strings.Trim(number, "0123456789") == ""
}

func (m *manifest) write(dir string) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	body = append(body, '\n')
	text := append(fmt.Appendf(nil, heading, format, crc32.ChecksumIEEE(body)), body...)
	return durable.WriteFile(filepath.Join(dir, manifestFile), text, 0o666)
}

// ReadNote returns what was committed with a set's newest batch, or nil. It waits for no lock.
func ReadNote(dir string) ([]byte, error) {
	m, err := readManifest(dir)
	if m == nil {
		return nil, err
	}
	return m.Newest.Note, nil
}
