//go:build all

package e2e_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pipecrawl/internal/dev/testbin"
	"pipecrawl/internal/dev/testsite"
)

const arraySize = 8

const slurmConf = `ClusterName=practice
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=%[1]s/munge.socket,cred_expire=5
StateSaveLocation=%[1]s/state
SlurmdSpoolDir=%[1]s/spool-%%n
SlurmctldPidFile=%[1]s/slurmctld.pid
SlurmdPidFile=%[1]s/slurmd-%%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
JobCompType=jobcomp/filetxt
JobCompLoc=%[1]s/jobs.txt
MaxArraySize=%[2]d
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=2
NodeName=two NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=2
PartitionName=closed Nodes=ALL Default=YES State=INACTIVE
PartitionName=open Nodes=ALL
`

// isolated reports whether the test runs in namespaces of its own, and otherwise runs it
// there. Slurm's daemons then reach nothing but loopback, and cannot outlive the test.
func isolated(t *testing.T) bool {
	const marker = "PIPECRAWL_TEST_ISOLATED"
	if os.Getenv(marker) != "" {
		return true
	}
	testbin.Need(t, "unshare", "ip", "munged", "slurmctld", "slurmd", "sbatch")
	testbin.Dir(t)
	unshare := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if out, err := exec.Command("unshare", append(unshare, "true")...).CombinedOutput(); err != nil {
		testbin.Lack(t, "the right to make namespaces (%s)", out)
	}
	// Slurm's name look-ups fail unless there is an address besides 127.0.0.1.
	const setup = `ip link set lo up && ip address add 127.0.0.2/8 dev lo && ` + marker + `=1 "$@"; exit $?`
	r := start(t, "unshare", append(unshare, "sh", "-c", setup, "sh", os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")...)
	t.Log(&r.exits(0).says("--- PASS: " + t.Name()).stdout)
	return false
}

// startCluster returns the directory of a cluster of two nodes.
func startCluster(t *testing.T) string {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	must(t, os.WriteFile(path("munge.key"), []byte(rand.Text()+rand.Text()), 0o600))
	must(t, os.WriteFile(path("slurm.conf"), fmt.Appendf(nil, slurmConf, dir, arraySize), 0o666))
	t.Setenv("SLURM_CONF", path("slurm.conf"))
	daemon := func(program string, args ...string) {
		r := start(t, program, args...)
		t.Cleanup(func() {
			r.signal(syscall.SIGKILL)
			if r.code(); t.Failed() {
				t.Logf("%v:\n%s", r.Args, &r.stderr)
			}
		})
	}
	daemon("munged", "--foreground", "--force", "--key-file="+path("munge.key"), "--socket="+path("munge.socket"),
		"--pid-file="+path("munge.pid"), "--seed-file="+path("munge.seed"))
	eventually(t, "munged", func() bool { return exists(path("munge.socket")) })
	daemon("slurmctld", "-D")
	daemon("slurmd", "-D", "-N", "one")
	daemon("slurmd", "-D", "-N", "two")
	eventually(t, "two idle nodes", func() bool {
		out, _ := exec.Command("sinfo", "--noheader", "--partition=open", "--format=%D %t").Output()
		return string(out) == "2 idle\n"
	})
	return dir
}

func slurm(t *testing.T, program string, args ...string) string {
	t.Helper()
	return start(t, program, args...).exits(0).stdout.String()
}

// processesWith returns the environments, by process id, of those whose /proc file of that name has the word.
func processesWith(t *testing.T, file, word string) map[int][]string {
	found := map[int][]string{}
	for _, process := range glob(t, "/proc", "[0-9]*") {
		words := func(name string) []string {
			text, _ := os.ReadFile(filepath.Join(process, name)) // it may have ended
			return strings.Split(string(text), "\x00")
		}
		if pid, _ := strconv.Atoi(filepath.Base(process)); slices.Contains(words(file), word) {
			found[pid] = words("environ")
		}
	}
	return found
}

// jobOf returns the id of the array task that is crawling into dir.
func jobOf(t *testing.T, dir string) string {
	for _, environment := range processesWith(t, "cmdline", dir) {
		value := func(name string) string {
			i := slices.IndexFunc(environment, func(v string) bool { return strings.HasPrefix(v, name+"=") })
			return strings.TrimPrefix(environment[i], name+"=")
		}
		return value("SLURM_ARRAY_JOB_ID") + "_" + value("SLURM_ARRAY_TASK_ID")
	}
	t.Fatalf("no task crawls into %s", dir)
	return ""
}

func TestSlurm(t *testing.T) {
	if !isolated(t) {
		return
	}
	cluster := startCluster(t)
	t.Run("gives the same files as local, also after kills", func(t *testing.T) { slurmMatchesLocal(t, cluster) })
	t.Run("names a failed site", slurmNamesFailure)
	t.Run("detaches and keeps secrets out of the jobs", func(t *testing.T) { slurmDetaches(t, cluster) })
}

func slurmMatchesLocal(t *testing.T, cluster string) {
	var gates []*gate
	var urls []string
	for seed := range 20 {
		gates = append(gates, serveGated(t, testsite.NewMaze(60, uint64(seed)), "/room/30"))
	}
	slices.SortFunc(gates, func(a, b *gate) int { return strings.Compare(a.URL, b.URL) })
	for i, g := range gates {
		if urls = append(urls, g.URL); i >= 2 {
			g.open()
		}
	}
	dir, sites := filepath.Join(t.TempDir(), "it's $a dir"), sitesFile(t, urls...)
	args := []string{"--engine", "slurm", sites, "--timeout", "5m", "--", "--partition=open"}
	r := crawlMany(t, dir, args...)

	// One task dies of kill -9 and is then requeued; another is requeued as it runs.
	eventually(t, "two tasks in mid-level", func() bool { return gates[0].reached.Load() && gates[1].reached.Load() })
	killed, requeued := jobOf(t, siteDir(dir, urls[0])), jobOf(t, siteDir(dir, urls[1]))
	_, task, _ := strings.Cut(killed, "_")
	for pid := range processesWith(t, "environ", "SLURM_ARRAY_TASK_ID="+task) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	eventually(t, "Slurm to see the kill", func() bool { return strings.Contains(slurm(t, "scontrol", "show", "job", killed), "JobState=FAILED") })
	slurm(t, "scontrol", "requeue", killed+","+requeued)
	eventually(t, "the task to stop", func() bool { return len(processesWith(t, "cmdline", siteDir(dir, urls[1]))) == 0 })
	gates[0].open()
	gates[1].open()
	r.exits(0)

	local := t.TempDir()
	crawlMany(t, local, sites).exits(0)
	for _, url := range urls {
		sameResult(t, siteDir(dir, url), siteDir(local, url))
		r.says(strings.TrimPrefix(url, "http://"))
	}
	for _, job := range []string{killed, requeued} {
		if state := slurm(t, "scontrol", "show", "job", job); !strings.Contains(state, "Restarts=1") || !strings.Contains(state, "JobState=COMPLETED") {
			t.Errorf("task %s was not run again to its end:\n%s", job, state)
		}
	}
	if jobs := read(t, cluster, "jobs.txt"); !strings.Contains(jobs, "NodeList=one") || !strings.Contains(jobs, "NodeList=two") {
		t.Errorf("not both nodes had work:\n%s", jobs)
	}

	before := gates[0].Requests()
	must(t, os.Remove(filepath.Join(dir, "report.html")))
	crawlMany(t, dir, args...).exits(0)
	if gates[0].Requests() != before || !exists(dir, "report.html") {
		t.Error("a second run must make the report, and no request")
	}
}

func slurmNamesFailure(t *testing.T) {
	good, bad := testsite.Serve(t, testsite.Chain(2)), testsite.Serve(t, testsite.Pages{})
	dir, sites := filepath.Join(t.TempDir(), "100%j"), sitesFile(t, good.URL, bad.URL)
	crawlMany(t, dir, "--engine", "slurm", sites).exits(1).says("sbatch", "partition")
	crawlMany(t, dir, "--engine", "slurm", "--tasks", "1", sites, "--", "-p", "open").exits(1).says(bad.Listener.Addr().String()+" failed", "404")
	if !exists(siteDir(dir, good.URL), "done") || !exists(dir, "report.html") {
		t.Error("the failure kept the other site or the report from being done")
	}
}

func slurmDetaches(t *testing.T, cluster string) {
	site := serveGated(t, behindSignIn(testsite.Chain(3)), "/page/1")
	dir, sites := t.TempDir(), sitesFile(t, strings.Replace(site.URL, "//", "//ann:sesame@", 1))
	crawlMany(t, dir, "--engine", "slurm", "--detach", sites, "--header", "X-Key: sesame", "--", "-p", "open").exits(0).says("submitted")
	eventually(t, "the task", site.reached.Load)
	if files := filesWith(t, filepath.Join(cluster, "state"), "sesame"); len(files) > 0 {
		t.Errorf("Slurm has a secret in %v", files)
	}
	crawlMany(t, dir, sites, "--fresh").exits(75).says("Slurm still has its jobs")
	site.open()
	eventually(t, "the jobs to end", func() bool { return slurm(t, "squeue", "--noheader") == "" })
	crawlMany(t, dir, "--status").exits(0).says("complete")
	if !exists(dir, "report.html") {
		t.Error("there is no report")
	}
}
