// Package dedupe owns the stage that passes on only what has not been seen. It
// sorts its input, joins that with the set, and commits what it wrote.
package dedupe

import (
	"context"
	"errors"
	"io"

	"pipecrawl/internal/record"
	"pipecrawl/internal/sortedset"
	"pipecrawl/internal/trap"
)

// Options are dedupe's flags.
type Options struct {
	Set    string // none: only this input is deduplicated
	Batch  string
	All    bool
	Memory int64
	DryRun bool
	Held   string // turns the trap policy on
	Budget int
	Year   int // the present one, for the trap policy
}

// Counts says how many records were taken in, and how many passed over as external or skipped.
type Counts struct{ Taken, PassedOver int }

// Run writes the records of in whose URLs are new, in order of URL.
func Run(ctx context.Context, in *record.Reader, out io.Writer, opts Options) (Counts, error) {
	links := sortedset.NewSorter(opts.sortMemory(), "")
	defer links.Close()
	counts, err := gather(in, links, opts.All)
	if err != nil {
		return counts, err
	}
	// The set is opened only now, so that a dedupe earlier in the pipeline has finished with it.
	store, err := openStore(ctx, opts)
	if err != nil {
		return counts, err
	}
	defer store.Close()
	p := pass{Options: opts, store: store, out: record.NewWriter(out)}
	if err := p.run(sortedset.Distinct(links.Cursor())); err != nil {
		return counts, err
	}
	// After Ctrl-C the stage before this one has ended early too, and the input is not all there.
	if err := ctx.Err(); err != nil {
		return counts, err
	}
	return counts, store.Commit(p.note)
}

// sortMemory leaves half to the trap policy, where that is on.
func (o Options) sortMemory() int64 {
	if o.Held != "" {
		return o.Memory / 2
	}
	return o.Memory
}

// A pass takes one batch from sorted links to output.
type pass struct {
	Options
	store store
	out   *record.Writer
	note  []byte
}

func (p *pass) run(links sortedset.Cursor) error {
	if p.Held != "" || p.store.Note != nil {
		return p.runGated(links)
	}
	err := p.join(links, func(url []byte, link record.Packed, seen bool) error {
		if seen {
			return nil
		}
		return p.admit(url, link)
	})
	if err != nil {
		return err
	}
	return p.out.Flush()
}

// runGated also serves a run without --held on a set that holds links, since
// it must keep count of those that it lets through.
func (p *pass) runGated(links sortedset.Cursor) (err error) {
	gate, err := trap.NewGate(p.store.Set, trap.Options{Budget: p.Budget, Passive: p.Held == "", Year: p.Year, Memory: p.Memory / 2})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gate.Close()) }()
	if err := p.join(links, gate.Offer); err != nil {
		return err
	}
	if err := gate.Decide(); err != nil {
		return err
	}
	if p.Held != "" && !p.DryRun {
		if err := writeHeld(p.Held, gate); err != nil {
			return err
		}
	}
	if err := gate.Admitted(p.admit); err != nil {
		return err
	}
	if p.note, err = gate.Save(p.store.Add); err != nil {
		return err
	}
	return p.out.Flush()
}

func (p *pass) join(links sortedset.Cursor, visit func(url []byte, link record.Packed, seen bool) error) error {
	finder := p.store.Finder()
	return sortedset.Each(links, func(url, link []byte) error {
		seen, err := finder.Has(url)
		if err != nil {
			return err
		}
		return visit(url, link, seen)
	})
}

func (p *pass) admit(url []byte, link record.Packed) error {
	if err := p.store.Add(url, nil); err != nil {
		return err
	}
	return p.out.WritePacked(url, link)
}
