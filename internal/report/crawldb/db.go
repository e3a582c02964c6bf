// Package crawldb owns crawl.db: its schema, how it is built, and the
// questions that take joins to answer.
//
// SQLite is slow to sort and quick to append, so the rows are sorted outside it
// and arrive in key order. The result has the pages in order, and they are numbered first (pages.go). Then
// everything that mentions a URL is sorted by that URL (mention.go), and one
// pass over the result numbers the other URLs and fills the tables (merge.go).
package crawldb

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"pipecrawl/internal/report"
	"pipecrawl/internal/result"
	"pipecrawl/internal/result/outbound"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/durable"
)

// version is the schema's, kept in PRAGMA user_version. A database is derived
// from its crawl, so one of another version is never read, only built anew.
const version = 3

var (
	//go:embed schema.sql
	schema string
	//go:embed indexes.sql
	indexes string
)

// A DB is an open database. It has one connection, since a temporary database
// is private to the connection that made it.
type DB struct {
	// Omitted counts the outbound links that WithJudged has left out.
	Omitted int

	pool *sql.DB
	conn *sql.Conn
}

// Extras is what Write does besides. Either may be nil.
type Extras struct {
	// Outbound gets the tables of a crawl's outbound links, which the same sort has given.
	Outbound func(*report.Crawl, *outbound.Tables) error
	// Finish may add to the database once it is whole.
	Finish func(*DB) error

	judgedOnly bool
}

// Write builds the database of the crawls, and then puts it at path.
func Write(ctx context.Context, path string, crawls []*report.Crawl, extras Extras) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; name one for the database", path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // the link keeps its place
	}
	f, err := durable.Create(path, 0o666)
	if err != nil {
		return err
	}
	defer f.Discard()
	// durable holds a lock on the file, with which SQLite's own would clash on some systems.
	db, err := create(ctx, fileURI(f.Temp())+"?nolock=1", filepath.Dir(path), crawls, extras)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := db.close(); err != nil {
		return err
	}
	return f.Commit()
}

// With calls use with the database of one crawl: its crawl.db if that is up to
// date, else a temporary one without a name.
func With(ctx context.Context, c *report.Crawl, use func(*DB) error) error {
	return with(ctx, c, Extras{}, use)
}

// WithJudged is With for questions about pages and verdicts. Its temporary database leaves out the links that
// nothing is known about, which may be most: until outbound links are checked, the <a> links to other public domains.
func WithJudged(ctx context.Context, c *report.Crawl, use func(*DB) error) error {
	return with(ctx, c, Extras{judgedOnly: true}, use)
}

func with(ctx context.Context, c *report.Crawl, extras Extras, use func(*DB) error) error {
	db, err := open(ctx, c, extras)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path(), err)
	}
	defer func() { _ = db.close() }() // only read from
	return use(db)
}

func open(ctx context.Context, c *report.Crawl, extras Extras) (*DB, error) {
	tempDir := c.TempDir()
	if want := fingerprint(c); want != "" {
		if db, err := connect(ctx, ReadOnly(c.Path(crawldir.Database)), tempDir); err == nil {
			var got string
			if db.Row(ctx, "SELECT group_concat(fingerprint) FROM crawls", &got) == nil && got == want {
				return db, nil
			}
			_ = db.close() // only read from
		}
	}
	return create(ctx, "file:", tempDir, []*report.Crawl{c}, extras)
}

// fingerprint tells one state of a crawl from another, and is "" while pages are still to be fetched.
func fingerprint(c *report.Crawl) string {
	if c.Outcome == "" || c.Restarting() {
		return ""
	}
	return fmt.Sprintln(version, c.Ended(), result.StateOf(c.Snapshot))
}

// ReadOnly returns the name by which SQLite reads a crawl.db. That file is replaced, never changed, so it needs no locks.
func ReadOnly(path string) string { return fileURI(path) + "?mode=ro&immutable=1" }

func fileURI(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return "file://" + (&url.URL{Path: path}).EscapedPath()
}

func connect(ctx context.Context, uri, tempDir string) (*DB, error) {
	pool, err := sql.Open("sqlite", uri)
	if err != nil {
		return nil, err
	}
	db := &DB{pool: pool}
	if db.conn, err = pool.Conn(ctx); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	// The cache's size is also how much SQLite sorts in memory.
	err = db.exec(ctx, "PRAGMA temp_store_directory = '"+strings.ReplaceAll(tempDir, "'", "''")+"'; PRAGMA cache_size = -8192")
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

func create(ctx context.Context, uri, tempDir string, crawls []*report.Crawl, extras Extras) (*DB, error) {
	db, err := connect(ctx, uri, tempDir)
	if err != nil {
		return nil, err
	}
	if err := db.fill(ctx, tempDir, crawls, extras); err != nil {
		_ = db.close() // it is thrown away
		return nil, machineFault(err)
	}
	return db, nil
}

// fill needs no journal: the file has no reader until it is whole.
func (db *DB) fill(ctx context.Context, tempDir string, crawls []*report.Crawl, extras Extras) (err error) {
	setup := fmt.Sprintf("PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA user_version = %d; BEGIN;", version)
	if err := db.exec(ctx, setup+withFacts(schema)); err != nil {
		return err
	}
	var used ids
	var tables errgroup.Group // they are written while SQLite makes its indexes
	tables.SetLimit(1)
	defer func() { err = errors.Join(err, tables.Wait()) }()
	for _, c := range crawls {
		used.crawl++
		l := &loader{crawl: c, used: &used, firstID: used.url + 1, tempDir: tempDir, fingerprint: fingerprint(c), judgedOnly: extras.judgedOnly}
		if err := db.load(ctx, l, extras.Outbound, &tables); err != nil {
			return err
		}
		db.Omitted += l.omitted
	}
	if err := db.exec(ctx, indexes+"COMMIT"); err != nil || extras.Finish == nil {
		return err
	}
	return extras.Finish(db)
}

// machineFault gives a full disk the error that every tool knows the remedy for.
func machineFault(err error) error {
	if fault, ok := errors.AsType[*sqlite.Error](err); ok && fault.Code() == codes.SQLITE_FULL {
		return syscall.ENOSPC
	}
	return err
}

func (db *DB) close() error { return errors.Join(db.conn.Close(), db.pool.Close()) }

func (db *DB) exec(ctx context.Context, statements string, args ...any) error {
	_, err := db.conn.ExecContext(ctx, statements, args...)
	return err
}

// IsPage is true of a row of the view pages that is an HTML document of the site, and answered 2xx.
const IsPage = `status / 100 = 2 AND location IS NULL AND verdict = 'ok' AND type IN ('text/html', 'application/xhtml+xml') AND kind IS NOT 'asset' AND NOT checked_only`
