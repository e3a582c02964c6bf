package sitemap

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"pipecrawl/internal/base/record"
)

// An outcome is what is known of one sitemap.
type outcome struct {
	URL      string   `json:"url"`
	MovedTo  string   `json:"moved_to,omitempty"` // where it redirects; that URL's result holds the rest
	Pages    int      `json:"pages,omitempty"`
	Children []child  `json:"children,omitempty"`
	Failure  *failure `json:"failure,omitempty"` // beside entries, if it broke halfway

	Final         bool  `json:"final,omitempty"`   // it is not to be asked again
	Checked       bool  `json:"checked,omitempty"` // its host has worked since it failed
	Interruptions int   `json:"interruptions,omitempty"`
	End           int64 `json:"end"` // the length of the entries' file when this was saved
}

// A child is a sitemap that another one lists.
type child struct {
	Loc   string `json:"loc"`
	Guess bool   `json:"guess,omitempty"` // it is listed as a page, and may be one
}

func (r *outcome) entries() int { return r.Pages + len(r.Children) }

// failed reports whether nothing at all could be read.
func (r *outcome) failed() bool { return r.Failure != nil && r.entries() == 0 }

// progress holds the outcomes of a reading, and takes its entries.
//
// To outlast the process it has two files in a directory, both only appended
// to: the entries, and a line for each result. A result is written after its
// entries are synced, and the last whole one says how much of them counts.
type progress struct {
	results map[string]*outcome
	entries *record.Writer

	entryFile, resultFile *os.File // nil without a directory
	end                   int64
}

// openProgress goes on from what dir holds. Without a dir, entries go straight to out.
func openProgress(dir string, out io.Writer) (p *progress, err error) {
	p = &progress{results: map[string]*outcome{}, entries: record.NewWriter(out)}
	if dir == "" {
		return p, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	const flags = os.O_RDWR | os.O_CREATE | os.O_APPEND
	if p.entryFile, err = os.OpenFile(filepath.Join(dir, "read-entries.jsonl"), flags, 0o666); err == nil {
		p.resultFile, err = os.OpenFile(filepath.Join(dir, "read-results.jsonl"), flags, 0o666)
	}
	if err == nil {
		err = p.load()
	}
	if err != nil {
		p.close()
		return nil, err
	}
	p.entries = record.NewWriter(p.entryFile)
	return p, nil
}

// load reads the whole results, and cuts from both files what a kill left after them.
func (p *progress) load() error {
	info, err := p.entryFile.Stat()
	if err != nil {
		return err
	}
	whole := int64(0)
	for lines := bufio.NewReader(p.resultFile); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return err
		}
		res := new(outcome)
		if err != nil || json.Unmarshal(line, res) != nil || res.End > info.Size() {
			break
		}
		p.results[res.URL], p.end, whole = res, res.End, whole+int64(len(line))
	}
	if err := p.resultFile.Truncate(whole); err != nil {
		return err
	}
	return p.entryFile.Truncate(p.end)
}

func (p *progress) close() {
	_, _ = p.entryFile.Close(), p.resultFile.Close() // each write was checked; a nil file does no harm
}

// commit saves an outcome, with the entries that were written since the last one.
func (p *progress) commit(res *outcome) (err error) {
	p.results[res.URL] = res
	if err := p.entries.Flush(); err != nil || p.entryFile == nil {
		return err
	}
	if res.End, err = p.entryFile.Seek(0, io.SeekEnd); err == nil && res.End > p.end {
		p.end, err = res.End, p.entryFile.Sync()
	}
	if err != nil {
		return err
	}
	line, err := json.Marshal(res)
	if err == nil {
		_, err = fmt.Fprintf(p.resultFile, "%s\n", line)
	}
	return err
}

// copyEntries writes the entries that were kept back, once they are all there.
func (p *progress) copyEntries(out io.Writer) error {
	if p.entryFile == nil {
		return nil
	}
	_, err := io.Copy(out, io.NewSectionReader(p.entryFile, 0, p.end))
	return err
}

func (r *reader) outcome(url string) *outcome {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.progress.results[url]
}

func (r *reader) save(res *outcome) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.progress.commit(res)
}
