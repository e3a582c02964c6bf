package listing

import (
	"io"
	"strconv"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/result"
	"pipecrawl/internal/store/crawldir"
	"pipecrawl/internal/store/table"
)

// ListHeader names the cells of list.csv.
const ListHeader = "url,status,hops,final_url,final_status,verdict,title,noindex,canonical"

// WriteList writes a row for each URL of --list, in their order, with where it ends.
func WriteList(w io.Writer, c *report.Crawl) error {
	r, err := c.Result()
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, ListHeader+"\n"); err != nil {
		return err
	}
	rows := table.NewWriter(w)
	return record.OpenFiles(c.Path(crawldir.SeedList)).Each(func(given *record.Record) error {
		cells, err := listRow(r, given.URL)
		if err != nil {
			return err
		}
		return rows.Row(cells...)
	})
}

func listRow(r *result.Result, url string) ([]string, error) {
	e, err := r.Entry(url)
	if e == nil {
		return []string{url, "", "0", "", "", verdict.Unchecked, "", "", ""}, err
	}
	end, finalURL, finalStatus := e, url, statusOrError(e.End.Status, e.End.Error)
	if len(e.End.Path) > 0 {
		finalURL = e.End.URL()
		if end, err = r.Entry(finalURL); end == nil {
			end = new(result.Entry)
		}
		if e.End.Error == record.ErrorRedirectLoop {
			finalStatus = record.ErrorRedirectLoop
		}
	}
	noindex := ""
	if end.NoIndex {
		noindex = "true"
	}
	return []string{url, statusOrError(e.Status, e.Error), strconv.Itoa(len(e.End.Path)), finalURL, finalStatus, e.End.Verdict, end.Title, noindex, end.Canonical}, err
}

func statusOrError(status int, fault string) string {
	if status == 0 {
		return fault
	}
	return strconv.Itoa(status)
}
