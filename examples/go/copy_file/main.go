// Clones a disk image, turning written zeros into holes too. It gives up after a minute.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"holecopy"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: copy_file SOURCE DESTINATION")
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	report, err := holecopy.CopyFile(ctx, os.Args[1], os.Args[2], &holecopy.CopyOptions{
		Sparse:   holecopy.SparseAlways,
		Progress: func(p holecopy.Progress) { log.Printf("%v, %d of %d bytes", p.Phase, p.Done, p.Total) },
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d bytes cloned, %d written\n", report.BytesCloned, report.BytesWritten)
}
