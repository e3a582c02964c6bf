package many

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"pipecrawl/internal/base/cli"
)

var (
	arrayLimits = regexp.MustCompile(`\b(?:MaxArraySize|max_array_tasks) *= *(\d+)`)
	jobID       = regexp.MustCompile(`(?m)^\d+`) // a cluster's name may follow
)

// A shared controller should not be asked often: the pauses grow up to this.
const longestPause = time.Minute

// arrayLimit returns how many of the tasks wanted one job array may have on this cluster.
func arrayLimit(ctx context.Context, wanted int) (int, error) {
	config, err := output(ctx, "scontrol", "show", "config")
	if err != nil {
		return 0, fmt.Errorf("%w; run this where Slurm takes jobs, or use --engine local", err)
	}
	for _, match := range arrayLimits.FindAllStringSubmatch(config, -1) {
		limit, _ := strconv.Atoi(match[1])
		wanted = min(wanted, limit)
	}
	if wanted == 0 {
		return 0, errors.New("this cluster allows no job arrays; submit crawl-many --engine local as one job")
	}
	return wanted, nil
}

// jobs returns the ids of the latest run's jobs, as squeue and scancel take them.
func (d Dir) jobs() string {
	text, _ := os.ReadFile(d.work(jobsFile)) // none were submitted
	return strings.Join(jobID.FindAllString(string(text), -1), ",")
}

// inSlurm reports whether any job of the latest run waits or runs.
func (d Dir) inSlurm(ctx context.Context) (bool, error) {
	jobs := d.jobs()
	if jobs == "" {
		return false, nil
	}
	listed, err := output(ctx, "squeue", "--all", "--noheader", "--format=%i", "--jobs="+jobs)
	if errors.Is(err, exec.ErrNotFound) || err != nil && strings.Contains(err.Error(), "Invalid job id") {
		return false, nil // the directory has left the cluster, or Slurm has forgotten the jobs
	}
	return listed != "", err
}

// Await ends the run once its jobs have left the queue.
func (d Dir) Await(ctx context.Context, env cli.Env) error {
	if err := d.Submitted(env); err != nil {
		return err
	}
	for pause := time.Second; ; pause = min(pause+pause/10, longestPause) {
		queued, err := d.inSlurm(ctx)
		if err == nil && !queued {
			return d.End(env)
		}
		if err != nil && ctx.Err() == nil {
			env.Warn("%v; still waiting", err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			env.Warn("interrupted, but the jobs go on; follow them with --status, or end them with: scancel %s", strings.ReplaceAll(d.jobs(), ",", " "))
			return ctx.Err()
		}
	}
}

// Submitted tells which jobs the script has submitted.
func (d Dir) Submitted(env cli.Env) error {
	p, err := d.plan()
	if err == nil && !p.Quiet {
		env.Warn("submitted Slurm jobs %s; follow them with: %s", d.jobs(), cli.Advice("crawl-many", "--status", "-d", string(d)))
	}
	return err
}

func output(ctx context.Context, program string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, program, args...).Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return "", fmt.Errorf("%s failed: %s", program, lastLine(exit.Stderr))
	}
	return string(bytes.TrimSpace(out)), err
}

func lastLine(text []byte) string {
	text = bytes.TrimSpace(text)
	return string(text[bytes.LastIndexByte(text, '\n')+1:])
}
