package lakescan_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/lakescan/lakescan"
	"github.com/lakescan/lakescan/storage"
	"github.com/lakescan/lakescan/storage/local"
)

func smallFiles() (dir string) {
	dir, err := os.MkdirTemp("", "sales")
	if err != nil {
		log.Fatal(err)
	}
	for i := range 320 {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".csv")), []byte("1,2,3\n"), 0o644); err != nil {
			log.Fatal(err)
		}
	}
	return dir
}

func ExamplePlan() {
	dir := smallFiles()
	defer os.RemoveAll(dir)

	opts := lakescan.Options{Backends: []storage.Backend{local.New(local.Options{})}, Cores: 8}
	plan, err := lakescan.Plan(context.Background(), []string{dir}, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Files, "files,", plan.Partitions, "partitions,", plan.Accuracy)
	// Output: 320 files, 10 partitions, exact
}

func ExampleScan() {
	dir := smallFiles()
	defer os.RemoveAll(dir)

	opts := lakescan.Options{Backends: []storage.Backend{local.New(local.Options{})}}
	scan, err := lakescan.Scan(context.Background(), []string{dir}, opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, table := range scan.Tables {
		for _, finding := range table.Findings {
			fmt.Println(finding.Severity, finding.Code)
		}
	}
	// Output: warning small-files
}
