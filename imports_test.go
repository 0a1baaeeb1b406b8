package lakescan_test

import (
	"os/exec"
	"strings"
	"testing"
)

const module = "github.com/lakescan/lakescan"

func TestImportsRunOneWay(t *testing.T) {
	sdks := []string{"github.com/aws/", "cloud.google.com/", "github.com/Azure/"}
	anyModule := []string{"github.com/", "golang.org/x/", "cloud.google.com/"}
	for pkg, forbidden := range map[string][]string{
		"":               append(sdks, module+"/internal/cli", module+"/internal/render"),
		"/estimate":      append(anyModule, "os", "net"),
		"/report":        anyModule,
		"/storage":       anyModule,
		"/parquetmeta":   sdks,
		"/storage/local": sdks,
		"/storage/s3":    sdks[1:],
		"/cmd/scan":      {"testing"},
	} {
		out, err := exec.Command("go", "list", "-f", `{{join .Deps "\n"}}`, module+pkg).Output()
		if err != nil {
			t.Fatalf("go list %s: %v", pkg, err)
		}
		for dep := range strings.FieldsSeq(string(out)) {
			for _, prefix := range forbidden {
				if dep == prefix || strings.Contains(prefix, "/") && strings.HasPrefix(dep, prefix) {
					t.Errorf("%s%s depends on %s", module, pkg, dep)
				}
			}
		}
	}
}
