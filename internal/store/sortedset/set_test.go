package sortedset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func add(t *testing.T, dir, name string, entries map[string]string, commit bool) {
	t.Helper()
	b, err := Begin(t.Context(), dir, name)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		err = errors.Join(err, b.Add([]byte(key), []byte(entries[key])))
	}
	if commit {
		err = errors.Join(err, b.Commit(fmt.Append(nil, len(entries))))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func numbered(from, n int) map[string]string {
	entries := map[string]string{}
	for i := range n {
		entries[fmt.Sprintf("https://example.test/%x", uint32(from+i)*2654435761)] = ""
	}
	return entries
}

func TestSetEqualsAMap(t *testing.T) {
	for seed := range uint64(4) {
		r, dir := rand.New(rand.NewPCG(seed, 1)), t.TempDir()
		model, earlier, newest := map[string]string{}, map[string]string{}, ""
		for range 25 {
			entries, name, commit := map[string]string{}, []string{"", "a", "b"}[r.IntN(3)], r.IntN(5) > 0
			for range r.IntN(1 << r.IntN(13)) {
				entries[randomText(r)+fmt.Sprint(r.IntN(20))] = randomText(r)
			}
			if add(t, dir, name, entries, commit); commit {
				if name == "" || name != newest {
					earlier = model
				}
				model, newest = maps.Clone(earlier), name
				for key, value := range entries {
					if old, found := model[key]; !found || value < old {
						model[key] = value
					}
				}
			}
			checkSet(t, r, dir, model)
		}
	}
}

func checkSet(t *testing.T, r *rand.Rand, dir string, model map[string]string) {
	t.Helper()
	s := must(Open(dir, ""))
	defer s.Close()
	start, finder := randomText(r), s.Finder()
	var want []entry
	for _, key := range slices.Sorted(maps.Keys(model)) {
		if key >= start {
			want = append(want, entry{key, model[key]})
		}
	}
	if got := collect(t, s.From([]byte(start))); !slices.Equal(got, want) {
		t.Fatalf("the set has %d entries from %q, the map %d, or they differ", len(got), start, len(want))
	}
	keys := make([]string, 200)
	for i := range keys {
		keys[i] = randomText(r) + fmt.Sprint(r.IntN(20))
	}
	slices.Sort(keys[20:])
	for _, key := range keys {
		value, found, err := finder.Get([]byte(key))
		if want, has := model[key]; err != nil || found != has || string(value) != want {
			t.Fatalf("Get(%q) = %q, %t, %v; want %q, %t", key, value, found, err, want, has)
		}
	}
}

func TestRunsAreMergedAsTheyPileUp(t *testing.T) {
	dir := t.TempDir()
	for i := range 100 {
		add(t, dir, "", numbered(i*700, 700), true)
	}
	if files := must(os.ReadDir(dir)); len(files) > 12 {
		t.Errorf("%d files after 100 batches", len(files))
	}
}

func readAll(dir string) error {
	s, err := Open(dir, "")
	if err != nil {
		return err
	}
	defer s.Close()
	finder := s.Finder()
	for _, key := range slices.Sorted(maps.Keys(numbered(0, 5000))) {
		if found, err := finder.Has([]byte(key)); err != nil {
			return err
		} else if !found {
			return errors.New("a key was read as unseen")
		}
	}
	return nil
}

func TestDamageIsReportedByName(t *testing.T) {
	dir := t.TempDir()
	add(t, dir, "", numbered(0, 4990), true)
	add(t, dir, "", numbered(4990, 10), true)
	for _, name := range []string{manifestFile, fmt.Sprintf(runName, 1)} {
		path := filepath.Join(dir, name)
		sound := must(os.ReadFile(path))
		check := func(fault string, err error) {
			if err = errors.Join(err, readAll(dir)); err == nil || !strings.Contains(err.Error(), path) {
				t.Errorf("%s %s: got %v", name, fault, err)
			}
		}
		for at := len(sound) - 1; at >= 0; at -= 1 + (len(sound)-at)/10 {
			flipped := slices.Clone(sound)
			flipped[at] ^= 4
			check(fmt.Sprint("flipped at ", at), os.WriteFile(path, flipped, 0o666))
			check(fmt.Sprint("cut at ", at), os.WriteFile(path, sound[:at], 0o666))
		}
		check("removed", os.Remove(path))
		if err := errors.Join(os.WriteFile(path, sound, 0o666), readAll(dir)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWritersWaitForEachOtherAndReadersDoNot(t *testing.T) {
	dir := t.TempDir()
	add(t, dir, "", numbered(0, 5000), true)
	b := must(Begin(t.Context(), dir, ""))
	defer b.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Begin(ctx, dir, ""); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second writer got %v", err)
	}
	if note, err := ReadNote(dir); string(note) != "5000" || errors.Join(err, readAll(dir)) != nil {
		t.Errorf("a reader got %q, %v", note, err)
	}
}

func FuzzBlockReader(f *testing.F) {
	var w blockWriter
	w.add([]byte("https://a.test/"), nil)
	w.add([]byte("https://a.test/b"), []byte("value"))
	f.Add(w.data)
	f.Fuzz(func(t *testing.T, data []byte) {
		for r := (blockReader{data: data}); r.Next(); {
			if len(r.key)+len(r.value) > len(data) {
				t.Fatal("an entry is longer than its block")
			}
		}
	})
}
