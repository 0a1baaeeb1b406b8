package estimate_test

import (
	"fmt"
	"slices"

	"github.com/lakescan/lakescan/estimate"
)

func ExampleRead() {
	files := []estimate.Files{{Count: 41_300, Size: 7_777}}
	plan, err := estimate.Read(slices.Values(files), estimate.Defaults(8))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%d partitions; the formula says %.2f\n", plan.Partitions, plan.Formula())
	// Output: 1291 partitions; the formula says 1293.02
}
