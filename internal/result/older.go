package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/hoststate"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/sortedset"
)

// This file is all that knows the earlier formats of a crawl directory.
//
//	format 1  Pages have fewer facts, and a redirect to another program has only a detail. A cookie is stored as text.
//	format 2  Pages do not name the version of their facts. A round has a snapshot in place of a result.
//
// The levels are never rewritten: their pages are converted as the result is made.

// snapshotDir is a sorted set with a part of each URL's record, whose lastmod is the sitemap's. Its note has Totals.
const snapshotDir = "snapshot"

// Upgrade converts a directory to this version's format. It may be killed and repeated. The caller holds the lock.
func Upgrade(dir crawldir.Dir) error {
	if !dir.Older() {
		return nil
	}
	rounds, err := dir.Rounds()
	if err != nil {
		return err
	}
	for _, round := range append(rounds, dir.Aside(), dir) {
		if hasSnapshot(round) {
			if err := store(round, ofSnapshot(round)); err != nil {
				return err
			}
		}
		// The manifest goes first, so that no snapshot is ever there in part.
		if err := round.Remove(filepath.Join(snapshotDir, "manifest"), snapshotDir); err != nil {
			return err
		}
	}
	if err := convertCookies(dir.Path(crawldir.State)); err != nil {
		return err
	}
	return dir.Upgrade()
}

func convertPage(page *record.Record) {
	switch {
	case page.FactsVersion > 0:
	case page.CoreHash != "" || page.MainHash != "":
		page.FactsVersion = 2
	case page.Counted || page.Hash != "":
		page.FactsVersion = 1
	case page.Status/100 == 3 && page.Location == "" && page.Detail != "" && page.Headers["location"] == "":
		page.Headers = map[string]string{"location": "unknown:"}
	}
}

func hasSnapshot(round crawldir.Dir) bool {
	note, _ := sortedset.ReadNote(round.Path(snapshotDir)) // one that is damaged counts as none
	return len(note) > 0
}

// olderScope returns the Scope in a round's snapshot, if it has one.
func olderScope(round crawldir.Dir) string {
	var totals Totals
	note, _ := sortedset.ReadNote(round.Path(snapshotDir))
	_ = json.Unmarshal(note, &totals) // else it is unknown
	return totals.Scope
}

func ofSnapshot(round crawldir.Dir) maker {
	return func(add sortedset.Add) (totals Totals, _ error) {
		set, err := sortedset.Open(round.Path(snapshotDir), "")
		if err != nil {
			return totals, err
		}
		defer set.Close()
		if err := json.Unmarshal(set.Note, &totals); err != nil {
			return totals, fmt.Errorf("%s is damaged (%w); restore it, or remove it", round.Path(snapshotDir), err)
		}
		totals.Pages, totals.HTML, totals.Dead = 0, 0, 0 // they are counted again
		return relate(totals, 2, nil, func(visit func(*Entry) error) error {
			return sortedset.Each(set.From(nil), func(_, line []byte) error {
				e, err := convertEntry(line)
				if err != nil {
					return err
				}
				return visit(e)
			})
		})(add)
	}
}

func convertEntry(line []byte) (*Entry, error) {
	e := new(Entry)
	err := e.Decode(line)
	convertPage(&e.Record)
	e.LastChange = e.Lastmod
	if e.Status/100 == 3 && e.Location == "" && e.OwnVerdict() == verdict.Dead {
		e.Error = record.ErrorUnchecked // it may lead to another program, which a snapshot does not show
	}
	if e.External {
		e.Source = Checked
	} else if e.Listed() {
		e.LeftOut, e.Instead = new(judge).exclusion(e)
	}
	return e, err
}

func convertCookies(state string) error {
	const kind = "cookies"
	files, _ := os.ReadDir(filepath.Join(state, kind)) // else there is no cookie
	if len(files) == 0 {
		return nil
	}
	store, err := hoststate.Open(state)
	if err != nil {
		return err
	}
	for _, file := range files {
		key, _ := url.PathUnescape(file.Name())
		err = errors.Join(err, store.Update(kind, key, convertJar))
	}
	return errors.Join(err, store.Close())
}

func convertJar(stored []byte) []byte {
	var jar struct {
		File    string           `json:"file,omitempty"`
		Cookies []map[string]any `json:"cookies"`
	}
	if json.Unmarshal(stored, &jar) != nil {
		return nil
	}
	for _, cookie := range jar.Cookies {
		if text, ok := cookie["set_cookie"].(string); ok {
			cookie["header"] = []byte(text)
			delete(cookie, "set_cookie")
		}
		if jar.File != "" {
			cookie["file"] = jar.File
		}
	}
	jar.File = ""
	converted, _ := json.Marshal(jar) // it came from JSON
	return converted
}
