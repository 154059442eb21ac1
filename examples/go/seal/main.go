// Seals the diff that a VMM has just written, so that any tool can move it. PARENT is the image or
// the diff that it lies directly on.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: seal DIFF PARENT")
	}
	options := holecopy.SealOptions{Parent: os.Args[2]}
	report, err := holecopy.Seal(context.Background(), holecopy.Diff{Path: os.Args[1]}, &options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d runs, %d bytes, %d check pages\n", report.Runs, report.DiffBytes, report.CheckPages)
}
