// Package dedupe owns the stage that passes on only what has not been seen. It
// sorts its input, joins that with the set, and commits what it wrote.
package dedupe

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/store/sortedset"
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
	Given  bool           // the budget is the user's
	Pages  *record.Reader // the pages that gave the links, if they are known

	Ask                  string // the file for made-up URLs
	Answers, AnswerLinks string // the files with their records and links, which need not exist yet
}

// Register defines the flags that crawl offers too.
func (o *Options) Register(flags *pflag.FlagSet) {
	o.Memory, o.Budget = 64<<20, trap.DefaultBudget
	flags.Var(cli.Size(&o.Memory), "memory", "memory for sorting")
	flags.Var(cli.Count(&o.Budget, 0), "pattern-budget", "URLs that a pattern gets before it may be held as endless; 0: no limit")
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
	b := batch{Options: opts, store: store, out: record.NewWriter(out)}
	if err := b.run(sortedset.Distinct(links.Cursor())); err != nil {
		return counts, err
	}
	// After Ctrl-C the stage before this one has ended early too, and the input is not all there.
	if err := ctx.Err(); err != nil {
		return counts, err
	}
	return counts, store.Commit(b.note)
}

// sortMemory leaves half to the trap policy, where that is on.
func (o Options) sortMemory() int64 {
	if o.Held != "" {
		return o.Memory / 2
	}
	return o.Memory
}

// A batch takes one run from sorted links to output.
type batch struct {
	Options
	store store
	out   *record.Writer
	note  []byte
}

func (b *batch) run(links sortedset.Cursor) error {
	if b.Held != "" || b.store.Note != nil {
		return b.runGated(links)
	}
	err := b.join(links, func(url []byte, link record.Packed, seen bool) error {
		if seen {
			return nil
		}
		return b.admit(url, link)
	})
	if err != nil {
		return err
	}
	return b.out.Flush()
}

// runGated also serves a run without --held on a set that holds links, since
// it must keep count of those that it lets through.
func (b *batch) runGated(links sortedset.Cursor) (err error) {
	gate, err := trap.NewGate(b.store.Set, trap.Options{Budget: b.Budget, Given: b.Given, Asking: b.Ask != "", Passive: b.Held == "", Memory: b.Memory / 2})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gate.Close()) }()
	if err := gate.Hear(ifExists(b.Answers), ifExists(b.AnswerLinks)); err != nil {
		return err
	}
	if b.Pages != nil {
		if err := gate.Learn(b.Pages); err != nil {
			return err
		}
	}
	if err := b.join(links, gate.Offer); err != nil {
		return err
	}
	if err := gate.Decide(); err != nil {
		return err
	}
	if b.Held != "" && !b.DryRun {
		if err := errors.Join(writeRecords(b.Held, gate.NewlyHeld), writeRecords(b.Ask, gate.Questions)); err != nil {
			return err
		}
	}
	if err := gate.Admitted(b.admit); err != nil {
		return err
	}
	if b.note, err = gate.Save(b.store.Add); err != nil {
		return err
	}
	return b.out.Flush()
}

func (b *batch) join(links sortedset.Cursor, visit func(url []byte, link record.Packed, seen bool) error) error {
	finder := b.store.Finder()
	return sortedset.Each(links, func(url, link []byte) error {
		seen, err := finder.Has(url)
		if err != nil {
			return err
		}
		return visit(url, link, seen)
	})
}

func (b *batch) admit(url []byte, link record.Packed) error {
	if err := b.store.Add(url, nil); err != nil {
		return err
	}
	return b.out.WritePacked(url, link)
}
