package diff

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"pipecrawl/internal/store/crawldir"
)

// The bounds on what is shown of one page's changes, in passages and in words.
const (
	mostPassages = 20
	contextWords = 6
	mostWords    = 200
)

// A Passage is a part of a page's text as it was and as it is, with a few words around it.
type Passage struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// keptText is a line of content.jsonl.
type keptText struct{ URL, Text, Markdown string }

// texts reads a round's content.jsonl, which is in order of URL. Without the file it finds nothing.
type texts struct {
	file  *os.File
	lines *bufio.Reader
	line  []byte
	url   string // of that line
}

func openTexts(round crawldir.Dir) *texts {
	file, err := os.Open(round.Path(crawldir.Content))
	if err != nil {
		return &texts{}
	}
	return &texts{file: file, lines: bufio.NewReader(file)}
}

func (t *texts) close() { _ = t.file.Close() } // only read from

// find takes URLs in order.
func (t *texts) find(url string) (kept keptText, err error) {
	for t.file != nil && t.url < url {
		if t.line, err = t.lines.ReadBytes('\n'); errors.Is(err, io.EOF) {
			return kept, nil
		} else if err != nil {
			return kept, err
		}
		_ = json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(t.line, []byte(`{"url":`)))).Decode(&t.url) // else it stays, and the line is passed over
	}
	if t.url != url {
		return kept, nil
	}
	if err := json.Unmarshal(t.line, &kept); err != nil {
		return kept, fmt.Errorf("%s is damaged: %w", t.file.Name(), err)
	}
	return kept, nil
}

// addText gives a difference in the main text its passages, if both rounds have kept that text in one form.
func (c *comparison) addText(d *Difference) error {
	if d.New["main_hash"] == nil && d.New["targets"] == nil {
		return nil
	}
	old, oldErr := c.oldTexts.find(c.old.onOwnHost(d.URL))
	now, err := c.newTexts.find(d.URL)
	if old.Text != "" && now.Text != "" {
		d.Text = passages(old.Text, now.Text)
	}
	if old.Markdown != "" && now.Markdown != "" && d.Text == nil {
		d.Text = passages(old.Markdown, now.Markdown)
	}
	return cmp.Or(oldErr, err)
}

// passages compares lines first, and then the words of those that differ.
func passages(old, now string) (all []Passage) {
	oldLines, newLines := strings.Split(old, "\n"), strings.Split(now, "\n")
	for _, lines := range lcs.DiffLines(oldLines, newLines) {
		a := strings.Fields(strings.Join(oldLines[lines.Start:lines.End], " "))
		b := strings.Fields(strings.Join(newLines[lines.ReplStart:lines.ReplEnd], " "))
		edits := lcs.DiffLines(a, b)
		for i := 0; i < len(edits) && len(all) < mostPassages; i++ {
			first := edits[i]
			for i+1 < len(edits) && edits[i+1].Start-edits[i].End <= 2*contextWords {
				i++
			}
			all = append(all, Passage{excerpt(a, first.Start, edits[i].End), excerpt(b, first.ReplStart, edits[i].ReplEnd)})
		}
	}
	return all
}

func excerpt(words []string, start, end int) string {
	start = max(start-contextWords, 0)
	end = min(end+contextWords, start+mostWords, len(words))
	text := fmt.Sprintf("%.2000s", strings.Join(words[start:end], " "))
	if start > 0 {
		text = "… " + text
	}
	if end < len(words) {
		text += " …"
	}
	return text
}
