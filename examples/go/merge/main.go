// Lays memory diffs, oldest first, over a base, into a new file.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: merge BASE OUTPUT DIFF...")
	}
	var diffs []holecopy.Diff
	for _, path := range os.Args[3:] {
		diffs = append(diffs, holecopy.Diff{Path: path})
	}
	report, err := holecopy.Merge(context.Background(), os.Args[1], diffs, os.Args[2], nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d runs, strategy %v\n", report.Runs, report.Strategy)
}
