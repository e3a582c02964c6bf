package crawldb

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
)

// Row scans the one row of a query.
func (db *DB) Row(ctx context.Context, query string, into ...any) error {
	return db.conn.QueryRowContext(ctx, query).Scan(zeroForNull(into)...)
}

// A Query is SQL with the values of its parameters.
type Query struct {
	SQL  string
	Args []any
}

// Q returns a Query.
func Q(sql string, args ...any) Query { return Query{sql, args} }

// Exec runs one or more statements.
func (db *DB) Exec(ctx context.Context, q Query) error {
	return machineFault(db.exec(ctx, q.SQL, q.Args...))
}

// Insert stores in a table the rows that fill adds, each with a value for every
// column; an integer must be an int64. Fill cannot use the database.
func (db *DB) Insert(ctx context.Context, table string, fill func(add func(row ...driver.Value) error) error) error {
	return machineFault(db.insert(ctx, func(in *inserter) error { return fill(in.table(table).add) }))
}

// Each scans every row of a query and calls visit after each. NULL gives a zero value.
func (db *DB) Each(ctx context.Context, q Query, into []any, visit func() error) error {
	rows, err := db.conn.QueryContext(ctx, q.SQL, q.Args...)
	if err != nil {
		return machineFault(err)
	}
	into = zeroForNull(into)
	for err == nil && rows.Next() {
		if err = rows.Scan(into...); err == nil {
			err = visit()
		}
	}
	return machineFault(cmp.Or(err, rows.Err(), rows.Close()))
}

// All returns the rows of a query; fields says where in a T each column goes.
func All[T any](ctx context.Context, db *DB, q Query, fields func(*T) []any) ([]T, error) {
	var all []T
	var row T
	err := db.Each(ctx, q, fields(&row), func() error {
		all = append(all, row)
		return nil
	})
	return all, err
}

func zeroForNull(into []any) []any {
	wrapped := make([]any, len(into))
	for i, field := range into {
		switch field := field.(type) {
		case *string:
			wrapped[i] = orZero[string]{field}
		case *int:
			wrapped[i] = orZero[int]{field}
		case *bool:
			wrapped[i] = orZero[bool]{field}
		default:
			wrapped[i] = field
		}
	}
	return wrapped
}

type orZero[T any] struct{ field *T }

func (z orZero[T]) Scan(column any) error {
	var value sql.Null[T]
	err := value.Scan(column)
	*z.field = value.V
	return err
}
