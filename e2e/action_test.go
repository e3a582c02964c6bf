package e2e_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"pipecrawl/internal/dev/testbin"
)

type workflowStep struct {
	ID, Uses, Run string
	With, Env     map[string]string
}

var expression = regexp.MustCompile(`\$\{\{ ([\w.-]+) \}\}`)

// A runner runs steps as GitHub's does, but for other people's actions.
type runner struct {
	t         *testing.T
	dir, temp string
	values    map[string]string // of expressions
	log       string
}

func newRunner(t *testing.T, dir string) *runner {
	testbin.Product(t)
	return &runner{t: t, dir: dir, temp: t.TempDir(), values: map[string]string{}}
}

func (r *runner) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(e string) string { return r.values[expression.FindStringSubmatch(e)[1]] })
}

// steps returns the exit code of the first that fails.
func (r *runner) steps(all []workflowStep) (code int) {
	for i := 0; i < len(all) && code == 0; i++ {
		if s := all[i]; strings.HasPrefix(s.Uses, "OWNER/pipecrawl") {
			code = r.action(s)
		} else if s.Run != "" {
			code = r.script(s)
		}
	}
	return code
}

func (r *runner) script(s workflowStep) int {
	if expression.MatchString(s.Run) {
		r.t.Errorf("an expression would become code in\n%s", s.Run)
	}
	must(r.t, os.WriteFile(r.temp+"/output", nil, 0o666))
	args := []string{"-C", r.dir, "GITHUB_BASE_REF=main", "GITHUB_ACTION_PATH=" + testbin.Root(), "RUNNER_TEMP=" + r.temp,
		"GITHUB_OUTPUT=" + r.temp + "/output", "GITHUB_STEP_SUMMARY=" + r.temp + "/summary"}
	for name, value := range s.Env {
		args = append(args, name+"="+r.expand(value))
	}
	step := start(r.t, "env", append(args, "bash", "-eo", "pipefail", "-c", strings.ReplaceAll(s.Run, "pipx install", ":"))...)
	code := step.code()
	r.log += step.stdout.String() + step.stderr.String()
	for line := range strings.Lines(read(r.t, r.temp, "output")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		r.values["steps."+s.ID+".outputs."+name] = value
	}
	return code
}

func (r *runner) action(s workflowStep) int {
	var action struct {
		Inputs, Outputs map[string]struct{ Default, Value string }
		Runs            struct{ Steps []workflowStep }
	}
	must(r.t, yaml.Unmarshal([]byte(read(r.t, testbin.Root(), "action.yml")), &action))
	for name, input := range action.Inputs {
		r.values["inputs."+name] = input.Default
	}
	for name, value := range s.With {
		if _, known := action.Inputs[name]; !known {
			r.t.Errorf("the action has no input %s", name)
		}
		r.values["inputs."+name] = r.expand(value)
	}
	code := r.steps(action.Runs.Steps)
	for name, output := range action.Outputs {
		r.values["steps."+s.ID+".outputs."+name] = r.expand(output.Value)
	}
	return code
}

// workflow runs the job "audit" of a workflow, and wants an exit code.
func (r *runner) workflow(text string, code int) *runner {
	var w struct {
		Jobs struct {
			Audit struct{ Steps []workflowStep }
		}
	}
	must(r.t, yaml.Unmarshal([]byte(text), &w))
	if got := r.steps(w.Jobs.Audit.Steps); got != code || r.log == "" {
		r.t.Fatalf("exit %d, want %d:\n%s", got, code, r.log)
	}
	return r
}

func TestTheActionsInputsStayText(t *testing.T) {
	t.Parallel()
	const folder = `a "b" $(touch ran) *`
	r := newRunner(t, t.TempDir())
	putFiles(t, r.dir, map[string]string{
		folder + "/index.html": soundPage("home", `<a href="/gone">Gone</a> <a href="/old/a">Old</a>`),
		"audit options":        "\uFEFF  --ignore /old/   # known\r\n",
	})
	with := map[string]string{"url": garden, "folder": folder, "audit-options": "audit options"}
	if code := r.action(workflowStep{With: with}); code != 4 || exists(r.dir, "ran") || strings.Count(r.log, "::error ") != 1 || !strings.Contains(read(t, r.temp, "summary"), "/gone") {
		t.Errorf("exit %d:\n%s", code, r.log)
	}
	if delete(with, "folder"); r.action(workflowStep{With: with}) != 2 {
		t.Error("with neither a folder nor a preview, it would crawl the public site")
	}
}
