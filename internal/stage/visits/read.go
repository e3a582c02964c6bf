package visits

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

const (
	// longestLine is several times what servers accept of a request.
	longestLine = 256 << 10
	// mostUnknown lines may start a file before it is refused.
	mostUnknown = 200
	// mostRemembered is the size of each cache.
	mostRemembered = 20_000
)

// A Reader reads one log after another.
type Reader struct {
	Sites []string // canonical URLs of the logs' sites; the first is for lines that name no host
	Stdin io.Reader

	Requests, PassedOver int
	firstPassedOver      string

	origins origins
	robots  map[string]string // by agent
	clock   clock
	columns []string // of a W3C log
	fields  fields
}

// Each calls visit for each request in the files; "-" is Stdin. The Visit is used again, and its texts keep their whole line in memory.
func (r *Reader) Each(files []string, visit func(*Visit) error) error {
	r.origins.sites = r.Sites
	for _, name := range files {
		if err := r.readFile(name, visit); err != nil {
			return err
		}
	}
	return nil
}

// Note says how many lines were no request, or is "".
func (r *Reader) Note() string {
	if r.PassedOver == 0 {
		return ""
	}
	return fmt.Sprintf("passed over %d of %d lines as no request, the first at %s", r.PassedOver, r.PassedOver+r.Requests, r.firstPassedOver)
}

func (r *Reader) readFile(name string, visit func(*Visit) error) error {
	raw := r.Stdin
	if name == "-" && raw != nil {
		name = "standard input"
	} else {
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }() // only read from
		raw = f
	}
	plain, err := record.Decompress(raw)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer func() { _ = plain.Close() }() // only read from
	return r.readLines(name, bufio.NewReaderSize(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), longestLine), visit)
}

func (r *Reader) readLines(name string, text *bufio.Reader, visit func(*Visit) error) error {
	r.columns = nil
	var v Visit
	known, unknown := 0, 0
	for number := 1; known > 0 || unknown < mostUnknown; number++ {
		line, err := readLine(text)
		if err == io.EOF {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if line == "" || line[0] == '#' {
			r.readDirective(line)
			continue
		}
		v = Visit{MS: -1}
		parsed := r.parse(line, &v)
		if parsed {
			known++
		} else {
			unknown++
		}
		if !parsed || !v.isRequest() || !r.complete(&v) {
			if r.PassedOver++; r.firstPassedOver == "" {
				r.firstPassedOver = fmt.Sprintf("%s:%d", name, number)
			}
			continue
		}
		r.Requests++
		if err := visit(&v); err != nil {
			return err
		}
	}
	if known == 0 && unknown > 0 {
		return fmt.Errorf("%s is no access log in a known format: common, combined or vhost, the JSON of Caddy or nginx, or W3C", name)
	}
	return nil
}

// readLine returns the next line, trimmed. Of one that is too long it returns a stand-in that is in no format.
func readLine(text *bufio.Reader) (string, error) {
	line, err := text.ReadSlice('\n')
	for errors.Is(err, bufio.ErrBufferFull) {
		line = []byte("?")
		_, err = text.ReadSlice('\n')
	}
	if err == io.EOF && len(line) > 0 {
		err = nil
	}
	// Rotating a log in place leaves zero bytes, and logs joined with cat have several byte-order marks.
	return strings.TrimPrefix(strings.Trim(string(line), " \t\r\n\x00"), "\uFEFF"), err
}

// parse reports whether a line is in a known format. Each line decides for itself, since a server's format may change within a file.
func (r *Reader) parse(line string, v *Visit) bool {
	switch {
	case line[0] == '{':
		return r.fields.setJSON(line) && r.fields.fill(v, &r.clock)
	case r.columns != nil && r.fields.setW3C(r.columns, line):
		return r.fields.fill(v, &r.clock)
	}
	return parseCommon(line, v, &r.clock)
}

func (r *Reader) readDirective(line string) {
	if names, found := strings.CutPrefix(line, "#Fields:"); found {
		r.columns = strings.Fields(strings.ToLower(names))
	}
}

// complete spells the URL as the crawl does, and names the robot.
func (r *Reader) complete(v *Visit) bool {
	v.Origin = r.origins.of(v)
	url, err := weburl.Parse(cmp.Or(v.Origin, "http://unnamed.invalid") + v.Target)
	if err != nil {
		return false
	}
	v.Target = weburl.Target(url)
	robot, known := r.robots[v.Agent]
	if !known {
		if r.robots == nil || len(r.robots) == mostRemembered {
			r.robots = map[string]string{}
		}
		robot = strings.Clone(robotName(v.Agent))
		if len(v.Agent) <= longestAgent {
			r.robots[strings.Clone(v.Agent)] = robot
		}
	}
	v.Robot = robot
	return true
}

// Expand returns the files that some names or globs stand for, each once.
func Expand(patterns []string) (files []string, _ error) {
	for _, pattern := range patterns {
		matches := []string{pattern}
		if _, err := os.Stat(pattern); err != nil && pattern != "-" {
			if matches, _ = filepath.Glob(pattern); len(matches) == 0 { // one that is malformed matches nothing
				return nil, fmt.Errorf("--log: %w", err)
			}
		}
		for _, file := range matches {
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files, nil
}

var errFirst = errors.New("the first request is read")

// Check refuses a log that is missing or in no known format.
func Check(patterns []string) error {
	files, err := Expand(patterns)
	for i := 0; i < len(files) && (err == nil || err == errFirst); i++ {
		err = new(Reader).Each(files[i:i+1], func(*Visit) error { return errFirst })
	}
	if err == errFirst {
		return nil
	}
	return err
}
