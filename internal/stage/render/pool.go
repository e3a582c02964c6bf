package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/hoststate"
	"pipecrawl/internal/client/web"
)

const (
	// pagesPerTab keeps memory flat: a tab's process never gives back all that a page took.
	pagesPerTab = 100
	attempts    = 3
)

// A pool lends tabs, starting the browser when the first is asked for and again when it has died.
type pool struct {
	opts   Options
	client *web.Client
	idle   chan *tab

	// A page's second attempt runs alone, so a page that crashes browsers makes no other fail twice.
	exclusive sync.RWMutex

	mu      sync.Mutex
	browser *Browser
	loader  *loader
}

func newPool(client *web.Client, opts Options) *pool {
	return &pool{opts: opts, client: client, idle: make(chan *tab, opts.Tabs)}
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.browser != nil {
		p.browser.Close()
	}
}

// A pageError is a failure that goes into a page's record and ends nothing else.
type pageError struct {
	error
	retry bool // it may not be the page's fault
}

// render changes page into the record to write. After an error there is none.
func (p *pool) render(ctx context.Context, page *record.Record) error {
	for attempt, turn := 1, p.exclusive.RLocker(); ; attempt, turn = attempt+1, &p.exclusive {
		turn.Lock()
		err := p.attempt(ctx, page)
		turn.Unlock()

		var failure pageError
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !errors.As(err, &failure):
			return err
		case !failure.retry || attempt == attempts:
			page.Error, page.Detail = record.ErrorRender, firstLine(failure.Error())
			return nil
		}
	}
}

func (p *pool) attempt(ctx context.Context, page *record.Record) error {
	t, err := p.take(ctx)
	if err != nil {
		return err
	}
	err = t.render(ctx, page, p.opts)
	t.pages++
	if err == nil && t.pages < pagesPerTab {
		p.idle <- t
		return nil
	}
	if ctx.Err() == nil {
		t.close()
	}
	if errors.As(err, new(pageError)) && t.browser.dead() {
		return pageError{errBrowserDied, true}
	}
	return err
}

func (p *pool) take(ctx context.Context) (*tab, error) {
	for {
		select {
		case t := <-p.idle:
			if t.gone.Err() == nil {
				return t, nil
			}
			t.close()
		default:
			return p.open(ctx)
		}
	}
}

// open ends the run when several browsers in a row cannot open an empty tab: that is no page's fault.
func (p *pool) open(ctx context.Context) (t *tab, err error) {
	for range attempts {
		if t, err = p.blank(ctx); err != nil {
			return nil, err
		}
		if err = t.open(ctx); err == nil {
			return t, nil
		}
		t.browser.Close()
	}
	return nil, fmt.Errorf("the browser cannot open a tab: %s; name another with --browser", firstLine(err.Error()))
}

// blank returns a tab to be opened, of a browser that runs.
func (p *pool) blank(ctx context.Context) (*tab, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if p.browser == nil || p.browser.dead() {
		b, err := Start(ctx, p.opts.Browser)
		if err != nil {
			return nil, err
		}
		dir := filepath.Join(cmp.Or(p.client.Options().State, b.scratch), hoststate.ScriptCache)
		p.browser, p.loader = b, &loader{client: p.client, cache: &cache{dir: dir}, timeout: p.opts.Timeout}
	}
	return &tab{browser: p.browser, loader: p.loader}, nil
}
