package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
	"github.com/xhit/go-str2duration/v2"

	"pipecrawl/internal/base/record"
)

// Duration is a flag that takes 500ms, 9m, 7d or plain seconds. What d holds is the default.
func Duration(d *time.Duration) pflag.Value { return (*duration)(d) }

type duration time.Duration

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d == 0 {
		return "0"
	}
	return str2duration.String(time.Duration(*d))
}

func (d *duration) Set(s string) error {
	if _, err := strconv.ParseFloat(s, 64); err == nil {
		s += "s"
	}
	v, err := str2duration.ParseDuration(s)
	if err != nil || v < 0 {
		return errors.New("want a duration such as 500ms, 30, 9m or 7d")
	}
	*d = duration(v)
	return nil
}

// Size is a flag that takes 64MiB, 1GB or plain bytes. What n holds is the default.
func Size(n *int64) pflag.Value { return (*size)(n) }

type size int64

func (n *size) Type() string { return "size" }

func (n *size) String() string {
	if *n > 0 && *n%(1<<20) == 0 {
		return strconv.FormatInt(int64(*n>>20), 10) + "MiB"
	}
	return strconv.FormatInt(int64(*n), 10)
}

func (n *size) Set(s string) error {
	v, err := humanize.ParseBytes(s)
	if err != nil || v == 0 || v > math.MaxInt64 {
		return errors.New("want a size such as 500KiB or 64MiB")
	}
	*n = size(v)
	return nil
}

// Count is a flag that takes a whole number no less than least. What n holds is the default.
func Count(n *int, least int) pflag.Value { return count{n, least} }

type count struct {
	n     *int
	least int
}

func (c count) Type() string   { return "N" }
func (c count) String() string { return strconv.Itoa(*c.n) }

func (c count) Set(s string) error {
	v, err := strconv.Atoi(s)
	if err != nil || v < c.least {
		return errors.New("want a whole number, " + strconv.Itoa(c.least) + " or more")
	}
	*c.n = v
	return nil
}

// Expand replaces each value of the form @FILE with that file's lines. That
// keeps secrets and long lists off the command line.
func Expand(values []string) ([]string, error) {
	var all []string
	for _, v := range values {
		file, ok := strings.CutPrefix(v, "@")
		if !ok {
			all = append(all, v)
			continue
		}
		if file == "" {
			return nil, Usagef("@ needs the name of a file after it")
		}
		lines, err := record.ReadLines(file)
		if err != nil {
			return nil, err
		}
		all = append(all, lines...)
	}
	return all, nil
}
