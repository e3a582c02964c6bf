package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A contestant is one command, run each time in a new, empty directory.
type contestant struct {
	name    string
	command []string
	goesOn  bool                   // in the directory of the contestant before it
	code    int                    // an exit code that is as good as 0
	check   func(dir string) error // looks at what the run did; standard output is in dir/stdout
}

type measurement struct {
	wall, cpu time.Duration
	memory    int64
}

// race runs the contestants in turn, prints a line for each, and returns their medians.
func (b *bench) race(contestants ...contestant) ([]measurement, error) {
	runs := make([][]measurement, len(contestants))
	for range b.runs {
		for i, c := range contestants {
			m, err := b.measure(c)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			runs[i] = append(runs[i], m)
		}
	}
	var medians []measurement
	for i, c := range contestants {
		m := measurement{
			wall:   median(runs[i], func(m measurement) time.Duration { return m.wall }),
			cpu:    median(runs[i], func(m measurement) time.Duration { return m.cpu }),
			memory: median(runs[i], func(m measurement) int64 { return m.memory }),
		}
		b.printf("%-28s %8.3f s  %8.2f s of CPU", c.name, m.wall.Seconds(), m.cpu.Seconds())
		if m.memory > 0 { // or it ended before the first sample
			b.printf("  %6d MiB", m.memory>>20)
		}
		b.printf("\n")
		medians = append(medians, m)
	}
	return medians, nil
}

func median[T any, V cmp.Ordered](all []T, of func(T) V) V {
	sorted := slices.SortedFunc(slices.Values(all), func(a, b T) int { return cmp.Compare(of(a), of(b)) })
	return of(sorted[len(sorted)/2])
}

func ratio[N time.Duration | int64](a, b N) float64 { return float64(a) / float64(b) }

// work is where the latest run left its files.
func (b *bench) work() string { return filepath.Join(b.scratch, "work") }

func (b *bench) measure(c contestant) (m measurement, err error) {
	if !c.goesOn {
		if err := os.RemoveAll(b.work()); err != nil {
			return m, err
		}
	}
	if err := os.MkdirAll(b.work(), 0o777); err != nil {
		return m, err
	}
	stdout, err := os.Create(filepath.Join(b.work(), "stdout"))
	if err != nil {
		return m, err
	}
	defer func() { _ = stdout.Close() }() // the command wrote to it, not we
	var stderr bytes.Buffer
	cmd := exec.CommandContext(b.ctx, c.command[0], c.command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.work(), stdout, &stderr
	cmd.Env = append(os.Environ(), "LC_ALL=C", "TMPDIR="+b.scratch)
	syscall.Sync() // so that no run pays for the writes of the one before

	began := time.Now()
	if err := cmd.Start(); err != nil {
		return m, err
	}
	peak := watchMemory(cmd.Process.Pid)
	err = cmd.Wait()
	m = measurement{time.Since(began), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak()}
	if err != nil && cmd.ProcessState.ExitCode() != c.code {
		return m, fmt.Errorf("%w: %.500s", err, &stderr)
	}
	if c.check == nil {
		return m, nil
	}
	return m, c.check(b.work())
}

// watchMemory samples a tree of processes up to twenty times a second, until the function that it returns is called.
// A sample of a browser's processes is slow to take, so the sampling is held to a twentieth of a core.
func watchMemory(pid int) (peak func() int64) {
	result := make(chan int64)
	go func() {
		for most, pause := int64(0), 50*time.Millisecond; ; {
			select {
			case result <- most:
				return
			case <-time.After(pause):
			}
			began := time.Now()
			most = max(most, treeMemory(strconv.Itoa(pid)))
			pause = max(50*time.Millisecond, 20*time.Since(began))
		}
	}()
	return func() int64 { return <-result }
}

// treeMemory adds up proportional set sizes, which count a shared page once.
// A process may end at any moment, so what cannot be read counts as nothing.
func treeMemory(pid string) (size int64) {
	rollup, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
	if _, pss, ok := strings.Cut(string(rollup), "\nPss:"); ok {
		kib, _ := strconv.ParseInt(strings.Fields(pss)[0], 10, 64)
		size = kib << 10
	}
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for child := range strings.FieldsSeq(string(children)) {
			size += treeMemory(child)
		}
	}
	return size
}

// diskUse adds up the sizes of the files that match.
func diskUse(pattern string) (size int64) {
	files, _ := filepath.Glob(pattern)
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	return size
}

// hasLines is a check that a file of the run has that many lines.
func hasLines(name string, want int) func(string) error {
	return func(dir string) error {
		out, err := exec.Command("wc", "-l", filepath.Join(dir, name)).Output()
		if err == nil && strings.Fields(string(out))[0] != strconv.Itoa(want) {
			err = fmt.Errorf("want %d lines, got %s", want, out)
		}
		return err
	}
}
