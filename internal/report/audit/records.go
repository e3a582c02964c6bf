package audit

import (
	"bufio"
	"strconv"

	"pipecrawl/internal/store/table"
)

type jsonLines struct {
	findingsOnly
	out *bufio.Writer
}

func (j jsonLines) finding(f *Finding) { write(j.out, toJSON(f), "\n") }

type csvRows struct {
	findingsOnly
	rows *table.Writer
}

func beginCSV(out *bufio.Writer) format {
	write(out, "url,check,severity,target,detail,rounds,file,line,anchor,kind\n")
	return csvRows{rows: table.NewWriter(out)}
}

func (c csvRows) finding(f *Finding) {
	line := ""
	if f.Line != 0 {
		line = strconv.Itoa(f.Line)
	}
	_ = c.rows.Row(plain(f.URL), f.Check, f.Severity, plain(f.Target), plain(f.Detail), strconv.Itoa(f.Rounds), plain(f.File), line, plain(f.Anchor), f.Kind)
}
