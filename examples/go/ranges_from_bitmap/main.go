// Merges dirty pages that are stored end to end. Their bitmap comes on standard input.
package main

import (
	"context"
	"io"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: ranges_from_bitmap BASE PAGES OUTPUT <BITMAP")
	}
	bitmap, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	ranges, err := holecopy.RangesFromBitmap(ctx, bitmap, 4096, true)
	if err != nil {
		log.Fatal(err)
	}
	diffs := []holecopy.Diff{{Path: os.Args[2], Ranges: ranges, HasRanges: true}}
	if _, err := holecopy.Merge(ctx, os.Args[1], diffs, os.Args[3], nil); err != nil {
		log.Fatal(err)
	}
}
