// Copies a root filesystem without its tmp directory, durably, with one sync.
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
		log.Fatal("usage: copy_tree SOURCE DESTINATION")
	}
	report, err := holecopy.CopyTree(context.Background(), os.Args[1], os.Args[2], &holecopy.TreeOptions{
		Sync:   holecopy.SyncEnd,
		Filter: func(entry holecopy.Entry) bool { return entry.Path != "tmp" },
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d files, %d excluded\n", report.Files, report.Excluded)
}
