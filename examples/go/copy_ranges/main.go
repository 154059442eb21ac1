// Cuts a partition out of a disk image, holes and all.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: copy_ranges IMAGE PARTITION OFFSET LENGTH")
	}
	var where holecopy.Range
	if _, err := fmt.Sscan(os.Args[3]+" "+os.Args[4], &where.SourceOffset, &where.Length); err != nil {
		log.Fatal(err)
	}
	image, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	partition, err := os.OpenFile(os.Args[2], os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		log.Fatal(err)
	}
	_, err = holecopy.CopyRanges(context.Background(), image, partition, []holecopy.Range{where}, nil)
	if err != nil {
		log.Fatal(err)
	}
}
