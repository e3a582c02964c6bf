package crawldb

import (
	"cmp"
	"context"
	"database/sql/driver"
	"strings"
)

const (
	valuesPerStatement = 1600
	batchesInFlight    = 8
)

// A table gathers rows, and hands them on a statement's worth at a time.
type table struct {
	name    string
	columns int
	values  []driver.NamedValue
	out     *inserter
}

// An inserter runs INSERT statements on one core while the rows are made on another.
type inserter struct {
	tables []*table
	full   chan table
	spare  chan []driver.NamedValue
	failed chan struct{}
}

// insert runs produce, and stores the rows that it adds to the inserter's tables.
func (db *DB) insert(ctx context.Context, produce func(*inserter) error) error {
	in := &inserter{
		full:   make(chan table, batchesInFlight),
		spare:  make(chan []driver.NamedValue, 2*batchesInFlight),
		failed: make(chan struct{}),
	}
	stored := make(chan error, 1)
	go func() {
		// database/sql would check and copy every value once more.
		stored <- db.conn.Raw(func(conn any) error { return in.store(ctx, conn.(driver.Conn)) })
		close(in.failed)
	}()
	err := produce(in)
	for _, t := range in.tables {
		err = cmp.Or(err, t.flush())
	}
	close(in.full)
	return cmp.Or(<-stored, err)
}

func (in *inserter) table(name string) *table {
	in.tables = append(in.tables, &table{name: name, out: in})
	return in.tables[len(in.tables)-1]
}

// add adds a row, with a value for every column. An integer must be an int64.
func (t *table) add(row ...driver.Value) error {
	t.columns = len(row)
	for _, value := range row {
		t.values = append(t.values, driver.NamedValue{Ordinal: len(t.values) + 1, Value: value})
	}
	if len(t.values) < valuesPerStatement {
		return nil
	}
	return t.flush()
}

func (t *table) flush() error {
	if len(t.values) == 0 {
		return nil
	}
	select {
	case t.out.full <- *t:
	case <-t.out.failed:
		return context.Canceled // insert reports the cause
	}
	select {
	case t.values = <-t.out.spare:
	default:
		t.values = nil
	}
	return nil
}

func (in *inserter) store(ctx context.Context, conn driver.Conn) (err error) {
	type shape struct {
		table  string
		values int
	}
	prepared := map[shape]driver.Stmt{}
	defer func() {
		for _, statement := range prepared {
			err = cmp.Or(err, statement.Close())
		}
	}()
	for batch := range in.full {
		key := shape{batch.name, len(batch.values)}
		if prepared[key] == nil {
			statement, err := conn.Prepare(batch.statement())
			if err != nil {
				return err
			}
			prepared[key] = statement
		}
		// A context that can end would cost a goroutine a statement.
		_, err := prepared[key].(driver.StmtExecContext).ExecContext(context.Background(), batch.values)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		select {
		case in.spare <- batch.values[:0]:
		default:
		}
	}
	return nil
}

// statement says OR FAIL, which spares SQLite a record of how to undo it.
func (t *table) statement() string {
	row := ",(?" + strings.Repeat(",?", t.columns-1) + ")"
	return "INSERT OR FAIL INTO " + t.name + " VALUES " + strings.Repeat(row, len(t.values)/t.columns)[1:]
}

// text, number and flag turn what a record leaves out into NULL.
func text[T string | []byte](s T) driver.Value {
	if len(s) == 0 {
		return nil
	}
	return string(s)
}

func number(n int) driver.Value {
	if n == 0 {
		return nil
	}
	return int64(n)
}

func flag(set bool) driver.Value {
	if !set {
		return nil
	}
	return true
}
