package crawldir

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"pipecrawl/internal/store/durable"
)

// Rounds returns the earlier rounds that are kept, the newest first. Each has
// its position, options and result. The newest also has its database, its content and,
// until the current round ends, its levels.
func (d Dir) Rounds() (rounds []Dir, err error) {
	entries, err := os.ReadDir(d.Path(Rounds))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var numbers []int
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	for _, n := range slices.Backward(numbers) {
		rounds = append(rounds, Dir(d.Path(Rounds, numbered(n))))
	}
	return rounds, err
}

// The names under Rounds of a round that is not yet kept, and of one that no longer is.
const (
	arriving = ".arriving"
	leaving  = ".leaving"
)

// collected is what a round is kept with until the next one ends, besides its result.
var collected = []string{Levels, Outbound, SitemapEntries, SitemapsUnread, NotFound, MadeUp, MadeUpLinks, LeftOut}

// SetAside is the first half of keeping the current round. It copies what the
// next round replaces before it has reached the site: the position, the
// options, the database and the content. The round itself stays in place.
func (d Dir) SetAside(at Position, options Settings) error {
	aside := d.Aside()
	if err := os.MkdirAll(aside.Path(OptionsDir), 0o777); err != nil {
		return err
	}
	for name, written := range map[string]bool{Database: !options.NoReport, Content: options.Content} {
		if !written {
			continue
		}
		if err := duplicate(d.Path(name), aside.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errors.Join(aside.Upgrade(), aside.SetOptions(options.Saved), aside.SetPosition(at), durable.Sync(d.Path(Rounds)))
}

// duplicate may link, since an output is replaced and never changed.
func duplicate(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // only read from
	return durable.Write(to, 0o666, func(w io.Writer) error {
		_, err := io.Copy(w, f)
		return err
	})
}

// Aside returns where a round that is set aside lies.
func (d Dir) Aside() Dir { return Dir(d.Path(Rounds, arriving)) }

// IsSetAside reports whether a round waits for ClearRound.
func (d Dir) IsSetAside() bool { return Stored(d.Path(Rounds, arriving)) != "" }

// DropAside undoes SetAside, or what a kill has left of it.
func (d Dir) DropAside() error { return os.RemoveAll(d.Path(Rounds, arriving)) }

// ClearRound makes room for a new round. What the last one collected moves
// under Rounds if that was set aside, and is removed otherwise. It may be
// repeated until the new round's first level is committed.
func (d Dir) ClearRound() error {
	moved := append([]string{Result}, collected...)
	if aside := d.Path(Rounds, arriving); d.IsSetAside() {
		for _, name := range moved {
			if err := os.Rename(d.Path(name), filepath.Join(aside, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		rounds, err := d.Rounds()
		if err != nil {
			return err
		}
		number := 0
		if len(rounds) > 0 {
			number, _ = strconv.Atoi(filepath.Base(string(rounds[0])))
		}
		if err := durable.Rename(aside, d.Path(Rounds, numbered(number+1))); err != nil {
			return err
		}
	}
	return d.Remove(append(moved, Seen, SitemapWork, LastRound)...)
}

// Prune leaves the newest rounds only, and of those what outlasts the round after them.
func (d Dir) Prune(keep int) error {
	rounds, err := d.Rounds()
	if err != nil {
		return err
	}
	gone := filepath.Join(Rounds, leaving)
	for i, round := range rounds {
		names := slices.Clone(collected)
		if i > 0 {
			names = append(names, Database, Content)
		}
		if err := errors.Join(round.Remove(names...), d.Remove(gone)); err != nil {
			return err
		}
		if i >= keep {
			if err := os.Rename(string(round), d.Path(gone)); err != nil { // so that no round is ever there in part
				return err
			}
		}
	}
	if keep == 0 {
		return d.Remove(Rounds)
	}
	return d.Remove(gone)
}
