// Folds diffs, oldest first, into one.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: fold OUTPUT DIFF...")
	}
	var diffs []holecopy.Diff
	for _, path := range os.Args[2:] {
		diffs = append(diffs, holecopy.Diff{Path: path})
	}
	report, err := holecopy.Fold(context.Background(), diffs, os.Args[1], nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d runs, %d bytes\n", report.Runs, report.DiffBytes)
}
