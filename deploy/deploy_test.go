package deploy_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lakescan/lakescan/internal/cli"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	check(t, err)
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func find(t *testing.T, text, pattern string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if found == nil {
		t.Fatalf("the example has no %s", pattern)
	}
	return found
}

// job is an example's command. kept is the folder that its scheduler keeps between runs.
type job struct {
	policy, kept string
	env, args    []string
}

// runTwice moves a job's paths into a temporary folder, and runs it on a sick table. The first run
// must fail on the finding, and the second must know it from the first.
func (j job) runTwice(t *testing.T) {
	t.Chdir(t.TempDir())
	gateway := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer gateway.Close()
	relocate := strings.NewReplacer("=/etc/lakescan/", "=", "=/", "=./", "$GITHUB_STEP_SUMMARY", "summary.md", `"`, "").Replace
	args := []string{"./lake"}
	for _, arg := range j.args {
		if strings.HasPrefix(arg, "--pushgateway=") {
			arg = "--pushgateway=" + gateway.URL
		}
		args = append(args, relocate(arg))
	}
	for _, variable := range j.env {
		name, value, _ := strings.Cut(relocate(variable), "=")
		t.Setenv(name, value)
	}
	check(t, os.WriteFile("lakescan.yaml", []byte(j.policy), 0o644))
	check(t, os.MkdirAll("var/lib/prometheus/node-exporter", 0o755))
	check(t, os.Mkdir("lake", 0o755))
	for i := range 500 {
		name := fmt.Sprintf("lake/part-%d.csv", i)
		check(t, os.WriteFile(name, []byte("1\n"), 0o644))
		check(t, os.Chtimes(name, time.Time{}, time.Now().AddDate(0, -1, 0)))
	}
	for _, want := range []int{3, 0} {
		var stderr strings.Builder
		if got := cli.Main("test", args, io.Discard, &stderr); got != want {
			t.Fatalf("scan %q: status %d, want %d:\n%s", args, got, want, &stderr)
		}
	}
	if runs, _ := filepath.Glob(filepath.Join(".", j.kept, "*.json")); len(runs) != 2 {
		t.Errorf("%s holds %q, want two runs", j.kept, runs)
	}
}

func TestCron(t *testing.T) {
	crontab := read(t, "crontab")
	job{
		policy: read(t, "lakescan.yaml"), kept: "/var/lib/lakescan/history",
		env: find(t, crontab, `(?m)^(LAKESCAN_.*)`), args: strings.Fields(find(t, crontab, `(?m)^(?:\S+ ){6}scan (.*)`)[0]),
	}.runTwice(t)
}

func TestCronJob(t *testing.T) {
	manifests := read(t, "cronjob.yaml")
	var configMap struct{ Data map[string]string }
	check(t, yaml.Unmarshal([]byte(manifests), &configMap))
	job{
		policy: configMap.Data["lakescan.yaml"], kept: find(t, manifests, `name: data\s+mountPath: (.*)`)[0] + "/history",
		args: find(t, manifests, `- (--.*)`),
	}.runTwice(t)
}

func TestGitHubActions(t *testing.T) {
	workflow := read(t, "github-actions.yaml")
	job{
		policy: read(t, "lakescan.yaml"), kept: find(t, workflow, `cache/save.*\s+with:\s+path: (.*)`)[0],
		args: strings.Fields(find(t, workflow, `run: >-\s+scan (.*\n.*)`)[0]),
	}.runTwice(t)
}
